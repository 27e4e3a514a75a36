// The strategy lab: bars, details, history and the sweep.
#include "ui/workspace.hpp"

#if INKVIS_WITH_LAB
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "inkvis/core/stopwatch.hpp"
#include "lab/lab.hpp"
#include "lab/race_report.hpp"
#include "session/requests.hpp"

namespace inkvis::ui {

struct LabState {
  /// Null while the panel is closed.
  std::unique_ptr<Lab> running;
  Workload workload = Workload::cells;
};

namespace {

constexpr ImU32 kStageColours[] = {hex(0x56627a), hex(0xf0a64a), hex(0x4f8fd9)};
constexpr ImU32 kSeriesColours[] = {hex(0x9aa3b2), hex(0xe8746d), hex(0xe8a04f), hex(0xd9cf5f),
                                    hex(0x8fcf6a), hex(0x4fc9a8), hex(0x55bde0), hex(0x6f96f5),
                                    hex(0xa98af0), hex(0xee8fd0), hex(0xffffff)};

ImU32 series_colour(size_t i) { return kSeriesColours[i % std::size(kSeriesColours)]; }

std::string_view chosen_name(Workspace& workspace) {
  const bool single =
      workspace.lab->workload == Workload::rays && workspace.scene().view.tracer == Tracer::single_kernel;
  return single ? kSingleKernel.name : strategy_on(workspace.interop.device(), workspace.scene().view.strategy).name;
}

void choose_strategy(Workspace& workspace, std::string_view name) {
  Scene& scene = workspace.scene();
  if (workspace.lab->workload == Workload::rays)
    scene.view.tracer = name == kSingleKernel.name ? Tracer::single_kernel : Tracer::multi_kernel;
  if (name != kSingleKernel.name) scene.view.strategy = name;
}

void bars(Workspace& workspace, const std::vector<StrategyResult>& entries) {
  // One very slow strategy must not flatten the others, so the scale ends at three times the middle one.
  std::vector<double> totals(entries.size());
  std::ranges::transform(entries, totals.begin(), [](const StrategyResult& entry) { return entry.total(); });
  const double longest = std::max(std::min(quantile(totals, 1), 3 * median(totals)), 1e-9);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  for (size_t i = 0; i < entries.size(); ++i) {
    const StrategyResult& entry = entries[i];
    ImGui::PushID(static_cast<int>(i));
    if (ImGui::Selectable("", entry.strategy.name == chosen_name(workspace), 0, {0, em(1.35F)}))
      choose_strategy(workspace, entry.strategy.name);
    ImGui::PopID();
    tooltip(entry.note.empty() ? entry.strategy.summary : entry.note);
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    const ImVec2 left{ImGui::GetItemRectMin().x, (ImGui::GetItemRectMin().y + ImGui::GetItemRectMax().y) / 2};
    const float right = ImGui::GetItemRectMax().x;
    draw.AddCircleFilled(left + ImVec2{em(0.55F), 0}, em(0.22F), series_colour(i));
    draw_text(left + ImVec2{em(1.1F), 0}, {0, 0.5F}, kText, entry.strategy.name);
    float x = left.x + em(7);
    if (!entry.timed()) {
      const bool wrong = entry.outcome == StrategyResult::Outcome::wrong;
      draw_text({x, left.y}, {0, 0.5F}, wrong ? kBad : kMuted, wrong ? "wrong result" : "does not fit in memory");
      continue;
    }
    const float end = right - em(4.4F);
    const float scale = (end - x) / static_cast<float>(longest);
    const StageTimes times = entry.median();
    const double stages[] = {times.classify, times.select, times.emit};
    for (int stage = 0; stage < 3; ++stage) {
      const float next = std::min(x + static_cast<float>(stages[stage]) * scale, end);
      draw.AddRectFilled({x, left.y - em(0.38F)}, {next, left.y + em(0.38F)}, kStageColours[stage]);
      x = next;
    }
    if (entry.total() > longest * 1.001) {
      draw.AddTriangleFilled({end, left.y - em(0.38F)}, {end + em(0.4F), left.y}, {end, left.y + em(0.38F)}, kText);
    }
    draw_text({right - em(0.3F), left.y}, {1, 0.5F}, kText,
              fmt::format("{:.{}f}", entry.total(), entry.total() < 10 ? 3 : 1));
  }
  ImGui::PopStyleVar();
  ImGui::Spacing();
}

void legend(Workload workload) {
  const char* names[] = {"classify", "select (what races)", "emit"};
  for (int stage = 0; stage < 3 && workload == Workload::cells; ++stage) {
    const ImVec2 at = ImGui::GetCursorScreenPos() + ImVec2{0, em(0.15F)};
    ImGui::GetWindowDrawList()->AddRectFilled(at, at + ImVec2{em(0.6F), em(0.6F)}, kStageColours[stage]);
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + em(0.85F));
    caption(names[stage]);
    ImGui::SameLine(0, em(0.8F));
  }
  caption("median ms");
}

void details(const StrategyResult& entry, const RaceResults& results) {
  text(entry.strategy.name, kText, bold_font());
  if (entry.strategy.name != "none" && entry.strategy.name != kSingleKernel.name) {
    ImGui::SameLine();
    text(fmt::format("{}; order: {}", entry.strategy.in_kernel ? "in the kernel" : "after the kernel",
                     name_of(entry.strategy.ordering)),
         kMuted);
  }
  caption(entry.strategy.summary, kText);
  if (!entry.timed()) return;
  std::string facts = fmt::format("{:.3f} ms", entry.total());
  if (entry.runs.size() > 1)
    facts += fmt::format("; 10–90 % of {} runs: {:.3f}–{:.3f}", entry.runs.size(), entry.total(0.1), entry.total(0.9));
  facts += "\n" + describe_bytes(entry.scratch_bytes) + " scratch";
  if (results.device.ordinal >= 0)
    facts += fmt::format("  ·  launches: {}  ·  host waits: {}", entry.launches, entry.host_waits);
  if (entry.floor_bytes != 0) {
    const double share = share_of_copy_rate(entry, results);
    facts += fmt::format("\n{:.1f} GB/s of useful traffic: {:.0f} % of the {:.0f} GB/s copy rate",
                         share * results.copy_rate / 1e6, 100 * share, results.copy_rate / 1e6);
  }
  caption(facts);
}

/// The width, in ems, that the times take at the right of a chart.
constexpr float kTimeLabels = 4.2F;

Plot time_plot(const char* id, float height) {
  Plot plot(id, height);
  plot.high.x -= em(kTimeLabels);
  return plot;
}

/// One line per strategy, on a log scale of time. Zeros are gaps. `span` is the number of places across.
void draw_lines(const Plot& plot, const std::vector<std::vector<double>>& series, size_t span, size_t chosen) {
  Range logs{INFINITY, -INFINITY};
  for (const auto& times : series) {
    for (const double time : times) {
      if (time > 0) logs = {std::min(logs.low, std::log(time)), std::max(logs.high, std::log(time) + 1e-3)};
    }
  }
  if (!(logs.low < logs.high)) return;
  for (size_t i = 0; i < series.size(); ++i) {
    std::vector<ImVec2> line;
    for (size_t k = 0; k < series[i].size(); ++k) {
      if (series[i][k] > 0)
        line.push_back(
            plot.at(static_cast<double>(k) / static_cast<double>(span - 1), logs.share_of(std::log(series[i][k]))));
    }
    plot.draw.AddPolyline(line.data(), static_cast<int>(line.size()), series_colour(i), 0,
                          em(i == chosen ? 0.17F : 0.07F));
    if (!line.empty()) plot.draw.AddCircleFilled(line.back(), em(0.14F), series_colour(i));
  }
  push_font(small_font());
  for (const float end : {0.0F, 1.0F}) {
    draw_text(plot.at(1, end) + ImVec2{em(kTimeLabels), 0}, {1, 1 - end}, kMuted,
              fmt::format("{:.3g} ms", std::exp(logs.at(end))));
  }
  ImGui::PopFont();
}

void history(const Lab::Snapshot& snapshot, size_t chosen) {
  caption("History, on a log scale");
  std::vector<std::vector<double>> series;
  for (const StrategyResult& entry : snapshot.results.at_level.entries) {
    const std::deque<float>& times = snapshot.history.at(entry.strategy.name);
    series.emplace_back(times.begin(), times.end());
  }
  draw_lines(time_plot("history", em(5)), series, std::max<size_t>(series[chosen].size() * 4 / 3, 30), chosen);
}

void sweep(Workspace& workspace, const std::vector<LevelResults>& levels_raced, size_t chosen) {
  const double most =
      std::max(std::ranges::max_element(levels_raced, {}, &LevelResults::active_share)->active_share, 1e-9);
  const Range levels{levels_raced.front().level, levels_raced.back().level};
  caption(fmt::format("Levels {:.4g} to {:.4g}; shaded: share active, up to {:.2g} %", levels.low, levels.high,
                      100 * most));
  const Plot plot = time_plot("sweep", em(7));
  if (ImGui::IsItemActive()) workspace.scene().first().surfaces[0].level = Level::of(levels.at(plot.mouse().x));
  std::vector<std::vector<double>> series(levels_raced[0].entries.size());
  const double half = 0.5 / static_cast<double>(levels_raced.size() - 1);
  for (const LevelResults& at_level : levels_raced) {
    const double x = levels.share_of(at_level.level);
    plot.draw.AddRectFilled(plot.at(std::max(x - half, 0.0), at_level.active_share / most),
                            plot.at(std::min(x + half, 1.0), 0), kControl);
    for (size_t i = 0; i < series.size(); ++i) series[i].push_back(at_level.entries[i].total());
  }
  const double here = std::clamp(levels.share_of(workspace.scene().first().surfaces[0].level.amount), 0.0, 1.0);
  plot.draw.AddLine(plot.at(here, 0), plot.at(here, 1), kMuted);
  draw_lines(plot, series, levels_raced.size(), chosen);
}

void live_rays(const std::vector<RayReport::Pass>& passes) {
  caption("Live rays after each pass");
  const Plot plot("passes", em(4));
  const auto most = static_cast<double>(
      std::max<uint64_t>(std::ranges::max_element(passes, {}, &RayReport::Pass::live_rays)->live_rays, 1));
  const double width = 1.0 / static_cast<double>(passes.size());
  for (size_t i = 0; i < passes.size(); ++i) {
    const auto& [name, live] = passes[i];
    const double x = static_cast<double>(i) * width;
    plot.draw.AddRectFilled(plot.at(x, static_cast<double>(live) / most), plot.at(x + 0.85 * width, 0),
                            kStageColours[name == "traverse"    ? 1
                                          : name == "intersect" ? 2
                                                                : 0]);
  }
  const auto& [name, live] = passes[std::min(static_cast<size_t>(plot.mouse().x / width), passes.size() - 1)];
  tooltip(fmt::format("{}: {} rays", name, grouped(live)));
}

void ask_to_export_race(Workspace& workspace) {
  workspace.file_request = {"Export the race",
                            {".csv", ".json"},
                            stem_of(workspace) + "-race.csv",
                            [&, results = workspace.lab->running->snapshot().results](const std::string& path) {
                              spare_inputs(workspace, {path});
                              write_text_file(
                                  path, lower_extension(path) == ".json" ? race_json(results) : race_csv(results));
                              workspace.session.messages.push_back("Saved " + path);
                            }};
}

}  // namespace

void disturb_lab(Workspace& workspace, bool disturbed) {
  if (workspace.lab && workspace.lab->running) workspace.lab->running->set_disturbed(disturbed);
}

void stop_lab(Workspace& workspace) {
  if (workspace.lab) workspace.lab->running.reset();
}

void lab_panel(Workspace& workspace) {
  if (!workspace.lab) workspace.lab = std::make_shared<LabState>();
  if (!workspace.lab->running)
    workspace.lab->running = std::make_unique<Lab>(workspace.interop.device(), workspace.wake);
  const auto [shown, volume] = workspace.session.shown();
  workspace.lab->running->follow(shown, volume, workspace.lab->workload);
  const Lab::Snapshot snapshot = workspace.lab->running->snapshot();
  const RaceResults& results = snapshot.results;

  const Device& device = workspace.interop.device();
  text(device.on_gpu() ? "Strategy lab" : "Strategy lab: CPU counterparts", kText, bold_font());
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - em(0.3F));
  caption(device.info().name);
  if (auto chosen = static_cast<int>(workspace.lab->workload);
      segments("workload", {"Active cells", "Live rays"}, chosen)) {
    workspace.lab->workload = static_cast<Workload>(chosen);
    workspace.scene().first().look.mode = workspace.lab->workload == Workload::rays ? Mode::rays : Mode::mesh;
    return;
  }
  if (!snapshot.error.empty()) return text(snapshot.error, kBad);
  const std::vector<StrategyResult>& entries = results.at_level.entries;
  if (entries.empty()) return caption("Verifying and timing each strategy…");

  bars(workspace, entries);
  legend(workspace.lab->workload);
  caption(fmt::format("Level {:.5g}: {:.2f} % active. {}", results.at_level.level, 100 * results.at_level.active_share,
                      snapshot.provisional ? "Provisional while the view is busy." : "Times are of verified results."),
          snapshot.provisional ? kWarning : kGood);
  if (!results.need_cuda.empty()) caption(join(results.need_cuda, ", ") + " need CUDA.");
  ImGui::Separator();
  const size_t chosen = std::ranges::find(entries, chosen_name(workspace),
                                          [](const StrategyResult& entry) { return entry.strategy.name; }) -
                        entries.begin();
  details(entries[chosen], results);
  if (workspace.lab->workload == Workload::cells) setting(workspace.scene(), "show-order");
  if (!entries.back().passes.empty()) live_rays(entries.back().passes);
  history(snapshot, chosen);
  if (!results.sweep.empty()) sweep(workspace, results.sweep, chosen);

  if (snapshot.sweep_share) {
    ImGui::ProgressBar(static_cast<float>(*snapshot.sweep_share), {em(8), 0}, "Sweeping");
    workspace.animating = true;
  } else if (ImGui::Button("Sweep the levels", {em(8), 0})) {
    workspace.lab->running->start_sweep();
  }
  ImGui::SameLine(0, em(0.3F));
  if (ImGui::Button("Export…")) ask_to_export_race(workspace);
}

}  // namespace inkvis::ui
#else
void inkvis::ui::disturb_lab(Workspace& /*workspace*/, bool /*disturbed*/) {}
void inkvis::ui::stop_lab(Workspace& /*workspace*/) {}
void inkvis::ui::lab_panel(Workspace& /*workspace*/) { caption("This build has no strategy lab."); }
#endif

// The strategy lab: bars, details, history and the sweep.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "inkvis/core/stopwatch.hpp"
#include "scene/race_report.hpp"
#include "scene/requests.hpp"
#include "ui/workspace.hpp"

namespace inkvis::ui {
namespace {

constexpr ImU32 kStageColours[] = {hex(0x56627a), hex(0xf0a64a), hex(0x4f8fd9)};
constexpr ImU32 kSeriesColours[] = {hex(0x9aa3b2), hex(0xe8746d), hex(0xe8a04f), hex(0xd9cf5f),
                                    hex(0x8fcf6a), hex(0x4fc9a8), hex(0x55bde0), hex(0x6f96f5),
                                    hex(0xa98af0), hex(0xee8fd0), hex(0xffffff)};

ImU32 series_colour(size_t i) { return kSeriesColours[i % std::size(kSeriesColours)]; }

std::string_view chosen_name(Workspace& workspace) {
  const bool single = workspace.workload == Workload::rays && workspace.scene().look.tracer == Tracer::single_kernel;
  return single ? kSingleKernel.name : strategy_on(workspace.bridge.backend(), workspace.scene().shape.strategy);
}

void choose(Workspace& workspace, std::string_view name) {
  Scene& scene = workspace.scene();
  if (workspace.workload == Workload::rays)
    scene.look.tracer = name == kSingleKernel.name ? Tracer::single_kernel : Tracer::multi_kernel;
  if (name != kSingleKernel.name) scene.shape.strategy = name;
}

void bars(Workspace& workspace, const std::vector<Lap>& laps) {
  // One very slow strategy must not flatten the others, so the scale ends at three times the middle one.
  std::vector<double> totals(laps.size());
  std::ranges::transform(laps, totals.begin(), [](const Lap& lap) { return lap.total(); });
  const double longest = std::max(std::min(quantile(totals, 1), 3 * median(totals)), 1e-9);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  for (size_t i = 0; i < laps.size(); ++i) {
    const Lap& lap = laps[i];
    ImGui::PushID(static_cast<int>(i));
    if (ImGui::Selectable("", lap.strategy.name == chosen_name(workspace), 0, {0, em(1.35F)}))
      choose(workspace, lap.strategy.name);
    ImGui::PopID();
    tooltip(lap.note.empty() ? lap.strategy.summary : lap.note);
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    const ImVec2 left{ImGui::GetItemRectMin().x, (ImGui::GetItemRectMin().y + ImGui::GetItemRectMax().y) / 2};
    const float right = ImGui::GetItemRectMax().x;
    draw.AddCircleFilled(left + ImVec2{em(0.55F), 0}, em(0.22F), series_colour(i));
    draw_text(left + ImVec2{em(1.1F), 0}, {0, 0.5F}, kText, lap.strategy.name);
    float x = left.x + em(7);
    if (!lap.timed()) {
      const bool wrong = lap.outcome == Lap::Outcome::wrong;
      draw_text({x, left.y}, {0, 0.5F}, wrong ? kBad : kMuted, wrong ? "wrong result" : "does not fit in memory");
      continue;
    }
    const float end = right - em(4.4F);
    const float scale = (end - x) / static_cast<float>(longest);
    const StageTimes times = lap.median();
    const double stages[] = {times.classify, times.select, times.emit};
    for (int stage = 0; stage < 3; ++stage) {
      const float next = std::min(x + static_cast<float>(stages[stage]) * scale, end);
      draw.AddRectFilled({x, left.y - em(0.38F)}, {next, left.y + em(0.38F)}, kStageColours[stage]);
      x = next;
    }
    if (lap.total() > longest * 1.001) {
      draw.AddTriangleFilled({end, left.y - em(0.38F)}, {end + em(0.4F), left.y}, {end, left.y + em(0.38F)}, kText);
    }
    draw_text({right - em(0.3F), left.y}, {1, 0.5F}, kText,
              fmt::format("{:.{}f}", lap.total(), lap.total() < 10 ? 3 : 1));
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

void details(const Lap& lap, const RaceResults& results) {
  text(lap.strategy.name, kText, bold_font());
  if (lap.strategy.name != "none" && lap.strategy.name != kSingleKernel.name) {
    ImGui::SameLine();
    text(fmt::format("{}; order: {}", lap.strategy.in_kernel ? "in the kernel" : "after the kernel",
                     name_of(lap.strategy.ordering)),
         kMuted);
  }
  caption(lap.strategy.summary, kText);
  if (!lap.timed()) return;
  std::string facts = fmt::format("{:.3f} ms", lap.total());
  if (lap.runs.size() > 1)
    facts += fmt::format("; 10–90 % of {} runs: {:.3f}–{:.3f}", lap.runs.size(), lap.total(0.1), lap.total(0.9));
  facts += "\n" + describe_bytes(lap.scratch_bytes) + " scratch";
  if (results.device.ordinal >= 0)
    facts += fmt::format("  ·  launches: {}  ·  host waits: {}", lap.launches, lap.host_waits);
  if (lap.floor_bytes != 0) {
    const double share = share_of_copy_rate(lap, results);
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
  for (const Lap& lap : snapshot.results.heat.laps) {
    const std::deque<float>& times = snapshot.history.at(lap.strategy.name);
    series.emplace_back(times.begin(), times.end());
  }
  draw_lines(time_plot("history", em(5)), series, std::max<size_t>(series[chosen].size() * 4 / 3, 30), chosen);
}

void sweep(Workspace& workspace, const std::vector<Heat>& heats, size_t chosen) {
  const double most = std::max(std::ranges::max_element(heats, {}, &Heat::active_share)->active_share, 1e-9);
  const Range levels{heats.front().level, heats.back().level};
  caption(fmt::format("Levels {:.4g} to {:.4g}; shaded: share active, up to {:.2g} %", levels.low, levels.high,
                      100 * most));
  const Plot plot = time_plot("sweep", em(7));
  if (ImGui::IsItemActive()) workspace.scene().shape.surfaces[0].level = Level::of(levels.at(plot.mouse().x));
  std::vector<std::vector<double>> series(heats[0].laps.size());
  const double half = 0.5 / static_cast<double>(heats.size() - 1);
  for (const Heat& heat : heats) {
    const double x = levels.share_of(heat.level);
    plot.draw.AddRectFilled(plot.at(std::max(x - half, 0.0), heat.active_share / most),
                            plot.at(std::min(x + half, 1.0), 0), kControl);
    for (size_t i = 0; i < series.size(); ++i) series[i].push_back(heat.laps[i].total());
  }
  const double here = std::clamp(levels.share_of(workspace.scene().shape.surfaces[0].level.amount), 0.0, 1.0);
  plot.draw.AddLine(plot.at(here, 0), plot.at(here, 1), kMuted);
  draw_lines(plot, series, heats.size(), chosen);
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

}  // namespace

void lab_panel(Workspace& workspace) {
  if (!workspace.lab) workspace.lab = std::make_unique<Lab>(workspace.bridge.backend(), workspace.wake);
  const auto [shown, dataset] = workspace.session.shown();
  workspace.lab->follow(shown, dataset, workspace.workload);
  const Lab::Snapshot snapshot = workspace.lab->snapshot();
  const RaceResults& results = snapshot.results;

  const Backend& backend = workspace.bridge.backend();
  text(backend.on_gpu() ? "Strategy lab" : "Strategy lab: CPU counterparts", kText, bold_font());
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - em(0.3F));
  caption(backend.device().name);
  if (auto chosen = static_cast<int>(workspace.workload); segments("workload", {"Active cells", "Live rays"}, chosen)) {
    workspace.workload = static_cast<Workload>(chosen);
    workspace.scene().look.mode = workspace.workload == Workload::rays ? Mode::rays : Mode::mesh;
    return;
  }
  if (!snapshot.error.empty()) return text(snapshot.error, kBad);
  const std::vector<Lap>& laps = results.heat.laps;
  if (laps.empty()) return caption("Verifying and timing each strategy…");

  bars(workspace, laps);
  legend(workspace.workload);
  caption(fmt::format("Level {:.5g}: {:.2f} % active. {}", results.heat.level, 100 * results.heat.active_share,
                      snapshot.provisional ? "Provisional while the view is busy." : "Times are of verified results."),
          snapshot.provisional ? kWarning : kGood);
  if (!results.need_cuda.empty()) caption(join(results.need_cuda, ", ") + " need CUDA.");
  ImGui::Separator();
  const size_t chosen =
      std::ranges::find(laps, chosen_name(workspace), [](const Lap& lap) { return lap.strategy.name; }) - laps.begin();
  details(laps[chosen], results);
  if (workspace.workload == Workload::cells) setting(workspace.scene(), "show-order");
  if (!laps.back().passes.empty()) live_rays(laps.back().passes);
  history(snapshot, chosen);
  if (!results.sweep.empty()) sweep(workspace, results.sweep, chosen);

  if (snapshot.sweep_share) {
    ImGui::ProgressBar(static_cast<float>(*snapshot.sweep_share), {em(8), 0}, "Sweeping");
    workspace.animating = true;
  } else if (ImGui::Button("Sweep the levels", {em(8), 0})) {
    workspace.lab->start_sweep();
  }
  ImGui::SameLine(0, em(0.3F));
  if (ImGui::Button("Export…")) ask_to_export_race(workspace);
}

}  // namespace inkvis::ui

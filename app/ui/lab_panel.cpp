// The strategy lab: bars, details, history and the sweep.
#include "ui/workspace.hpp"

#if INKVIS_WITH_LAB
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "base/ticks.hpp"
#include "lab/lab.hpp"
#include "lab/race_report.hpp"
#include "lab/standings.hpp"
#include "session/requests.hpp"
#include "ui/charts.hpp"

namespace inkvis::ui {

struct LabState {
  /// Null while the panel is closed.
  std::unique_ptr<Lab> running;
  Workload workload = Workload::cells;
  Timed part = Timed::whole;
  ArrayRecipe array;
};

namespace {

constexpr ImU32 kSeriesColours[] = {hex(0x9aa3b2), hex(0xe8746d), hex(0xe8a04f), hex(0xd9cf5f),
                                    hex(0x8fcf6a), hex(0x4fc9a8), hex(0x55bde0), hex(0x6f96f5),
                                    hex(0xa98af0), hex(0xee8fd0), hex(0xffffff)};

/// The last if there is none of that name.
const StrategyResult& entry_named(const LevelResults& at_level, std::string_view name) {
  return *std::find_if(at_level.entries.begin(), at_level.entries.end() - 1,
                       [&](const StrategyResult& entry) { return entry.strategy.name == name; });
}

/// A tuned form has a darker shade of its textbook form's.
ImU32 series_colour(const LevelResults& at_level, const StrategyInfo& strategy) {
  const bool tuned = !strategy.textbook.empty();
  const auto place = &entry_named(at_level, tuned ? strategy.textbook : strategy.name) - at_level.entries.data();
  const ImVec4 colour = ImGui::ColorConvertU32ToFloat4(kSeriesColours[place % std::ssize(kSeriesColours)]);
  return colour_of(Float3{colour.x, colour.y, colour.z} * (tuned ? 0.62F : 1));
}

const StrategyResult& chosen_entry(Workspace& workspace, const LevelResults& at_level) {
  const View& view = workspace.scene().view;
  if (workspace.lab->workload == Workload::rays && view.tracer == Tracer::single_kernel) return at_level.entries[0];
  const StrategyInfo strategy = strategy_on(workspace.device(), view.strategy);
  const StrategyResult& own = entry_named(at_level, strategy.name);
  if (own.strategy.name == strategy.name) return own;
  return strategy.textbook.empty() ? at_level.reference() : entry_named(at_level, strategy.textbook);
}

void choose_strategy(Workspace& workspace, std::string_view name) {
  Scene& scene = workspace.scene();
  if (workspace.lab->workload == Workload::rays)
    scene.view.tracer = name == kSingleKernel.name ? Tracer::single_kernel : Tracer::multi_kernel;
  if (name != kSingleKernel.name) scene.view.strategy = name;
}

/// Slides through the powers of two.
template <class Number>
void doubling_slider(const char* name, Number& value, int lowest, int highest, const char* unit, const char* help) {
  label(name);
  const Range powers{static_cast<double>(lowest), static_cast<double>(highest)};
  if (double share = powers.share_of(std::bit_width(value) - 1);
      slider_track(name, share, ImGui::CalcItemWidth() - em(6.4F)))
    value = Number{1} << std::lround(powers.at(share));
  tooltip(help);
  beside();
  ImGui::AlignTextToFramePadding();
  text(grouped(value) + unit);
}

void array_sliders(ArrayRecipe& array) {
  doubling_slider("Elements", array.size, 10, std::bit_width(kMaxArrayElements) - 1, "", "The length of the array");
  doubling_slider("Width", array.width, 0, 4, " B", "The size of one element");
  label("Kept");
  percent_slider("Kept", array.share);
  tooltip("The share of the elements that is kept");
  doubling_slider("Clusters of", array.cluster, 0, 20, "", "This many neighbours are kept or dropped together");
}

void bars(Workspace& workspace, const LevelResults& at_level, const Standings& standings, Timed part) {
  std::vector<TimeBar> rows;
  for (const StrategyResult* entry : at_level.listed()) {
    const StrategyInfo& strategy = entry->strategy;
    TimeBar& row = rows.emplace_back(TimeBar{strategy.name, series_colour(at_level, strategy),
                                             entry->note.empty() ? std::string(strategy.summary) : entry->note,
                                             entry == &chosen_entry(workspace, at_level)});
    const bool wrong = entry->outcome == StrategyResult::Outcome::wrong;
    if (!entry->timed()) row.failure = wrong ? "wrong result" : "does not fit in memory";
    row.failure_colour = wrong ? kBad : kMuted;
    const StageTimes times = entry->median();
    row.parts = part == Timed::whole ? std::array{times.classify, times.select, times.emit}
                                     : std::array{0.0, times.select, 0.0};
    row.time = entry->time(part);
    row.spread = {entry->time(part, kLowSpread), entry->time(part, kHighSpread)};
    row.leads = entry == standings.leader();
    row.ties = standings.ties(*entry);
  }
  if (const auto clicked = time_bars(rows)) choose_strategy(workspace, rows[*clicked].name);
}

void legend(bool has_stages) {
  const char* names[] = {"classify", "select", "emit"};
  for (int stage = 0; stage < 3 && has_stages; ++stage) {
    const ImVec2 at = ImGui::GetCursorScreenPos() + ImVec2{0, em(0.15F)};
    ImGui::GetWindowDrawList()->AddRectFilled(at, at + ImVec2{em(0.6F), em(0.6F)}, kPartColours[stage]);
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + em(0.85F));
    caption(names[stage]);
    ImGui::SameLine(0, em(0.7F));
  }
  caption("~ ties the leader");
  tooltip(
      "Bars are medians, and a tie is within the leader's spread. The white line spans the 10th to the 90th percentile "
      "of the runs.");
}

void conditions(const Lab::Snapshot& snapshot) {
  const RaceResults& results = snapshot.results;
  const double percent = 100 * results.at_level.active_share;
  caption((results.workload == Workload::array
               ? fmt::format("{:.2f} % kept. ", percent)
               : fmt::format("Level {:.5g}: {:.2f} % active. ", results.at_level.level, percent)) +
              (snapshot.provisional ? "Provisional while the view is busy." : "Times are of verified results."),
          snapshot.provisional ? kWarning : kGood);
  if (results.in_cache) caption(cache_note(results.device));
  if (results.need_cuda.empty()) return;
  caption("More strategies need CUDA.");
  tooltip(join(results.need_cuda, ", "));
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
    facts += fmt::format("; 10–90 % of {} runs: {:.3f}–{:.3f} ms", entry.runs.size(), entry.total(kLowSpread),
                         entry.total(kHighSpread));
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

void history(const Lab::Snapshot& snapshot, const StrategyResult& chosen, Timed part) {
  caption("History, on a log scale");
  const LevelResults& at_level = snapshot.results.at_level;
  std::vector<TimeLine> lines;
  for (const StrategyResult& entry : at_level.entries) {
    TimeLine& line = lines.emplace_back(TimeLine{{}, series_colour(at_level, entry.strategy), &entry == &chosen});
    for (const StageTimes& times : snapshot.history.at(entry.strategy.name)) {
      line.times.push_back(part == Timed::whole ? times.total() : times.select);
    }
  }
  const size_t steps = std::max<size_t>(lines[0].times.size() * 4 / 3, 30);
  const Chart chart("History", em(6.5F));
  chart.mark_across({1, static_cast<double>(steps)}, "races");
  draw_time_lines(chart, lines, steps);
}

void sweep(Workspace& workspace, const std::vector<LevelResults>& raced, std::string_view chosen, Timed part) {
  LabState& lab = *workspace.lab;
  const bool of_array = lab.workload == Workload::array;
  const double most = std::max(std::ranges::max_element(raced, {}, &LevelResults::active_share)->active_share, 1e-9);
  const Range levels{raced.front().level, raced.back().level};
  caption(of_array ? "By the share kept, on a log scale"
                   : fmt::format("By level, on a log scale; shaded: share active, up to {:.2g} %", 100 * most));
  const Chart chart("Sweep", em(8));
  Level& level = workspace.layer().surfaces[0].level;
  if (ImGui::IsItemActive() && of_array) lab.array.share = chart.mouse().x;
  if (ImGui::IsItemActive() && !of_array) level = Level::of(levels.at(chart.mouse().x));
  std::vector<TimeLine> lines;
  for (const StrategyResult& entry : raced[0].entries) {
    lines.push_back({{}, series_colour(raced[0], entry.strategy), entry.strategy.name == chosen});
  }
  const double half = 0.5 / static_cast<double>(raced.size() - 1);
  for (const LevelResults& at_level : raced) {
    const double x = levels.share_of(at_level.level);
    chart.draw.AddRectFilled(chart.at(std::max(x - half, 0.0), of_array ? 0 : at_level.active_share / most),
                             chart.at(std::min(x + half, 1.0), 0), kControl);
    for (size_t i = 0; i < lines.size(); ++i) lines[i].times.push_back(at_level.entries[i].time(part));
  }
  const double here = of_array ? lab.array.share : std::clamp(levels.share_of(level.amount), 0.0, 1.0);
  chart.draw.AddLine(chart.at(here, 0), chart.at(here, 1), kMuted);
  chart.mark_across(of_array ? Range{0, 100} : levels, of_array ? "%" : "level");
  draw_time_lines(chart, lines, raced.size());
}

void live_rays(const std::vector<RayReport::Pass>& passes) {
  caption("Live rays after each pass");
  const Chart plot("Passes", em(5.5F));
  const auto most = static_cast<double>(
      std::max<uint64_t>(std::ranges::max_element(passes, {}, &RayReport::Pass::live_rays)->live_rays, 1));
  plot.mark_up(linear_ticks(0, most / 1000, 3), [&](double thousands) { return 1000 * thousands / most; }, "k");
  plot.mark_across({0.5, static_cast<double>(passes.size()) + 0.5}, "pass");
  const double width = 1.0 / static_cast<double>(passes.size());
  for (size_t i = 0; i < passes.size(); ++i) {
    const auto& [name, live] = passes[i];
    const double x = static_cast<double>(i) * width;
    plot.draw.AddRectFilled(plot.at(x, static_cast<double>(live) / most), plot.at(x + 0.85 * width, 0),
                            kPartColours[name == "traverse"    ? 1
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
                              workspace.session.write_text(
                                  path, lower_extension(path) == ".json" ? race_json(results) : race_csv(results));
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
  if (workspace.volume().labels) {
    stop_lab(workspace);
    return caption("The lab races strategies on a layer of values; choose one in the list.");
  }
  const Device& device = workspace.device();
  if (!workspace.lab) {
    workspace.lab = std::make_shared<LabState>();
    workspace.lab->array.size = ArrayRecipe::usual_size(device.on_gpu());
  }
  LabState& lab = *workspace.lab;
  if (!lab.running) lab.running = std::make_unique<Lab>(device, workspace.wake);

  text(device.on_gpu() ? "Strategy lab" : "Strategy lab: CPU counterparts", kText, bold_font());
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - em(0.3F));
  caption(device.info().name);
  if (auto chosen = static_cast<int>(lab.workload);
      segments("workload", {"Active cells", "Live rays", "Array"}, chosen)) {
    lab.workload = static_cast<Workload>(chosen);
    if (lab.workload != Workload::array) {
      workspace.layer().look.mode = lab.workload == Workload::rays ? Mode::rays : Mode::mesh;
    }
    return;
  }
  if (lab.workload == Workload::array) array_sliders(lab.array);
  if (auto part = static_cast<int>(lab.part);
      lab.workload == Workload::cells && segments("part", {"Whole chain", "Select alone"}, part)) {
    lab.part = static_cast<Timed>(part);
  }
  const auto [shown, volume] = workspace.session.shown();
  lab.running->follow({lab.workload, shown, volume, lab.array});
  const Lab::Snapshot snapshot = lab.running->snapshot();
  const RaceResults& results = snapshot.results;
  const LevelResults& at_level = results.at_level;
  if (!snapshot.error.empty()) return problem_text(snapshot.error, kBad);
  if (at_level.entries.empty()) return caption("Verifying and timing each strategy…");

  const Standings standings(at_level, lab.part);
  bars(workspace, at_level, standings, lab.part);
  legend(lab.workload == Workload::cells && lab.part == Timed::whole);
  text(standings.verdict());
  conditions(snapshot);
  ImGui::Separator();
  const StrategyResult& chosen = chosen_entry(workspace, at_level);
  details(chosen, results);
  if (lab.workload == Workload::cells) setting(workspace.layer(), "show-order");
  if (!at_level.reference().passes.empty()) live_rays(at_level.reference().passes);
  history(snapshot, chosen, lab.part);
  if (!results.sweep.empty()) sweep(workspace, results.sweep, chosen.strategy.name, lab.part);

  if (snapshot.sweep_share) {
    ImGui::ProgressBar(static_cast<float>(*snapshot.sweep_share), {em(8), 0}, "Sweeping");
    workspace.animating = true;
  } else if (button(lab.workload == Workload::array ? "Sweep the share" : "Sweep the levels", {em(8), 0})) {
    lab.running->start_sweep();
  }
  beside();
  if (button("Export…")) ask_to_export_race(workspace);
}

}  // namespace inkvis::ui
#else
void inkvis::ui::disturb_lab(Workspace& /*workspace*/, bool /*disturbed*/) {}
void inkvis::ui::stop_lab(Workspace& /*workspace*/) {}
void inkvis::ui::lab_panel(Workspace& /*workspace*/) { caption("This build has no strategy lab."); }
#endif

#include "scene/time_survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scene/overview.hpp"
#include "scene/requests.hpp"
#include "scene/spelling.hpp"

namespace inkvis {
namespace {

constexpr int kSurveyedSteps = 5;

bool is_uniform(const Dataset& step) { return step.statistics.minimum == step.statistics.maximum; }

bool is_open(const SurfaceShape& surface) { return surface.level.kind != Level::Kind::value; }

/// Those of the scene's open choices that its picture depends on.
std::vector<std::string> open_choices(const Scene& scene) {
  const Look& look = scene.look;
  std::vector<std::string> names;
  if (std::ranges::any_of(scene.shape.surfaces, is_open)) names.emplace_back("--iso");
  if (!look.colour_range && !scene.source.colour_by.empty()) names.emplace_back("--colour-range");
  if (!look.window && (look.mode == Mode::mip || look.slices)) names.emplace_back("--window");
  if (!look.preset_range && look.mode == Mode::volume && look.transfer.empty()) names.emplace_back("--preset-range");
  return names;
}

void cover(std::optional<Range>& all, Range more) {
  all = all ? Range{std::min(all->low, more.low), std::max(all->high, more.high)} : more;
}

}  // namespace

bool is_at_rest(const Dataset& step) {
  return step.info.times.size() > 1 && (is_uniform(step) || (step.colour && step.colour->is_uniform));
}

std::string settle_over_time(Scene& scene, Backend& backend, const Dataset& step, uint64_t memory_limit,
                             Progress& progress) {
  const std::vector<std::string> names = open_choices(scene);
  const auto steps = static_cast<int>(step.info.times.size());
  if (names.empty() || steps < 2) return {};
  const int count = std::min(steps, kSurveyedSteps);
  std::vector<std::vector<double>> levels(scene.shape.surfaces.size());
  Look look = scene.look;
  for (int i = 0; i < count; ++i) {
    Scene own = scene;
    own.source.load.time = i * (steps - 1) / (count - 1);
    const SharedDataset other = own.source == step.source ? nullptr
                                                          : load_dataset_or_overview(backend, own.source, memory_limit,
                                                                                     progress, step.overview_bin);
    const Dataset& dataset = other ? *other : step;
    settle(own, backend, dataset);
    if (dataset.colour && !dataset.colour->is_uniform) cover(look.colour_range, *own.look.colour_range);
    if (is_uniform(dataset)) continue;
    cover(look.window, *own.look.window);
    cover(look.preset_range, *own.look.preset_range);
    for (size_t surface = 0; surface < levels.size(); ++surface)
      levels[surface].push_back(own.shape.surfaces[surface].level.amount);
  }
  scene.look = look;
  std::vector<std::string> chosen;
  for (size_t surface = 0; surface < levels.size() && !levels[surface].empty(); ++surface) {
    std::ranges::sort(levels[surface]);
    scene.shape.surfaces[surface].level = Level::of(levels[surface][levels[surface].size() / 2]);
    chosen.push_back(fmt::format("{:.7g}", scene.shape.surfaces[surface].level.amount));
  }
  const bool says_levels = names[0] == "--iso" && !chosen.empty();
  return fmt::format("Chose {} from {} steps across the series{}.", join(names, ", "), count,
                     says_levels ? "; the level is " + join(chosen, ", ") : "");
}

}  // namespace inkvis

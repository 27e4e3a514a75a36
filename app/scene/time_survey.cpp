#include "scene/time_survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "scene/overview.hpp"
#include "scene/requests.hpp"
#include "scene/spelling.hpp"

namespace inkvis {
namespace {

constexpr int kFirstIntervals = 4, kMostIntervals = 64;
/// A step whose values vary by less than this share of the liveliest one's holds only round-off.
constexpr double kRestingShare = 1e-3;

/// What one step would choose for itself.
struct Glance {
  double spread;
  std::vector<SurfaceShape> surfaces;
  Range window, preset_range;
  /// Unset where they are uniform.
  std::optional<Range> colours;
};

Glance glance_at(Scene scene, Backend& backend, const Dataset& step) {
  settle(scene, backend, step);
  return {step.statistics.maximum - step.statistics.minimum, scene.shape.surfaces, *scene.look.window,
          *scene.look.preset_range, step.colour && !step.colour->is_uniform ? scene.look.colour_range : std::nullopt};
}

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
  std::map<int, Glance> glances;
  const bool wants_colours = std::ranges::find(names, "--colour-range") != names.end();
  const auto found_enough = [&] {
    return std::ranges::any_of(glances, [](const auto& entry) { return entry.second.spread > 0; }) &&
           (!wants_colours ||
            std::ranges::any_of(glances, [](const auto& entry) { return entry.second.colours.has_value(); }));
  };
  // While all are at rest, the intervals are halved.
  for (int intervals = kFirstIntervals; intervals <= kMostIntervals && !found_enough(); intervals *= 2) {
    for (int i = 0, last = std::min(steps - 1, intervals); i <= last; ++i) {
      Scene own = scene;
      const int time = own.source.load.time = i * (steps - 1) / last;
      if (glances.contains(time)) continue;
      const SharedDataset other =
          own.source == step.source
              ? nullptr
              : load_dataset_or_overview(backend, own.source, memory_limit, progress, step.overview_bin);
      glances.emplace(time, glance_at(own, backend, other ? *other : step));
    }
  }

  double widest = 0;
  for (const auto& [time, glance] : glances) widest = std::max(widest, glance.spread);
  std::vector<const Glance*> moving;
  for (const auto& [time, glance] : glances) {
    if (glance.colours) cover(scene.look.colour_range, *glance.colours);
    if (!(glance.spread > kRestingShare * widest)) continue;
    cover(scene.look.window, glance.window);
    cover(scene.look.preset_range, glance.preset_range);
    moving.push_back(&glance);
  }
  if (moving.empty())
    return fmt::format("The {} steps tried across the series are at rest; give {}.", glances.size(), join(names, ", "));
  // All levels come from one step, so that a pair stays symmetric.
  const auto open = std::ranges::find_if(scene.shape.surfaces, is_open);
  const size_t lead = open != scene.shape.surfaces.end() ? open - scene.shape.surfaces.begin() : 0;
  std::ranges::sort(moving, {}, [&](const Glance* glance) { return glance->surfaces[lead].level.amount; });
  scene.shape.surfaces = moving[moving.size() / 2]->surfaces;
  std::vector<std::string> chosen(scene.shape.surfaces.size());
  std::ranges::transform(scene.shape.surfaces, chosen.begin(),
                         [&](const SurfaceShape& surface) { return spelled_within(surface.level.amount, widest); });
  return fmt::format("Chose {} from {} steps across the series{}.", join(names, ", "), glances.size(),
                     names[0] == "--iso" ? "; the level is " + join(chosen, ", ") : "");
}

}  // namespace inkvis

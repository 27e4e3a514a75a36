#include "session/time_survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/load.hpp"
#include "scene/value_text.hpp"
#include "session/defaults.hpp"

namespace inkvis {
namespace {

constexpr int kFirstIntervals = 4, kMostIntervals = 64;
/// A step whose values vary by less than this share of the liveliest one's holds only round-off.
constexpr double kRestingShare = 1e-3;

/// What one step would choose for itself.
struct Glance {
  double spread;
  std::vector<Surface> surfaces;
  Range window, preset_range;
  /// Unset where they are uniform.
  std::optional<Range> colours;
};

Glance glance_at(Scene scene, Device& device, const Volume& step) {
  resolve_defaults(scene, device, step);
  return {step.survey().statistics.maximum - step.survey().statistics.minimum, scene.first().surfaces,
          *scene.first().look.window, scene.first().look.preset_range.value_or(step.survey().bulk),
          step.colour && !step.colour->is_uniform ? scene.first().look.colour_range : std::nullopt};
}

bool is_uniform(const Volume& step) { return step.survey().statistics.minimum == step.survey().statistics.maximum; }

bool is_open(const Surface& surface) { return surface.level.kind != Level::Kind::value; }

/// The settings that the scene leaves open and that its picture depends on.
std::vector<std::string> open_choices(const Scene& scene, const Volume& step) {
  const Look& look = scene.first().look;
  std::vector<std::string> names;
  const bool changes = step.info.times.size() > 1;
  if (changes && std::ranges::any_of(scene.first().surfaces, is_open)) names.emplace_back("iso");
  if (!look.colour_range && !scene.first().input.colour_by.empty()) names.emplace_back("colour-range");
  if (!changes) return names;
  if (!look.window && (look.mode == Mode::mip || scene.view.shows_slices())) names.emplace_back("window");
  if (!look.preset_range && look.mode == Mode::volume && look.transfer.empty()) names.emplace_back("preset-range");
  return names;
}

/// Of the layer that colours it, if one does.
int colour_steps(const Volume& step) {
  return step.colour && step.colour->foreign ? static_cast<int>(step.colour->volume->info.times.size()) : 1;
}

/// Each of the two stays at its last step.
void go_to_step(Input& input, const Volume& step, int time) {
  const auto within = [&](int steps) { return std::max(std::min(time, steps - 1), 0); };
  input.load.time = within(static_cast<int>(step.info.times.size()));
  for (Input& source : input.colour_source) source.load.time = within(colour_steps(step));
}

void cover(std::optional<Range>& all, Range more) {
  all = all ? Range{std::min(all->low, more.low), std::max(all->high, more.high)} : more;
}

std::string survey_and_choose(Scene& scene, Device& device, const Volume& step, Progress& progress,
                              const std::function<std::string(const Setting&)>& name_of) {
  const std::vector<std::string> names = open_choices(scene, step);
  const int steps = std::max(static_cast<int>(step.info.times.size()), colour_steps(step));
  if (names.empty() || steps < 2) return {};
  std::map<int, Glance> glances;
  Overview coarsest = step.overview;
  const bool wants_colours = std::ranges::find(names, "colour-range") != names.end();
  const auto found_enough = [&] {
    return std::ranges::any_of(glances, [](const auto& entry) { return entry.second.spread > 0; }) &&
           (!wants_colours ||
            std::ranges::any_of(glances, [](const auto& entry) { return entry.second.colours.has_value(); }));
  };
  // While all are at rest, the intervals are halved.
  for (int intervals = kFirstIntervals; intervals <= kMostIntervals && !found_enough(); intervals *= 2) {
    for (int i = 0, last = std::min(steps - 1, intervals); i <= last; ++i) {
      Scene own = scene;
      const int time = i * (steps - 1) / last;
      if (glances.contains(time)) continue;
      go_to_step(own.first().input, step, time);
      const SharedVolume other = own.first().input == step.input
                                     ? nullptr
                                     : load_to_show(device, open_input(own.first().input, progress, opened_of(step)),
                                                    progress, step.overview.coarseness);
      if (other && other->overview.coarseness > coarsest.coarseness) coarsest = other->overview;
      glances.emplace(time, glance_at(own, device, other ? *other : step));
    }
  }

  double widest = 0;
  for (const auto& [time, glance] : glances) widest = std::max(widest, glance.spread);
  std::vector<const Glance*> moving;
  for (const auto& [time, glance] : glances) {
    if (glance.colours) cover(scene.first().look.colour_range, *glance.colours);
    if (!(glance.spread > kRestingShare * widest)) continue;
    cover(scene.first().look.window, glance.window);
    cover(scene.first().look.preset_range, glance.preset_range);
    moving.push_back(&glance);
  }
  std::vector<std::string> named(names.size());
  std::ranges::transform(names, named.begin(), [&](const std::string& name) { return name_of(setting_named(name)); });
  if (moving.empty())
    return fmt::format("The {} steps tried across the series are at rest; give {}.", glances.size(), join(named, ", "));
  // All levels come from one step, so that a pair stays symmetric.
  const auto open = std::ranges::find_if(scene.first().surfaces, is_open);
  const size_t lead = open != scene.first().surfaces.end() ? open - scene.first().surfaces.begin() : 0;
  std::ranges::sort(moving, {}, [&](const Glance* glance) { return glance->surfaces[lead].level.amount; });
  scene.first().surfaces = moving[moving.size() / 2]->surfaces;
  std::vector<std::string> chosen(scene.first().surfaces.size());
  std::ranges::transform(scene.first().surfaces, chosen.begin(),
                         [&](const Surface& surface) { return spelled_within(surface.level.amount, widest); });
  return fmt::format("Chose {} from {} steps across the series{}{}.", join(named, ", "), glances.size(),
                     coarsest.coarseness > step.overview.coarseness
                         ? fmt::format(", some {} to fit in memory", coarsest.description())
                         : "",
                     names[0] == "iso" ? "; the level is " + join(chosen, ", ") : "");
}

}  // namespace

bool is_at_rest(const Volume& step) {
  return step.info.times.size() > 1 && (is_uniform(step) || (step.colour && step.colour->is_uniform));
}

std::string resolve_over_time(Scene& scene, Device& device, const Volume& step, Progress& progress,
                              const std::function<std::string(const Setting&)>& name_of) {
  const auto choose = [&] { return survey_and_choose(scene, device, step, progress, name_of); };
  std::optional<Range>& range = scene.first().look.colour_range;
  if (range || !step.colour || !step.colour->foreign) return choose();
  // Another layer's colours span its values on the surfaces, so their levels must be known first.
  range = step.colour->bulk;
  const std::string of_levels = choose();
  range.reset();
  return std::string(trimmed(of_levels + " " + choose()));
}

}  // namespace inkvis

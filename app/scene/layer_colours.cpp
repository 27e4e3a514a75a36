#include "scene/layer_colours.hpp"

#include <algorithm>

#include "inkvis/film/camera.hpp"

namespace inkvis {

void make_stand_out(Scene& scene, size_t layer) {
  /// Places among the usual colours.
  constexpr std::pair<size_t, size_t> kPairs[] = {{2, 1}, {5, 3}};
  constexpr float kAlike = 0.15F;
  std::vector<Srgb> taken;
  for (const Layer& earlier : std::span(scene.layers).first(layer)) {
    for (size_t i = 0; i < earlier.surfaces.size() && !earlier.has_labels(); ++i) taken.push_back(earlier.colour_of(i));
  }
  const auto is_free = [&](size_t place) {
    return std::ranges::none_of(taken, [&](Float3 one) { return length(one - usual_surface_colour(place)) < kAlike; });
  };
  Layer& own = scene.layers[layer];
  const auto* pair = std::ranges::find_if(kPairs, [&](auto two) { return is_free(two.first) && is_free(two.second); });
  const bool is_pair = pair != std::end(kPairs) && own.opposite_of(0) == 1;
  for (size_t i = 0; i < own.surfaces.size(); ++i) {
    size_t place = !is_pair || i > 1 ? layer + i : i == 0 ? pair->first : pair->second;
    for (size_t tries = 0; tries < kMaxSurfaces && !is_free(place); ++tries) ++place;
    taken.push_back(own.surfaces[i].colour.emplace(usual_surface_colour(place)));
  }
}

}  // namespace inkvis

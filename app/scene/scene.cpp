#include "scene/scene.hpp"

namespace inkvis {

void Layer::add_surface(Level level, Inside inside) {
  Surface added{level, inside};
  if (!spare.empty()) {
    added.colour = spare[0].colour;
    added.opacity = spare[0].opacity;
    spare.erase(spare.begin());
  }
  surfaces.push_back(added);
}

void Layer::keep_surfaces(size_t count) {
  for (; surfaces.size() > count; surfaces.pop_back())
    spare.insert(spare.begin(), {.colour = surfaces.back().colour, .opacity = surfaces.back().opacity});
  while (!spare.empty() && spare.back() == Surface{}) spare.pop_back();
}

std::optional<size_t> Layer::opposite_of(size_t surface) const {
  const Surface& own = surfaces[surface];
  for (size_t i = 0; i < surfaces.size(); ++i) {
    // Levels in sigmas are opposite about the mean, which is only near zero.
    if (surfaces[i].inside != own.inside &&
        std::abs(surfaces[i].level.amount + own.level.amount) <= 0.1 * std::abs(own.level.amount))
      return i;
  }
  return std::nullopt;
}

void Layer::move_level(size_t surface, double level) {
  if (const std::optional<size_t> other = opposite_of(surface); other && look.links_pair)
    surfaces[*other].level = Level::of(0 - level);
  surfaces[surface].level = Level::of(level);
}

Scene first_scene_of(Input input) {
  Scene scene = scene_of(std::move(input));
  scene.first().first_look = {.colours = true, .pair = true, .outline = true, .camera = true};
  scene.first().look.atoms = true;
  scene.view.camera.fit = Camera::Fit::object;
  return scene;
}

}  // namespace inkvis

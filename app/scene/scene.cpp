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

}  // namespace inkvis

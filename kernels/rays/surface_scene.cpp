#include "inkvis/rays/surface_scene.hpp"

#include <algorithm>

namespace inkvis::rays {

SurfaceScene make_scene(const Grid& grid, const Frame& frame, const RayRequest& request) {
  struct Edge {
    StoredLevel level;
    RaySurface surface;
    uint8_t id;
  };
  std::vector<Edge> edges;
  edges.reserve(request.surfaces.size());
  for (const RaySurface& surface : request.surfaces) {
    edges.push_back(
        {store_level(grid.volume, surface.level, surface.inside), surface, static_cast<uint8_t>(edges.size())});
  }
  std::stable_sort(edges.begin(), edges.end(),
                   [](const Edge& a, const Edge& b) { return a.level.crossing < b.level.crossing; });

  SurfaceScene scene{grid, frame};
  Bands& bands = scene.bands;
  bands.surfaces = edges.size();
  std::fill(std::begin(bands.edges), std::end(bands.edges), INFINITY);
  std::fill(std::begin(bands.safe), std::end(bands.safe), ValueRange{-INFINITY, INFINITY});
  std::fill(std::begin(scene.caps), std::end(scene.caps), PixelState::kNothing);
  bands.edges[0] = -INFINITY;
  bands.centre = static_cast<float>(grid.centre.value);
  bands.centre_rest = static_cast<float>(grid.centre.value - bands.centre);
  scene.layers = 1;
  for (size_t i = 0; i < edges.size(); ++i) {
    const auto& [level, surface, id] = edges[i];
    // Keeps samples on the side that the exact test puts them, even where the level rounds onto one.
    const float above_low_side = std::nextafter(static_cast<float>(level.below_cut - grid.centre.value), INFINITY);
    bands.edges[i + 1] = std::max(static_cast<float>(level.crossing - grid.centre.value), above_low_side);
    const RangeTest test(level);
    bands.safe[i].high = test.cut_down();
    bands.safe[i + 1].low = test.cut_up();
    scene.colours[i] = to_linear(surface.colour);
    scene.ids[i] = id;
    scene.opacities[i] = surface.opacity;
    if (surface.opacity < 1) scene.layers = SurfaceScene::kMaxLayers;
    // The innermost surface caps a band.
    for (size_t band = 0; band <= kMaxSurfaces; ++band) {
      const bool inside = surface.opacity > 0 && (band > i) == level.inside_is_high;
      if (inside && (level.inside_is_high || scene.caps[band] == PixelState::kNothing)) scene.caps[band] = i;
    }
  }
  scene.capped = request.cap;
  scene.solid_cut = request.solid_cut;
  scene.shadows = request.shadows && request.sample > 0;
  scene.occlusion = request.occlusion && request.sample > 0;
  scene.lift = 0.5F * std::cbrt(std::fabs(grid.to_world.determinant()));
  scene.reach = Lighting::kOcclusionReach * length(grid.to_world * grid.box.extent().as<float>());
  return scene;
}

}  // namespace inkvis::rays

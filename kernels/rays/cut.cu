// Looks up, for each sample of a picture of meshes, whose inside the clip plane cuts there.
#include "inkvis/core/assert.hpp"
#include "inkvis/device/for_each.hpp"
#include "inkvis/raster/coverage.hpp"
#include "inkvis/rays/renderer.hpp"
#include "inkvis/rays/surface_scene.hpp"

namespace inkvis {
namespace {

using namespace rays;

/// As the request numbers it.
INKVIS_HD uint32_t surface_round(const SurfaceScene& scene, uint32_t band) {
  return scene.caps[band] == PixelState::kNothing ? Cut::kNothing : scene.ids[scene.caps[band]];
}

struct ProbeCut {
  SurfaceScene scene;
  Divider by_width;
  MeshFit fit;
  Vertex* points;

  /// `beyond` is further along the ray, and still within the box.
  INKVIS_HD uint32_t verdict_in(Corners corners, Float3 within, Float3 beyond) const {
    const Bands& bands = scene.bands;
    if (!corners.finite()) return Cut::kDefers | Cut::kNothing;
    uint32_t band = bands.band_of(corners.value(within));
    const bool is_crossed = !corners.within(bands.edges[band], bands.edges[band + 1]);
    if (fit == MeshFit::exact && !is_crossed) return surface_round(scene, band);
    // Behind a point within a closed mesh there is always a triangle.
    if (scene.capped || fit == MeshFit::partial) return Cut::kDefers | Cut::kNothing;
    if (is_crossed) {
      // With no triangle behind, all the rest of the ray is on one side, and the samples tell that better further on.
      const Place place = scene.grid.place_of(beyond);
      corners = scene.grid.unless_hidden(place.cell, scene.grid.corners(place.cell));
      if (corners.finite()) band = bands.band_of(corners.value(place.within));
    }
    return Cut::kDefers | surface_round(scene, band);
  }

  INKVIS_HD void operator()(uint64_t number) const {
    const Grid& grid = scene.grid;
    const auto pixel = static_cast<uint32_t>(number);
    const auto row = static_cast<int>(by_width.divide(pixel)),
               column = static_cast<int>(pixel) - row * scene.frame.width;
    Vertex point{{}, 0};
    Int3 cell{-1, -1, -1};
    Corners corners{};
    bool is_hidden = false;
    // The first sample comes last, and so leaves its position.
    INKVIS_ROLLED
    for (int i = raster::kSamples - 1; i >= 0; --i) {
      constexpr float kPerSubpixel = 1.0F / raster::kSubpixels;
      const Ray ray =
          scene.frame.ray_at(static_cast<float>(raster::sample_x(column, i)) * kPerSubpixel,
                             static_cast<float>(raster::sample_y(row * raster::kSamples + i)) * kPerSubpixel);
      uint32_t verdict = Cut::kNothing;
      if (const Span span = scene.span_of(RayKind::camera, ray); span.entry_axis == 3 && span.begin < span.end) {
        const Place place = grid.place_of(ray.at(span.begin));
        if (!(place.cell == cell)) {
          cell = place.cell;
          corners = grid.corners(cell);
          is_hidden = grid.hidden != nullptr && BitGridView{grid.hidden, grid.volume.extent}[cell];
        }
        if (!is_hidden) verdict = verdict_in(corners, place.within, ray.at((span.begin + span.end) / 2));
        point.position = cell.as<float>() + place.within;
      }
      point.normal = point.normal << 8 | verdict;
    }
    points[pixel] = point;
  }
};

}  // namespace

Cut RayRenderer::find_cut(const VolumeView& volume, const Geometry& geometry, const RayRequest& request, MeshFit fit) {
  INKVIS_ASSERT(request.clip && request.mode == RayMode::surfaces);
  const GridSpace space(geometry);
  const Grid grid = make_grid(volume, geometry, space, request);
  if (!grid.box.has_cells()) return {};
  const SurfaceScene scene = make_scene(grid, make_frame(request, space), request);
  const uint64_t pixels = static_cast<uint64_t>(request.width) * request.height;
  auto* points = cut_.reserve_for<Vertex>(pixels);
  for_each(device_, "probe the cut", pixels, ProbeCut{scene, Divider(request.width), fit, points});

  Cut cut{points};
  for (uint32_t edge = 0; edge < scene.bands.surfaces; ++edge) {
    const RaySurface& surface = request.surfaces[scene.ids[edge]];
    const uint32_t above = store_level(volume, surface.level, surface.inside).inside_is_high ? 1 : 0;
    cut.beside[scene.ids[edge]][0] = surface_round(scene, edge + 1 - above);
    cut.beside[scene.ids[edge]][1] = surface_round(scene, edge + above);
  }
  return cut;
}

}  // namespace inkvis

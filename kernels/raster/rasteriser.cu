// Drives the stages, strip by strip, and finds room for their lists.
#include "inkvis/raster/rasteriser.hpp"

#include <algorithm>

#include "inkvis/core/assert.hpp"
#include "inkvis/core/error.hpp"
#include "inkvis/raster/shading.hpp"

namespace inkvis {
namespace {

using namespace raster;

struct ListCounts {
  uint64_t opaque_bands, translucent_bands;
  uint32_t pools[FragmentLists::kPools * FragmentLists::kCounterStride];
};

bool is_translucent(const RasterSurface& surface) {
  return surface.opacity > 0 && surface.opacity < 1 && surface.mesh.size.triangles > 0;
}

template <class T>
const T* uploaded(Device& device, const std::vector<T>& items, Buffer& buffer) {
  if (!items.empty()) device.copy(buffer.reserve_for<T>(items.size()), items.data(), items.size() * sizeof(T));
  return buffer.as<T>();
}

/// The first two stages, for the surfaces that are `wanted`.
template <class Target, class Wanted>
void find_visible(Device& device, const Shader& shader, const Strip& strip, const Target& target, const BandList& list,
                  Wanted wanted) {
  const Surfaces& surfaces = shader.surfaces;
  for (int i = 0; i < kMaxSurfaces; ++i) {
    if (!wanted(surfaces.all[i])) continue;
    for_each(
        device, "set up triangles", surfaces.all[i].mesh.size.triangles,
        SetUpTriangle<Target>{shader.lens, strip, surfaces.all[i].mesh, surfaces.first_triangles[i], target, list});
  }
  const uint32_t workers = device.on_gpu() ? 16384 : 64;
  for_each(device, "draw bands", workers * (device.on_gpu() ? BandList::kRows : 1),
           DrawBands<Target>{shader.lens, strip, surfaces, target, list, workers});
}

}  // namespace

uint64_t Rasteriser::Needs::bytes() const {
  return samples * sizeof(uint64_t) + bands * sizeof(BandList::Band) +
         (is_translucent ? samples * sizeof(uint32_t) + nodes * sizeof(FragmentLists::Node) : 0);
}

Shader Rasteriser::make_shader(const Geometry& geometry, const RasterRequest& request) {
  const GridSpace space(geometry);
  Shader shader{make_lens(request, geometry, space, uploaded(device_, space.tables, tables_))};
  uint64_t triangles = 0;
  for (size_t i = 0; i < kMaxSurfaces; ++i) {
    const bool exists = i < request.surfaces.size();
    shader.surfaces.all[i] = exists ? request.surfaces[i] : RasterSurface{};
    shader.surfaces.first_triangles[i] = exists ? static_cast<uint32_t>(triangles) : UINT32_MAX;
    triangles += shader.surfaces.all[i].mesh.size.triangles;
  }
  if (triangles >= UINT32_MAX) throw TooLarge("one picture cannot number so many triangles", {Shortage::Kind::mesh});

  const RayCamera& camera = request.camera;
  // Only directions matter, and with a voxel as its unit float32 holds a grid of any scale.
  const double voxel = std::cbrt(std::abs(space.to_world.determinant()));
  Matrix3<double> to_view;
  for (int axis = 0; axis < 3; ++axis)
    to_view.column[axis] = camera.axes().transposed() * space.to_world.column[axis] / voxel;
  shader.normal_to_view = to_view.inverse_transposed().as<float>();
  shader.mirrors = geometry.mirrors();
  shader.lights = Lights::seen_from({});
  if (!camera.orthographic) {
    const double across = length(camera.right), up = length(camera.up);
    shader.to_eye_x = static_cast<float>((camera.part_size[0] - camera.part_centre[0]) * across);
    shader.to_eye_y = static_cast<float>((camera.part_size[1] - camera.part_centre[1]) * up);
    shader.to_eye_per_x = static_cast<float>(-2 * camera.part_size[0] * across / request.width / kSubpixels);
    shader.to_eye_per_y = static_cast<float>(-2 * camera.part_size[1] * up / request.height / kSubpixels);
  }
  shader.has_caps = request.caps.has_value();
  shader.box_low = request.caps.value_or(Box{}).low.as<float>();
  shader.box_high = request.caps.value_or(Box{}).high.as<float>();
  shader.colouring = request.colouring;
  shader.map = uploaded(device_, request.colour_map, colour_map_);
  shader.map_size = static_cast<int>(request.colour_map.size());
  shader.map_scale = request.map_scale;
  shader.map_offset = request.map_offset;
  return shader;
}

bool Rasteriser::make_room(const Needs& needs) {
  if (needs.nodes >= FragmentLists::kEnd) return false;
  if (needs.bytes() <= scratch_.size()) return true;
  if (needs.bytes() > least_room_ && needs.bytes() > (device_.available_bytes() + scratch_.size()) / 4) return false;
  scratch_.reserve(needs.bytes());
  return true;
}

bool Rasteriser::draw_strip(const Shader& shader, const Strip& strip, Needs& needs, RasterReport& report) {
  auto* counts = counts_.reserve_for<ListCounts>(1);
  const NearestKeys nearest{scratch_.as<uint64_t>()};
  auto* bands = reinterpret_cast<BandList::Band*>(nearest.keys + needs.samples);
  auto* heads = reinterpret_cast<uint32_t*>(bands + needs.bands);
  FragmentLists lists{nearest};
  const Divider by_width(strip.width);

  device_.fill(counts, 0, sizeof(ListCounts));
  device_.fill(nearest.keys, 0, needs.samples * sizeof(uint64_t));
  find_visible(device_, shader, strip, nearest, {bands, needs.bands, &counts->opaque_bands},
               [](const RasterSurface& surface) { return surface.opacity >= 1; });
  if (needs.is_translucent) {
    lists = {nearest, heads, reinterpret_cast<FragmentLists::Node*>(heads + needs.samples), counts->pools,
             static_cast<uint32_t>(needs.nodes / FragmentLists::kPools)};
    device_.fill(heads, 0xff, needs.samples * sizeof(uint32_t));
    find_visible(device_, shader, strip, lists, {bands, needs.bands, &counts->translucent_bands}, is_translucent);
    for_each(device_, "shade and blend", needs.samples / kSamples,
             ShadePixel<true>{shader, strip, by_width, lists, report.film});
  } else {
    for_each(device_, "shade", needs.samples / kSamples,
             ShadePixel<false>{shader, strip, by_width, lists, report.film});
  }

  // The one wait: only the counts cross, to tell whether the lists had room.
  auto* counted = host_counts_.reserve_for<ListCounts>(1);
  device_.copy(counted, counts, sizeof(ListCounts));
  uint64_t fragments = 0, fullest = 0;
  for (uint32_t pool = 0; pool < FragmentLists::kPools; ++pool) {
    fragments += counted->pools[pool * FragmentLists::kCounterStride];
    fullest = greater<uint64_t>(fullest, counted->pools[pool * FragmentLists::kCounterStride]);
  }
  const uint64_t most_bands = greater(counted->opaque_bands, counted->translucent_bands);
  if (most_bands <= needs.bands && fullest <= lists.pool_size) {
    report.bands += counted->opaque_bands + counted->translucent_bands;
    report.fragments += fragments;
    return true;
  }
  needs.bands = greater(needs.bands, with_headroom(most_bands));
  needs.nodes = greater(needs.nodes, with_headroom(fullest) * FragmentLists::kPools);
  return false;
}

RasterReport Rasteriser::draw(const Geometry& geometry, const RasterRequest& request) {
  INKVIS_ASSERT(request.surfaces.size() <= kMaxSurfaces && (request.camera.orthographic || request.camera.near > 0));
  INKVIS_ASSERT(request.width > 0 && request.height > 0 && greater(request.width, request.height) <= kMaxRasterSide);
  INKVIS_ASSERT(request.colouring == Colouring::plain || !request.colour_map.empty());
  const Shader shader = make_shader(geometry, request);
  const uint64_t pixels = static_cast<uint64_t>(request.width) * request.height;
  const bool translucent = std::any_of(request.surfaces.begin(), request.surfaces.end(), is_translucent);
  RasterReport report{{translucent ? front_.reserve_for<Colour>(pixels) : nullptr, back_.reserve_for<Colour>(pixels),
                       depths_.reserve_for<float>(pixels)}};

  // A first guess for the lists, which saves most pictures from being drawn twice.
  Needs needs{0, translucent, greater(last_needs_.bands, pixels / 16),
              greater(last_needs_.nodes, translucent ? 4 * pixels : 0)};
  for (int first = 0, most_rows = request.height; first < request.height;) {
    const int rows = lesser(most_rows, request.height - first);
    needs.samples = static_cast<uint64_t>(request.width) * rows * kSamples;
    if (!make_room(needs)) {
      if (rows == 1)
        throw TooLarge("there is no room to draw so many layers of triangles", {Shortage::Kind::mesh, needs.bytes()});
      most_rows = divide_up(rows, 2);
      needs.bands /= 2;
      needs.nodes /= 2;
    } else if (draw_strip(shader, {request.width, {first * kSamples, (first + rows) * kSamples}}, needs, report)) {
      first += rows;
      ++report.strips;
    }
  }
  last_needs_ = needs;
  return report;
}

}  // namespace inkvis

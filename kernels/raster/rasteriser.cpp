// Turns a request in world space into what the stages work with.
#include "inkvis/raster/rasteriser.hpp"

#include <algorithm>

#include "inkvis/core/assert.hpp"
#include "inkvis/core/error.hpp"
#include "inkvis/raster/stages.hpp"

namespace inkvis {
using namespace raster;

Rasteriser::Rasteriser(Device& device, [[maybe_unused]] uint64_t least_room) : device_(device) {
#if INKVIS_WITH_CUDA
  if (device.on_gpu()) stages_ = make_cuda_stages(device, least_room);
#endif
#if INKVIS_WITH_CPU
  if (!device.on_gpu()) stages_ = make_cpu_stages(device);
#endif
}

Rasteriser::~Rasteriser() = default;

Shader Rasteriser::make_shader(const Geometry& geometry, const RasterRequest& request) {
  const GridSpace space(geometry);
  Shader shader{make_lens(request, geometry, space, tables_.hold(space.tables))};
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
  shader.handedness = geometry.mirrors() ? -1 : 1;
  shader.lighting = request.lighting;
  shader.material = request.material;
  shader.occlusion = request.occlusion;
  shader.shadows = request.shadows;
  shader.cut = request.cut;
  if (request.clip) shader.cut_normal = normalized(camera.axes().transposed() * request.clip->normal).as<float>();
  shader.orthographic = camera.orthographic;
  shader.far = static_cast<float>(camera.far);
  shader.depth_range = static_cast<float>((camera.far - camera.near) / (camera.orthographic ? 1 : camera.near));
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
  shader.map = colour_map_.hold(request.colour_map);
  shader.map_size = static_cast<int>(request.colour_map.size());
  shader.map_scale = request.map_scale;
  shader.map_offset = request.map_offset;
  return shader;
}

void Rasteriser::enqueue(const Geometry& geometry, const RasterRequest& request, bool may_spoil) {
  INKVIS_ASSERT(request.surfaces.size() <= kMaxSurfaces && (request.camera.orthographic || request.camera.near > 0));
  INKVIS_ASSERT(request.width > 0 && request.height > 0 && greater(request.width, request.height) <= kMaxRasterSide);
  INKVIS_ASSERT(request.colouring == Colouring::plain || request.colouring == Colouring::by_vertex ||
                !request.colour_map.empty());
  const Shader shader = make_shader(geometry, request);
  const bool translucent = std::any_of(request.surfaces.begin(), request.surfaces.end(), is_translucent);
  const bool has_front = translucent && (request.wants_front || request.is_layer || device_.on_gpu());
  report_ = {
      film_.reserve(request.width, request.height, {has_front, request.wants_normals_and_ids, request.is_layer})};
  stages_->draw(shader, may_spoil, report_);
}

RasterReport Rasteriser::draw(const Geometry& geometry, const RasterRequest& request) {
  enqueue(geometry, request, false);
  return report_;
}

Film Rasteriser::start(const Geometry& geometry, const RasterRequest& request) {
  enqueue(geometry, request, true);
  return report_.film;
}

std::optional<RasterReport> Rasteriser::finish() {
  return stages_->finish(report_) ? std::optional(report_) : std::nullopt;
}

}  // namespace inkvis

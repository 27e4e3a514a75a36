#include "inkvis/raster/light_baker.hpp"

#include <numbers>

#include "inkvis/core/stopwatch.hpp"
#include "inkvis/raster/light_map.hpp"

namespace inkvis {
namespace {

using namespace raster;

constexpr int kSunDirections = 12;

/// Whether the meshes would take a CPU long.
bool has_many_triangles(const RasterRequest& request) {
  uint64_t triangles = 0;
  for (const RasterSurface& surface : request.surfaces) triangles += surface.mesh.size.triangles;
  return triangles > 150'000;
}

Double3 to_sun_in(const RasterRequest& request) {
  return normalized(request.camera.axes() * request.lighting.key.towards.as<double>());
}

/// But for rounding, which depends on the picture's shape.
bool is_same_way(Double3 a, Double3 b) { return length(a - b) < 1e-9; }

/// Its third column is `towards`.
Matrix3<double> axes_along(Double3 towards) {
  const Double3 across = normalized(cross(towards, std::abs(towards.z) < 0.9 ? Double3{0, 0, 1} : Double3{1, 0, 0}));
  return {{across, cross(towards, across), towards}};
}

/// One of `count` directions that spread evenly over those within an angle of `middle`, along Fibonacci's spiral.
Double3 spread_round(Double3 middle, double angle, int number, int count) {
  const double z = 1 - (1 - std::cos(angle)) * (number + 0.5) / count, radius = std::sqrt(1 - z * z);
  const double turn = 2 * std::numbers::pi * number / std::numbers::phi;
  return axes_along(middle) * Double3{radius * std::cos(turn), radius * std::sin(turn), z};
}

/// It covers the sphere round `box`. Without its `heights`.
LightMap make_light_map(const Geometry& geometry, const GridSpace& space, const float* tables,
                        const RasterRequest& request, Box box, Double3 towards, bool is_sun) {
  const Double3 low = box.low.as<double>(), high = box.high.as<double>();
  const Double3 centre = (geometry.to_world(low) + geometry.to_world(high)) / 2;
  double diameter = 0;
  for (int axis = 0; axis <= 3; ++axis) {
    Double3 corner = low;
    if (axis < 3) corner[axis] = high[axis];
    diameter = std::max(diameter, 2 * length(geometry.to_world(corner) - centre));
  }
  // With a texel a little larger than a cell, all the triangles of an extracted mesh are small. Fewer texels than these
  // would look coarse, and more would not show.
  const Double3 spacing = geometry.spacing();
  const double cell = std::max({spacing.x, spacing.y, spacing.z});
  const double side =
      std::floor(std::clamp(diameter / (1.2 * cell), has_many_triangles(request) ? 64.0 : 160.0, 512.0));
  const double texel = diameter / side;

  const Matrix3<double> axes = axes_along(towards);
  const auto row = [&](Double3 along, Double3 zero, double offset) {
    return Lens::Row{(space.to_world.transposed() * along / texel).as<float>(),
                     static_cast<float>(dot(along, space.origin - zero) / texel + offset)};
  };
  const std::optional<ClipPlane>& clip = request.clip;
  const Lens::Row one = row({}, {}, 1);
  LightMap map{{row(axes.column[0], centre, side / 2), row(axes.column[1], centre, side / 2),
                row(axes.column[2], centre, side / 2), clip ? row(-clip->normal, clip->point, 0) : one, one}};
  map.lens.use_tables(geometry, tables);
  Matrix3<double> to_light;
  for (int axis = 0; axis < 3; ++axis) to_light.column[axis] = axes.transposed() * space.to_world.column[axis] / cell;
  map.normal_to_light = to_light.inverse_transposed().as<float>();
  map.side = static_cast<int>(side);
  map.reach = is_sun ? INFINITY : Lighting::kOcclusionReach * static_cast<float>(side);
  map.slabs_per_texel = 1 / map.reach;
  return map;
}

}  // namespace

LightBaker::Subject LightBaker::subject_of(const RasterRequest& request, Box box) {
  Subject subject{box, request.clip};
  for (size_t i = 0; i < request.surfaces.size(); ++i) {
    if (request.surfaces[i].opacity > Lighting::kCastingOpacity) subject.casting |= 1U << i;
    if (is_opaque(request.surfaces[i])) subject.receiving |= 1U << i;
  }
  return subject;
}

LightBaker::Parts LightBaker::ready(const RasterRequest& request, Box box, Parts wanted) const {
  if (subject_ != subject_of(request, box)) return {};
  return {wanted.occlusion && sky_directions_ == all_sky_directions_,
          wanted.shadows && sun_directions_ == kSunDirections && is_same_way(to_sun_, to_sun_in(request))};
}

void LightBaker::advance(const Geometry& geometry, const RasterRequest& request, Box box, Parts wanted,
                         double milliseconds) {
  if (const Subject subject = subject_of(request, box); subject_ != subject) {
    subject_ = subject;
    cursor_ = {};
    sky_directions_ = sun_directions_ = 0;
    // Each also serves for its opposite. The lower number leaves a faint mottle.
    all_sky_directions_ = device_.on_gpu() || !has_many_triangles(request) ? 96 : 32;
    is_at_sun_ = false;
  }
  if (!is_same_way(to_sun_, to_sun_in(request))) {
    to_sun_ = to_sun_in(request);
    sun_directions_ = 0;
    if (is_at_sun_) cursor_ = {Stage::clear_map};
  }
  const Stopwatch stopwatch;
  while (ready(request, box, wanted) != wanted) {
    // A direction of the sky that is half added must be finished, whatever is wanted now.
    if (cursor_.stage == Stage::clear_map) is_at_sun_ = !wanted.occlusion || sky_directions_ == all_sky_directions_;
    run_piece(geometry, request);
    device_.wait();
    if (stopwatch.milliseconds() >= milliseconds) return;
  }
}

void LightBaker::run_piece(const Geometry& geometry, const RasterRequest& request) {
  const GridSpace space(geometry);
  // The sky's pole is askew, so that no direction runs along the flat faces that a grid's axes favour.
  const Double3 towards =
      is_at_sun_ ? spread_round(to_sun_, Lighting::kKeyRadius, sun_directions_, kSunDirections)
                 : spread_round({0.36, 0.48, 0.8}, std::numbers::pi / 2, sky_directions_, all_sky_directions_);
  LightMap map =
      make_light_map(geometry, space, tables_.hold(space.tables), request, subject_->box, towards, is_at_sun_);
  map.heights = map_.reserve_for<uint32_t>(map.bytes() / sizeof(uint32_t));
  auto* has_large = has_large_.reserve_for<uint32_t>(1);
  auto& [stage, surface, first] = cursor_;
  if (stage == Stage::clear_map) device_.fill(map.heights, 0, map.bytes());
  if (stage == Stage::clear_map || surface == request.surfaces.size()) return end_stage();

  const RasterSurface& own = request.surfaces[surface];
  const uint32_t involved = stage == Stage::clear_vertices ? ~0U
                            : stage == Stage::look_up      ? subject_->receiving
                                                           : subject_->casting;
  const bool of_triangles = stage == Stage::survey || stage == Stage::draw_triangles;
  const uint64_t all = (involved >> surface & 1) == 0 ? 0
                       : of_triangles                 ? own.mesh.size.triangles
                                                      : own.mesh.size.vertices;
  // About a millisecond's work for a slow device of each kind.
  const uint64_t count = std::min<uint64_t>(all - first, device_.on_gpu() ? 1 << 22 : 1 << 16);
  const LightPiece piece{map, own.mesh, own.light, first};
  if (stage == Stage::clear_vertices) {
    device_.fill(has_large, 0, sizeof(uint32_t));
    device_.fill(own.light + first, 0, count * sizeof(uint32_t));
  } else if (stage == Stage::survey) {
    for_each(device_, "survey for light", count, SurveyTriangle{piece, has_large});
  } else if (stage == Stage::draw_vertices) {
    for_each(device_, "draw vertices in light", count, DrawVertexInLight{piece});
  } else if (stage == Stage::draw_triangles) {
    for_each(device_, "draw triangles in light", count, DrawTriangleInLight{piece});
  } else {
    // Over half of all directions, the mean of the cosine is a half.
    const float share = is_at_sun_ ? 1.0F / kSunDirections : 2 / static_cast<float>(all_sky_directions_);
    for_each(device_, "look up light", count, LookUpVertex{piece, share, is_at_sun_ && sun_directions_ == 0});
  }
  first += count;
  if (first == all) cursor_ = {stage, surface + 1};
}

void LightBaker::end_stage() {
  switch (cursor_.stage) {
    case Stage::clear_vertices: cursor_ = {Stage::survey}; break;
    case Stage::survey:
      draws_triangles_ = device_.download(has_large_.as<uint32_t>(), 1)[0] != 0;
      cursor_ = {Stage::clear_map};
      break;
    case Stage::clear_map: cursor_ = {Stage::draw_vertices}; break;
    case Stage::draw_vertices: cursor_ = {draws_triangles_ ? Stage::draw_triangles : Stage::look_up}; break;
    case Stage::draw_triangles: cursor_ = {Stage::look_up}; break;
    case Stage::look_up:
      ++(is_at_sun_ ? sun_directions_ : sky_directions_);
      cursor_ = {Stage::clear_map};
      break;
  }
}

}  // namespace inkvis

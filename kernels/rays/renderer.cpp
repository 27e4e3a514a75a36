// Turns a request in world space into the grid and frame that the kernels work in.
#include "inkvis/rays/renderer.hpp"

#include "inkvis/core/assert.hpp"
#include "inkvis/core/error.hpp"
#include "inkvis/film/compositor.hpp"
#include "inkvis/rays/frame.hpp"

namespace inkvis {
namespace {

using namespace rays;

/// A power of two near the size of a voxel. Rays measure the world in it, so that float32 holds grids of any scale.
double unit_of(const GridSpace& space) { return std::ldexp(1.0, std::ilogb(space.to_world.determinant()) / 3); }

/// In whole tiles.
uint32_t rays_in(const RayRequest& request, int rows) {
  return divide_up<uint32_t>(request.width, Frame::kTileWidth) * Frame::kTileWidth *
         divide_up(rows, Frame::kTileHeight) * Frame::kTileHeight;
}

/// Where the values of interest lie, in stored units.
StoredCentre centre_of(const VolumeView& volume, const RayRequest& request) {
  if (size_of(volume.type) <= 2 || volume.type == SampleType::float32) return {};
  const bool traced = request.mode == RayMode::surfaces && !request.surfaces.empty();
  return StoredCentre::near(volume.type,
                            volume.rescale.to_sample(traced ? request.surfaces[0].level : request.transfer.low));
}

}  // namespace

Frame RayRenderer::make_frame(const RayRequest& request, const GridSpace& space) {
  const double unit = unit_of(space);
  const RayCamera& camera = request.camera;
  const auto tiles_across = static_cast<uint32_t>(divide_up(request.width, Frame::kTileWidth));
  Frame frame{request.width, request.height, tiles_across, Divider(tiles_across)};
  frame.rays = rays_in(request, std::min(request.rows, request.height - request.first_row));
  frame.rays_below = rays_in(request, request.first_row);
  frame.sample = request.sample;
  // The R2 sequence, which starts at the pixel's centre.
  frame.offset_x = static_cast<float>(std::fmod(0.5 + 0.7548776662 * request.sample, 1));
  frame.offset_y = static_cast<float>(std::fmod(0.5 + 0.5698402910 * request.sample, 1));

  const Double3 position = camera.position - space.origin;
  const Double3 to_corner = camera.right * (camera.part_centre[0] - camera.part_size[0]) +
                            camera.up * (camera.part_centre[1] - camera.part_size[1]);
  const double across = camera.orthographic ? 2 : 2 * unit;
  const Float3 per_x = space.direction(camera.right * (across * camera.part_size[0] / request.width));
  const Float3 per_y = space.direction(camera.up * (across * camera.part_size[1] / request.height));
  if (camera.orthographic) {
    frame.corner = {space.direction(position + to_corner), space.direction(camera.forward * unit)};
    frame.per_x.origin = per_x;
    frame.per_y.origin = per_y;
  } else {
    frame.corner = {space.direction(position), space.direction((camera.forward + to_corner) * unit)};
    frame.per_x.direction = per_x;
    frame.per_y.direction = per_y;
  }
  frame.unit = static_cast<float>(unit);
  frame.near = static_cast<float>(camera.near / unit);
  frame.lighting = request.lighting.turned(camera.axes());
  frame.material = request.material;
  frame.world_to_view = camera.axes().transposed().as<float>();
  return frame;
}

Grid RayRenderer::make_grid(const VolumeView& volume, const Geometry& geometry, const GridSpace& space,
                            const RayRequest& request) {
  if (request.surfaces.size() > kMaxSurfaces)
    throw Error("at most " + std::to_string(kMaxSurfaces) + " surfaces can be shown");
  Grid grid{volume, centre_of(volume, request)};
  const float* tables = tables_.hold(space.tables);
  for (int axis = 0; axis < 3; ++axis) grid.tables[axis] = GridSpace::table_in(tables, geometry, axis);
  grid.hidden = request.hidden.words;
  const Box whole = Box::whole(volume.extent);
  grid.box = request.crop ? request.crop->within(whole) : whole;
  const double unit = unit_of(space);
  if (request.clip) {
    grid.clip_normal = (space.to_world.transposed() * request.clip->normal / unit).as<float>();
    grid.clip_offset = static_cast<float>(dot(request.clip->normal, request.clip->point - space.origin) / unit);
  }
  for (int axis = 0; axis < 3; ++axis) {
    grid.to_world.column[axis] = (space.to_world.column[axis] / unit).as<float>();
    grid.from_world.column[axis] = (space.from_world.column[axis] * unit).as<float>();
  }
  return grid;
}

void RayRenderer::start(const VolumeView& volume, const BrickIndex& index, const Geometry& geometry,
                        const RayRequest& request, const Film& film, const Film& behind) {
  INKVIS_ASSERT(request.first_row % kRayRowStep == 0 && request.first_row >= 0 && request.first_row <= request.height);
  INKVIS_ASSERT(film.width == request.width && film.height == request.height && film.front == nullptr);
  report_ = {};
  is_timed_ = false;
  const int waits_before = device_.host_waits();
  const GridSpace space(geometry);
  Grid grid = make_grid(volume, geometry, space, request);
  if (!grid.box.has_cells() || film.pixels() == 0) return clear(device_, film);
  grid.bricks = index.bricks();
  grid.blocks = index.blocks();
  if (request.mode == RayMode::surfaces && space.tables.empty()) grid.planes = planes_.of(volume, index);

  Frame frame = make_frame(request, space);
  frame.film = film;
  frame.behind = behind;
  report_.used_copy = grid.planes != nullptr;
  report_.queue_bytes = frame.rays * sizeof(Colour);
  if (request.mode == RayMode::surfaces) {
    trace_surfaces(grid, frame, request);
  } else if (request.mode == RayMode::slice) {
    draw_slice(grid, frame, request);
  } else {
    march_volume(grid, index, frame, request);
  }
  report_.host_waits = device_.host_waits() - waits_before;
}

void RayRenderer::timed(const std::function<void()>& work) {
  timer_.start();
  work();
  timer_.stop();
  is_timed_ = true;
}

RayReport RayRenderer::finish() {
  const int waits_before = device_.host_waits();
  device_.wait();
  report_.host_waits += device_.host_waits() - waits_before;
  if (is_timed_) report_.milliseconds = timer_.milliseconds();
  for (size_t i = 0; i < report_.passes.size(); ++i) report_.passes[i].live_rays = host_counts_.as<uint64_t>()[i];
  return report_;
}

uint64_t differing_pixels(const std::vector<uint32_t>& a, const std::vector<uint32_t>& b) {
  constexpr int kRounding = 2;
  uint64_t count = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    const auto differs = [&](int shift) {
      return std::abs(static_cast<int>(a[i] >> shift & 255) - static_cast<int>(b[i] >> shift & 255)) > kRounding;
    };
    count += differs(0) || differs(8) || differs(16) || differs(24) ? 1 : 0;
  }
  return count;
}

}  // namespace inkvis

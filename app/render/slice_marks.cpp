// What is drawn over a slice.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "render/annotations.hpp"
#include "session/finer_data.hpp"

namespace inkvis {
namespace {

void draw_crosshair(Canvas& canvas, const SliceView& slice, const RayCamera& camera, const View& view, Space space) {
  const Point seen = canvas.place_of(camera, view.crosshair.value()).value_or(Point{});
  const Point middle{std::floor(seen.x) + 0.5F, std::floor(seen.y) + 0.5F};
  const float far = middle.length() + canvas.width + canvas.height;
  for (const SliceView& other : slice_views(space, view.slice.turn)) {
    if (other.number == slice.number) continue;
    for (const float side : {-1.0F, 1.0F}) {
      const Point way = crossing_of(slice, other) * side;
      canvas.segment(middle + way * (0.7F * canvas.line), middle + way * far, canvas.thin(),
                     kAxisInks[2 - other.number], 0.6F);
    }
  }
}

/// Such as "Axial · 67 / 133 · max of 10 mm · level 2".
std::string slice_heading(const SliceView& slice, const Scene& scene, const Contents& contents) {
  const View& view = scene.view;
  const std::vector<size_t> drawn = drawn_layers(scene, contents);
  const VolumeInfo& counted = (drawn.empty() ? contents.lead() : *contents[drawn[0]].volume).full_info();
  std::vector<std::string> parts{std::string(slice.name), slice_place(slice, counted, view.crosshair.value())};
  std::set<int> levels;
  for (const size_t i : drawn) {
    const VolumeInfo& info = volume_for_slice(contents[i], view.crosshair.value(), slice.forward())->info;
    if (!info.resolutions.empty()) levels.insert(info.resolution);
  }
  if (!levels.empty()) parts.push_back(fmt::format("level {}", fmt::join(levels, ", ")));
  if (view.slice.slab > 0) {
    parts.emplace_back(trimmed(fmt::format("{} of {:g} {}", view.slice.slab_mode == SlabMode::max ? "max" : "mean",
                                           view.slice.slab, counted.geometry.unit)));
  }
  return join(parts, " · ");
}

}  // namespace

Point crossing_of(const SliceView& slice, const SliceView& other) {
  const Double3 way = normalized(cross(slice.forward(), other.forward()));
  return {static_cast<float>(dot(way, slice.right)), static_cast<float>(-dot(way, slice.up))};
}

bool is_in_slice(Double3 point, const RayCamera& camera, const Scene& scene, const Contents& contents) {
  const Geometry& geometry = contents.lead().info.geometry;
  const double voxel = 1 / length(geometry.to_index(point + camera.forward) - geometry.to_index(point));
  return std::abs(project(camera, point).z) <= std::max(voxel, scene.view.slice.slab) / 2;
}

void annotate_slice(Canvas& canvas, const SliceView& slice, const RayCamera& camera, const Scene& scene,
                    const Contents& contents) {
  const Geometry& world = contents.lead().info.geometry;
  const float gap = 0.3F * canvas.line;
  if (scene.view.slice.has_marks) draw_crosshair(canvas, slice, camera, scene.view, world.space);
  // More would hide a slice that is this small.
  const bool is_tiny = std::min(canvas.width, canvas.height) < 7 * canvas.line;
  const std::string heading =
      canvas.fitted(is_tiny ? std::string(slice.name) : slice_heading(slice, scene, contents), canvas.width - 4 * gap);
  canvas.tag(canvas.half_tag(heading) + Point{gap, gap}, heading, kAxisInks[2 - slice.number], true);
  if (!is_tiny) draw_scale_bar(canvas, 2 * length(camera.right) / canvas.width, world.unit, kLightInk, true);
  for (const Point side : {Point{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
    const std::string name = direction_name(slice.right * side.x - slice.up * side.y, world.space);
    const Point middle{canvas.width / 2, canvas.height / 2}, reach = middle - canvas.half_tag(name) - Point{gap, gap};
    const Point place = middle + Point{side.x * reach.x, side.y * reach.y};
    if (!canvas.tag(place, name, kLightInk, true) && !is_tiny)
      canvas.tag(place - side * (1.2F * canvas.line), name, kLightInk, true);
  }
  for (const Measure& measure : scene.view.measures) {
    if (std::ranges::all_of(measure.points, [&](Double3 point) { return is_in_slice(point, camera, scene, contents); }))
      draw_measure(canvas, camera, measure, world.unit);
  }
}

}  // namespace inkvis

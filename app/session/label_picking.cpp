#include "session/label_picking.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "inkvis/labels/shell_picking.hpp"

namespace inkvis {
namespace {

/// Of the voxels within so many along each axis, nearest first, and then those of later planes. Some may repeat.
std::vector<uint32_t> labels_near(Device& device, const Volume& map, Box box, const LabelLooks& looks, Double3 index,
                                  int reach) {
  Int3 middle;
  for (int axis = 0; axis < 3; ++axis) {
    if (!(index[axis] > box.low[axis] - reach - 0.5 && index[axis] < box.high[axis] + reach + 0.5)) return {};
    middle[axis] = static_cast<int>(std::lround(index[axis]));
  }
  const Box near = Box{middle - Int3{reach, reach, reach}, middle + Int3{reach, reach, reach}}.within(box);
  std::vector<Int3> voxels;
  for (int z = near.low.z; z <= near.high.z; ++z) {
    for (int y = near.low.y; y <= near.high.y; ++y) {
      for (int x = near.low.x; x <= near.high.x; ++x) voxels.push_back({x, y, z});
    }
  }
  std::ranges::stable_sort(voxels, {}, [&](Int3 voxel) { return length(voxel.as<double>() - index); });
  std::vector<std::vector<uint32_t>> of_planes;
  for (const VolumeView& plane : map.planes()) of_planes.insert(of_planes.begin(), labels_at(device, plane, voxels));
  std::vector<uint32_t> found;
  for (size_t i = 0; i < voxels.size(); ++i) {
    for (const std::vector<uint32_t>& labels : of_planes) {
      if (looks.shown[labels[i]] != 0) found.push_back(labels[i]);
    }
  }
  return found;
}

}  // namespace

uint32_t label_in_voxel(Device& device, const Volume& map, Box box, const LabelLooks& looks, Double3 point) {
  const std::vector<uint32_t> found = labels_near(device, map, box, looks, map.info.geometry.to_index(point), 0);
  return found.empty() ? 0 : found[0];
}

Double3 point_in_label(Device& device, const Volume& map, const LabelSet& labels, uint32_t number) {
  constexpr size_t kMostTried = 64;
  const Geometry& geometry = map.info.geometry;
  const Double3 centroid = labels.measures[number].centroid;
  LabelLooks only;
  only.shown.resize(labels.table->highest() + 1);
  only.shown[number] = 1;
  const auto is_inside = [&](Double3 point) {
    return label_in_voxel(device, map, Box::whole(map.info.extent), only, point) != 0;
  };
  if (is_inside(centroid)) return centroid;

  const Vertex* first = labels.shells.mesh().vertices + labels.shells.starts[number].vertices;
  const uint64_t count = labels.shells.size_of(number).vertices;
  std::vector<Vertex> vertices =
      labels.device == kHost ? std::vector(first, first + count) : device.download(first, count);
  const auto last = vertices.begin() + static_cast<ptrdiff_t>(std::min<size_t>(kMostTried, count));
  std::ranges::partial_sort(vertices, last, {}, [&](const Vertex& vertex) {
    return length(geometry.to_world(vertex.position.as<double>()) - centroid);
  });
  // Unless it was simplified, a vertex lies between eight voxels, of which one at least is the label's.
  for (const Vertex& vertex : std::span(vertices.begin(), last)) {
    for (int corner = 0; corner < 8; ++corner) {
      Double3 index;
      for (int axis = 0; axis < 3; ++axis)
        index[axis] = std::floor(double{vertex.position[axis]}) + (corner >> axis & 1);
      if (is_inside(geometry.to_world(index))) return geometry.to_world(index);
    }
  }
  return centroid;
}

uint32_t label_seen(Device& device, const Volume& map, Box box, const LabelLooks& looks, const LabelSet& labels,
                    const Sight& sight) {
  const Geometry& geometry = map.info.geometry;
  const Double3 way = sight.point - sight.from, inward = normalized(geometry.axes.inverse() * way);
  std::vector<uint32_t> tried = labels_near(device, map, box, looks, geometry.to_index(sight.point) + inward * 0.25, 1);
  const uint32_t nearest = tried.empty() ? 0 : tried[0];
  if (labels.device != device.info().ordinal) return nearest;
  // A simplified wall may be far from its voxels, but then there are few triangles.
  for (uint32_t label = 1; labels.deviation && label < looks.shown.size(); ++label) {
    if (looks.shown[label] != 0) tried.push_back(label);
  }
  std::ranges::sort(tried);
  tried.erase(std::unique(tried.begin(), tried.end()), tried.end());
  if (tried.size() < 2) return tried.empty() ? 0 : tried[0];

  const double height = sight.clip ? dot(sight.from - sight.clip->point, sight.clip->normal) : 0;
  const Double3 from = height > 0 ? sight.from - way * (height / dot(way, sight.clip->normal)) : sight.from;
  const ShellHit hit = first_hit(device, labels.shells, tried, geometry, from, way);
  // At an edge of a surface, the ray may pass beside it.
  if (hit.label == 0) return nearest;
  // Where segments overlap, the voxels say which is on top.
  if (hit.leaves && height > 0 && sight.has_solid_cut) return map.planes().size() > 1 ? nearest : hit.label;
  return hit.leaves && looks.shown[hit.neighbour] != 0 ? std::max(hit.label, hit.neighbour) : hit.label;
}

}  // namespace inkvis

#include "session/label_picking.hpp"

#include <algorithm>
#include <cmath>

namespace inkvis {
namespace {

/// Of the nearest voxel that has one, within so many voxels along each axis. Later planes lie on top.
uint32_t nearest_label(Device& device, const Volume& map, Box box, const LabelLooks& looks, Double3 index, int reach) {
  Int3 middle;
  for (int axis = 0; axis < 3; ++axis) {
    if (!(index[axis] > box.low[axis] - reach - 0.5 && index[axis] < box.high[axis] + reach + 0.5)) return 0;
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
  uint32_t found = 0;
  size_t best = voxels.size();
  for (const VolumeView& plane : map.planes()) {
    const std::vector<uint32_t> labels = labels_at(device, plane, voxels);
    for (size_t i = 0; i < labels.size() && i <= best; ++i) {
      if (looks.shown[labels[i]] != 0) found = labels[best = i];
    }
  }
  return found;
}

}  // namespace

uint32_t label_in_voxel(Device& device, const Volume& map, Box box, const LabelLooks& looks, Double3 point) {
  return nearest_label(device, map, box, looks, map.info.geometry.to_index(point), 0);
}

uint32_t label_behind(Device& device, const Volume& map, Box box, const LabelLooks& looks, Double3 point, Double3 way) {
  const Geometry& geometry = map.info.geometry;
  const Double3 inward = normalized(geometry.axes.inverse() * way);
  return nearest_label(device, map, box, looks, geometry.to_index(point) + inward * 0.25, 1);
}

}  // namespace inkvis

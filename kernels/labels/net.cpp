#include "inkvis/labels/net.hpp"

#include <algorithm>
#include <memory>

namespace inkvis::labelling {
namespace {

/// The sum of the ways to the middles of the cells that a node follows, in voxels.
Float3 pull_of(uint32_t follows) {
  const auto along = [&](int axis) {
    return static_cast<int>(follows >> (2 * axis + 1) & 1) - static_cast<int>(follows >> 2 * axis & 1);
  };
  return Int3{along(0), along(1), along(2)}.as<float>();
}

void tabulate_pressures(NetTables& tables, uint32_t pins) {
  for (uint32_t corners = 0; corners < 256; ++corners) {
    const Float3 normal = voxel_normal(corners, pins);
    const Float3 bearing = normal / std::max({std::abs(normal.x), std::abs(normal.y), std::abs(normal.z), 1.0F});
    const uint32_t follows = tables.patterns[tables.patterns_of_two[corners]].follows;
    const float pressure =
        -dot(pull_of(follows), bearing) * tables.shares[follows] / std::max(dot(bearing, bearing), 1.0F);
    tables.normals[pins][corners] = {{normal.x, normal.y, normal.z, 0}};
    tables.bearings[pins][corners] = {{bearing.x, bearing.y, bearing.z, 0}};
    tables.first_pressures[pins][corners] = static_cast<uint16_t>(std::lround((pressure + 1) * Site::kVoxel));
  }
  const auto limit = [&](int axis) { return (pins >> axis & 1) != 0 ? 0 : Site::kMostOffset; };
  tables.limits[pins][0] = {{limit(0), limit(1), limit(2), Site::kVoxel}};
  tables.limits[pins][1] = {{limit(0), limit(1), limit(2), 0}};
}

}  // namespace

const NetTables& net_tables() {
  static const std::unique_ptr<NetTables> tables = [] {
    auto made = std::make_unique<NetTables>();
    for (uint32_t pattern = 0; pattern < kOpened; ++pattern) {
      made->patterns[pattern] = cell_pattern(pattern);
      made->parts[pattern] = cell_parts(pattern);
      if (made->patterns[pattern].pinch != 0) made->patterns[pattern | kOpened] = cell_pattern(pattern | kOpened);
    }
    for (uint32_t corners = 0; corners < 256; ++corners)
      made->patterns_of_two[corners] = crossed_edges([&](int corner) { return corners >> corner & 1; });
    for (uint32_t follows = 1; follows < std::size(made->pulls); ++follows) {
      made->shares[follows] = 1 / static_cast<float>(count_ones(follows));
      const Float3 pull = (pull_of(follows) * made->shares[follows] - Float3{1, 1, 1}) * Site::kVoxel;
      made->pulls[follows] = {{pull.x, pull.y, pull.z, -Site::kVoxel}};
    }
    for (uint32_t pins = 0; pins < 8; ++pins) tabulate_pressures(*made, pins);
    return made;
  }();
  return *tables;
}

}  // namespace inkvis::labelling

// Label maps, and their shells on the host, for the tests.
#pragma once

#include "inkvis/labels/shells.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {

/// Each voxel has one of the labels up to `highest`, or the background, at random.
inline TestVolume speckle_map(Device& device, Extent extent, uint32_t highest, uint32_t seed,
                              SampleType type = SampleType::uint8) {
  std::mt19937 random(seed);
  return {device, extent, type, [&](Int3) { return random() % (highest + 1); }};
}

/// Each voxel has the label of the nearest of `highest` random points.
inline TestVolume grain_map(Device& device, Extent extent, uint32_t highest, uint32_t seed) {
  std::mt19937 random(seed);
  const auto along = [&](int axis) { return static_cast<double>(random() % (16 * extent[axis])) / 16; };
  std::vector<Double3> points(highest);
  for (Double3& point : points) point = {along(0), along(1), along(2)};
  return {device, extent, SampleType::uint16, [&](Int3 at) {
            const auto distance = [&](Double3 point) { return length(point - at.as<double>()); };
            return 1 + (std::ranges::min_element(points, {}, distance) - points.begin());
          }};
}

inline WallRequest request_for(const TestVolume& map, int smoothing = kLabelSmoothing) {
  return {static_cast<uint32_t>(std::ranges::max(map.values)), Box::whole(map.view.extent), smoothing, {}};
}

inline Walls walls_of(Device& device, const TestVolume& map, const WallRequest& request) {
  Walls walls(device.memory());
  Progress progress;
  WallExtractor(device).extract(map.view, request, walls, progress);
  return walls;
}

inline std::vector<std::byte> bytes_of(Device& device, const Walls& walls) {
  const WallSpan span = walls.span();
  std::vector<std::byte> all;
  const auto add = [&](const auto* items, uint64_t count) {
    const std::vector<std::byte> bytes =
        device.download(reinterpret_cast<const std::byte*>(items), count * sizeof *items);
    all.insert(all.end(), bytes.begin(), bytes.end());
  };
  add(span.mesh.vertices, walls.size.vertices);
  add(span.mesh.indices, 3 * walls.size.triangles);
  add(span.sides, walls.size.triangles);
  return all;
}

/// By label.
inline std::vector<TestMesh> meshes_of(Device& device, const Shells& shells) {
  std::vector<TestMesh> meshes(shells.starts.size() - 1);
  for (uint32_t label = 1; label < meshes.size(); ++label) {
    const MeshSize start = shells.starts[label], size = shells.size_of(label);
    if (size.triangles == 0) continue;
    meshes[label] = {device.download(shells.mesh().vertices + start.vertices, size.vertices),
                     device.download(shells.mesh().indices + 3 * start.triangles, 3 * size.triangles),
                     {}};
    for (uint32_t& index : meshes[label].indices) index -= static_cast<uint32_t>(start.vertices);
  }
  return meshes;
}

/// Whether the mesh is closed, and the triangles round each vertex are one fan.
inline bool is_manifold(const TestMesh& mesh) {
  if (!mesh.is_closed()) return false;
  std::vector<std::map<uint32_t, uint32_t>> next(mesh.vertices.size());
  for (size_t i = 0; i < mesh.indices.size(); ++i) {
    const auto corner = [&](size_t step) { return mesh.indices[i - i % 3 + (i + step) % 3]; };
    next.at(corner(0))[corner(1)] = corner(2);
  }
  return std::ranges::all_of(next, [](const auto& fan) {
    if (fan.size() < 3) return false;
    size_t steps = 1;
    for (uint32_t at = fan.begin()->second; at != fan.begin()->first; at = fan.at(at)) ++steps;
    return steps == fan.size();
  });
}

}  // namespace inkvis::test

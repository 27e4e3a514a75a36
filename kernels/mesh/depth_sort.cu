#include "inkvis/mesh/depth_sort.hpp"

#include "inkvis/analysis/placement.hpp"
#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

/// Also copies the triangles of all meshes into one array, with indices into the shared vertices.
struct KeyTriangle {
  MeshSpan mesh;
  uint32_t base_vertex;
  uint32_t base_triangle;
  Placement placement;
  /// Depth per unit of each axis's coordinate.
  Double3 depth;
  uint32_t* keys;
  uint32_t* numbers;
  uint32_t* triangles;

  INKVIS_HD void operator()(uint64_t triangle) const {
    const uint64_t number = base_triangle + triangle;
    Float3 centre;
    INKVIS_UNROLL
    for (int corner = 0; corner < 3; ++corner) {
      const uint32_t index = mesh.indices[3 * triangle + corner];
      centre = centre + mesh.vertices[index].position * (1.0F / 3);
      triangles[3 * number + corner] = base_vertex + index;
    }
    const Double3 at{placement.coordinate(0, centre.x), placement.coordinate(1, centre.y),
                     placement.coordinate(2, centre.z)};
    // Maps floats to unsigned keys that rise as they fall.
    const auto bits = reinterpret_bits<uint32_t>(static_cast<float>(dot(at, depth)));
    keys[number] = bits >> 31 != 0 ? bits : ~bits & 0x7fffffff;
    numbers[number] = static_cast<uint32_t>(number);
  }
};

struct GatherCorner {
  const uint32_t* order;
  const uint32_t* triangles;
  uint32_t* sorted;

  INKVIS_HD void operator()(uint64_t corner) const {
    sorted[corner] = triangles[3ULL * order[corner / 3] + corner % 3];
  }
};

}  // namespace

void DepthSorter::sort(std::span<const MeshSpan> meshes, const Vertex* first_vertex, const Geometry& geometry,
                       Double3 forward, uint32_t* sorted) {
  uint64_t size = 0;
  for (const MeshSpan& mesh : meshes) size += mesh.size.triangles;
  if (size == 0) return;
  uint32_t* keys = arrays_.reserve_for<uint32_t>(kWordsPerTriangle * size);
  uint32_t* numbers = keys + 2 * size;
  uint32_t* triangles = keys + 4 * size;
  const ResidentPlacement placement(device_, geometry);
  uint32_t base = 0;
  for (const MeshSpan& mesh : meshes) {
    for_each(device_, "depth keys", mesh.size.triangles,
             KeyTriangle{mesh, static_cast<uint32_t>(mesh.vertices - first_vertex), base, placement.view(),
                         geometry.axes.transposed() * forward, keys, numbers, triangles});
    base += mesh.size.triangles;
  }
  const uint32_t* order = device_.sort_pairs(keys, numbers, size);
  for_each(device_, "sorted indices", 3 * size, GatherCorner{order, triangles, sorted});
  device_.wait();
}

}  // namespace inkvis

#include "mesh/world_mesh.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <bit>

namespace inkvis {

static_assert(std::endian::native == std::endian::little);

WorldMesh::WorldMesh(const MeshSpan& mesh, const Geometry& geometry, std::span<const Rgb> colours,
                     std::span<const MeshPart> parts, const MeshSpool* spool, const MeshShare* share)
    : mesh_(mesh),
      geometry_(geometry),
      colours_(colours),
      parts_(parts),
      spool_(spool),
      share_(share),
      even_(geometry.is_even()),
      mirrored_(geometry.mirrors()) {
  // Scaled to about unit size, since only directions matter and float32 must hold it.
  Matrix3<double> axes = geometry.axes;
  for (Double3& column : axes.column) column = column / length(geometry.axes.column[0]);
  to_world_normal_ = axes.inverse_transposed().as<float>();
  if (share != nullptr) {
    bounds_ = share->bounds;
    return;
  }
  const auto join = [](const Bounds& a, const Bounds& b) {
    return Bounds{lesser(a.low, b.low), greater(a.high, b.high)};
  };
  const uint64_t step = spool != nullptr ? MeshSpool::kResidentBytes / sizeof(Vertex) : mesh.size.vertices;
  for (uint64_t first = 0; first < mesh.size.vertices; first += step) {
    bounds_ = tbb::parallel_reduce(
        tbb::blocked_range<uint64_t>(first, std::min(first + step, mesh.size.vertices)), bounds_,
        [&](const auto& range, Bounds bounds) {
          for (uint64_t i = range.begin(); i < range.end(); ++i) bounds = join(bounds, {position(i), position(i)});
          return bounds;
        },
        join);
    if (spool != nullptr) spool->let_go();
  }
}

WorldMesh WorldMesh::only(const MeshPart& part) const {
  WorldMesh own({mesh_.vertices + part.start.vertices, mesh_.indices + 3 * part.start.triangles, part.size}, geometry_,
                colours_.empty() ? colours_ : colours_.subspan(part.start.vertices, part.size.vertices));
  own.first_index_ = static_cast<uint32_t>(part.start.vertices);
  return own;
}

uint32_t WorldMesh::part_of(uint64_t triangle) const {
  const auto after =
      std::ranges::partition_point(parts_, [&](const MeshPart& part) { return part.start.triangles <= triangle; });
  return static_cast<uint32_t>(after - parts_.begin() - 1);
}

Float3 WorldMesh::normal(uint64_t vertex) const {
  Float3 direction = unpack_normal(mesh_.vertices[vertex].normal);
  if (!even_) {
    const Float3 at = mesh_.vertices[vertex].position;
    const Double3 stretch{geometry_.stretch(0, at.x), geometry_.stretch(1, at.y), geometry_.stretch(2, at.z)};
    direction =
        normalized(Double3{direction.x / stretch.x, direction.y / stretch.y, direction.z / stretch.z}).as<float>();
  }
  return normalized(to_world_normal_ * direction);
}

bool WorldMesh::needs_doubles(Double3 origin) const {
  if (size().vertices == 0) return false;
  double voxel = INFINITY;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& table = geometry_.tables[axis];
    double step = table.size() < 2 ? 1 : INFINITY;
    for (size_t i = 1; i < table.size(); ++i) step = std::min(step, table[i] - table[i - 1]);
    voxel = std::min(voxel, step * length(geometry_.axes.column[axis]));
  }
  const Double3 far = greater(origin - bounds_.low, bounds_.high - origin);
  const auto largest = static_cast<float>(std::max({far.x, far.y, far.z}));
  // Vertices are at least 1/1024 of a voxel apart along the grid, and so over half that along some world axis.
  return !(std::nextafter(largest, INFINITY) - largest < voxel / 2048);
}

std::string WorldMesh::space_tag() const {
  return geometry_.space == Space::none ? "" : "SPACE=" + std::string(name_of(geometry_.space));
}

}  // namespace inkvis

#include "mesh/world_mesh.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <bit>
#include <memory>

namespace inkvis {

static_assert(std::endian::native == std::endian::little);

WorldMesh::WorldMesh(const MeshSpan& mesh, const Geometry& geometry, std::span<const Rgb> colours,
                     std::span<const MeshPart> parts)
    : mesh_(mesh),
      geometry_(geometry),
      colours_(colours),
      parts_(parts),
      even_(geometry.is_even()),
      mirrored_(geometry.mirrors()) {
  // Scaled to about unit size, since only directions matter and float32 must hold it.
  Matrix3<double> axes = geometry.axes;
  for (Double3& column : axes.column) column = column / length(geometry.axes.column[0]);
  to_world_normal_ = axes.inverse_transposed().as<float>();
  const auto join = [](const Bounds& a, const Bounds& b) {
    return Bounds{lesser(a.low, b.low), greater(a.high, b.high)};
  };
  bounds_ = tbb::parallel_reduce(
      tbb::blocked_range<uint64_t>(0, mesh.size.vertices), Bounds{},
      [&](const auto& range, Bounds bounds) {
        for (uint64_t i = range.begin(); i < range.end(); ++i) bounds = join(bounds, {position(i), position(i)});
        return bounds;
      },
      join);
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

void Encoder::chunks(uint64_t count, size_t max_bytes_each,
                     const std::function<char*(uint64_t, uint64_t, char*)>& encode) {
  constexpr size_t kInFlight = 8;
  constexpr size_t kChunkBytes = 1 << 20;
  const uint64_t per_chunk = kChunkBytes / max_bytes_each;
  if (count <= per_chunk) {
    progress.report(0);
    const auto block = std::make_unique_for_overwrite<char[]>(count * max_bytes_each);
    return file.write(std::string_view(block.get(), encode(0, count, block.get())));
  }
  std::vector<char> blocks(kInFlight * kChunkBytes);
  uint64_t next = 0;
  const auto number = [&](tbb::flow_control& flow) {
    if (next * per_chunk >= count) flow.stop();
    progress.report(static_cast<double>(next * per_chunk) / static_cast<double>(count + per_chunk));
    return next++;
  };
  const auto fill = [&](uint64_t chunk) {
    char* block = &blocks[chunk % kInFlight * kChunkBytes];
    return std::string_view(block, encode(chunk * per_chunk, std::min(count, (chunk + 1) * per_chunk), block));
  };
  tbb::parallel_pipeline(
      kInFlight, tbb::make_filter<void, uint64_t>(tbb::filter_mode::serial_in_order, number) &
                     tbb::make_filter<uint64_t, std::string_view>(tbb::filter_mode::parallel, fill) &
                     tbb::make_filter<std::string_view, void>(tbb::filter_mode::serial_in_order,
                                                              [&](std::string_view bytes) { file.write(bytes); }));
}

}  // namespace inkvis

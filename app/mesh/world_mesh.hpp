// A mesh as writers see it: in world space, facing outward.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "inkvis/core/geometry.hpp"
#include "inkvis/core/mesh.hpp"
#include "inkvis/core/progress.hpp"
#include "mesh/spool.hpp"

namespace inkvis {

using Rgb = std::array<uint8_t, 3>;

struct Bounds {
  Double3 low{INFINITY, INFINITY, INFINITY};
  Double3 high{-INFINITY, -INFINITY, -INFINITY};
};

/// A named run of a mesh's vertices and triangles.
struct MeshPart {
  /// Printable.
  std::string name;
  __int128_t label;
  MeshSize start, size;
};

/// What one process holds of a mesh that several hold between them.
struct MeshShare {
  /// Vertices and triangles that follow each other both here and in the whole mesh. Any vertices after them, up to the
  /// next run, are copies of those that follow in the whole mesh.
  struct Run {
    MeshSize first, size;
    /// Where it starts in the whole mesh.
    MeshSize place;
    /// The vertex that its triangles' indices count from.
    uint64_t base = 0;
  };

  /// Every process has as many.
  std::vector<Run> runs;
  MeshSize whole;
  Bounds bounds;

  const Run& run_of(uint64_t MeshSize::* kind, uint64_t item) const {
    return *(std::ranges::partition_point(runs, [&](const Run& run) { return run.first.*kind <= item; }) - 1);
  }
  /// The number that a vertex or a triangle has in the whole mesh.
  uint64_t place_of(uint64_t MeshSize::* kind, uint64_t item) const {
    const Run& run = run_of(kind, item);
    return item - run.first.*kind + run.place.*kind;
  }
  uint32_t whole_vertex(uint32_t vertex) const { return static_cast<uint32_t>(place_of(&MeshSize::vertices, vertex)); }
};

/// Owns nothing.
class WorldMesh {
 public:
  /// `mesh` is in host memory. `colours` is empty, or has one for each vertex. `parts` is empty, or covers it.
  /// `spool` is what it is mapped from, if anything. With a `share`, its size and bounds are those of the whole mesh,
  /// while its vertices and triangles keep their own numbers.
  WorldMesh(const MeshSpan& mesh, const Geometry& geometry, std::span<const Rgb> colours = {},
            std::span<const MeshPart> parts = {}, const MeshSpool* spool = nullptr, const MeshShare* share = nullptr);
  /// One of its parts by itself.
  WorldMesh only(const MeshPart& part) const;

  std::span<const MeshPart> parts() const { return parts_; }
  /// The place among them of the one that has the triangle.
  uint32_t part_of(uint64_t triangle) const;

  const MeshShare* share() const { return share_; }
  const MeshSpool* spool() const { return spool_; }
  MeshSize size() const { return share_ != nullptr ? share_->whole : mesh_.size; }
  const Geometry& geometry() const { return geometry_; }
  const Bounds& bounds() const { return bounds_; }
  std::span<const Rgb> colours() const { return colours_; }

  Double3 position(uint64_t vertex) const {
    const Double3 index = mesh_.vertices[vertex].position.as<double>();
    return even_ ? geometry_.origin + geometry_.axes * index : geometry_.to_world(index);
  }

  /// Of unit length.
  Float3 normal(uint64_t vertex) const;

  std::array<uint32_t, 3> triangle(uint64_t number) const {
    const uint32_t* corners = mesh_.indices + 3 * number;
    const uint32_t shift = share_ != nullptr ? share_->run_of(&MeshSize::triangles, number).base : -first_index_;
    return {corners[0] + shift, corners[mirrored_ ? 2 : 1] + shift, corners[mirrored_ ? 1 : 2] + shift};
  }

  /// Its corners, and its own number, as they are in the file.
  std::array<uint32_t, 3> written_triangle(uint64_t number) const {
    std::array<uint32_t, 3> corners = triangle(number);
    for (uint32_t& corner : corners) corner = share_ != nullptr ? share_->whole_vertex(corner) : corner;
    return corners;
  }
  uint64_t place_of_triangle(uint64_t number) const {
    return share_ != nullptr ? share_->place_of(&MeshSize::triangles, number) : number;
  }

  /// Whether float32 positions, taken from `origin`, could make different vertices coincide.
  bool needs_doubles(Double3 origin = {}) const;

  /// Such as "SPACE=LPS"; or nothing.
  std::string space_tag() const;

 private:
  MeshSpan mesh_;
  const Geometry& geometry_;
  std::span<const Rgb> colours_;
  std::span<const MeshPart> parts_;
  const MeshSpool* spool_;
  const MeshShare* share_;
  /// What the indices have for the first vertex.
  uint32_t first_index_ = 0;
  bool even_;
  bool mirrored_;
  Matrix3<float> to_world_normal_;
  Bounds bounds_;
};

/// Appends the values' bytes. Every platform that inkvis builds on is little-endian, as the formats are.
template <class... T>
char* put(char* out, const T&... values) {
  ((memcpy(out, &values, sizeof values), out += sizeof values), ...);
  return out;
}

}  // namespace inkvis

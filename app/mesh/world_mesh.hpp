// A mesh as writers see it: in world space, facing outward.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "base/output_file.hpp"
#include "inkvis/core/geometry.hpp"
#include "inkvis/core/mesh.hpp"
#include "inkvis/core/progress.hpp"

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

/// Owns nothing.
class WorldMesh {
 public:
  /// `mesh` is in host memory. `colours` is empty, or has one for each vertex. `parts` is empty, or covers it.
  WorldMesh(const MeshSpan& mesh, const Geometry& geometry, std::span<const Rgb> colours = {},
            std::span<const MeshPart> parts = {});
  /// One of its parts by itself.
  WorldMesh only(const MeshPart& part) const;

  std::span<const MeshPart> parts() const { return parts_; }
  /// The place among them of the one that has the triangle.
  uint32_t part_of(uint64_t triangle) const;

  MeshSize size() const { return mesh_.size; }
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
    return {corners[0] - first_index_, corners[mirrored_ ? 2 : 1] - first_index_,
            corners[mirrored_ ? 1 : 2] - first_index_};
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
  /// What the indices have for the first vertex.
  uint32_t first_index_ = 0;
  bool even_;
  bool mirrored_;
  Matrix3<float> to_world_normal_;
  Bounds bounds_;
};

/// Encodes items on all cores while the file is written in order.
class Encoder {
 public:
  /// `encode(item, out)` writes an item's bytes, and returns where they end.
  template <class Encode>
  void items(uint64_t count, size_t max_bytes_each, Encode encode) {
    chunks(count, max_bytes_each, [&](uint64_t item, uint64_t end, char* out) {
      for (; item < end; ++item) out = encode(item, out);
      return out;
    });
  }

  OutputFile& file;
  Progress& progress;
  /// Warnings for the user.
  std::vector<std::string> notes;

  void chunks(uint64_t count, size_t max_bytes_each, const std::function<char*(uint64_t, uint64_t, char*)>& encode);
};

/// Appends the values' bytes. Every platform that inkvis builds on is little-endian, as the formats are.
template <class... T>
char* put(char* out, const T&... values) {
  ((memcpy(out, &values, sizeof values), out += sizeof values), ...);
  return out;
}

}  // namespace inkvis

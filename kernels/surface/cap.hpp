// Closes the surface on the faces of the box. Shared by both back ends.
//
// Each inside sample on the box's shell gets one vertex, and each square of the shell the triangles of its inside
// part. Both come after the surface's own, layer by layer along z.
#pragma once

#include "inkvis/core/mesh.hpp"
#include "inkvis/surface/bit_plane.hpp"

namespace inkvis::surface {

class Shell {
 public:
  /// `vertex` has room for one entry per sample of the shell.
  Shell(const BitPlane& plane, Int3 offset, uint32_t* vertex)
      : plane_(plane), size_(plane.box.extent()), offset_(offset), vertex_(vertex) {}

  INKVIS_HD static uint64_t samples(Extent size) { return 2 * lid(size) + ring(size) * (size.z - 2); }
  INKVIS_HD uint64_t samples() const { return samples(size_); }
  INKVIS_HD uint64_t squares() const { return 2 * lid_squares() + ring(size_) * (size_.z - 1); }

  INKVIS_HD uint32_t count_vertices(uint64_t sample) const {
    return plane_.inside(plane_.box.low + sample_at(sample)) ? 1 : 0;
  }

  /// For a sample that has a vertex.
  INKVIS_HD void write_vertex(uint64_t sample, uint64_t index, const MeshSpan& mesh) const {
    vertex_[sample] = static_cast<uint32_t>(index);
    if (index >= mesh.size.vertices) return;
    const Int3 at = sample_at(sample);
    const Float3 out{side(at.x, size_.x), side(at.y, size_.y), side(at.z, size_.z)};
    mesh.vertices[index] = {(at + plane_.box.low + offset_).as<float>(), pack_normal(out / dot(out, out))};
  }

  INKVIS_HD uint32_t count_triangles(uint64_t square) const {
    const uint32_t inside = corners_inside(square_at(square));
    return inside == 15 || inside == 5 || inside == 10 ? 2 : count_bits(inside);
  }

  /// Once every vertex of the shell has been written, and for a square that has triangles.
  INKVIS_HD void write_triangles(uint64_t square_number, uint64_t first, const MeshSpan& mesh) const {
    if (first + count_triangles(square_number) > mesh.size.triangles) return;
    const Square square = square_at(square_number);
    const uint32_t inside = corners_inside(square);
    const auto is_inside = [&](int i) { return (inside >> (i % 4) & 1) != 0; };
    const auto at_corner = [&](int i) { return vertex_[number_of(square.corner(i))]; };
    const auto on_side = [&](int i) {
      const Int3 a = square.corner(i);
      const Int3 b = square.corner(i + 1);
      return vertex_on_edge(plane_, plane_.box.low + lesser(a, b), a.x != b.x ? 0 : a.y != b.y ? 1 : 2);
    };
    uint32_t* out = mesh.indices + 3 * first;
    const auto triangle = [&](uint32_t a, uint32_t b, uint32_t c) {
      *out++ = a;
      *out++ = b;
      *out++ = c;
    };
    if (inside == 15) {
      triangle(at_corner(0), at_corner(1), at_corner(2));
      triangle(at_corner(0), at_corner(2), at_corner(3));
      return;
    }
    // Each run of inside corners is a polygon of its own, fanned from the crossing where the run starts.
    for (int i = 0; i < 4; ++i) {
      if (is_inside(i) || !is_inside(i + 1)) continue;
      for (int j = i + 1; is_inside(j); ++j) {
        triangle(on_side(i), at_corner(j), is_inside(j + 1) ? at_corner(j + 1) : on_side(j));
      }
    }
  }

 private:
  /// Corners run counter-clockwise, seen from outside the box.
  struct Square {
    Int3 start, u, v;

    INKVIS_HD Int3 corner(int i) const { return start + u * ((i + 1) >> 1 & 1) + v * (i >> 1 & 1); }
  };

  INKVIS_HD static uint64_t lid(Extent size) { return static_cast<uint64_t>(size.x) * size.y; }
  INKVIS_HD static uint64_t ring(Extent size) { return 2 * (size.x + size.y - 2ULL); }
  INKVIS_HD static float side(int index, int size) { return index == 0 ? -1.0F : index == size - 1 ? 1.0F : 0.0F; }
  INKVIS_HD uint64_t lid_squares() const { return lid(size_ - Int3{1, 1, 0}); }

  /// Goes counter-clockwise round layer `z`, from its first sample.
  INKVIS_HD Int3 on_ring(uint64_t step, int z) const {
    const int x = size_.x - 1;
    const int y = size_.y - 1;
    const auto i = static_cast<int>(step);
    if (i < x) return {i, 0, z};
    if (i < x + y) return {x, i - x, z};
    if (i < 2 * x + y) return {2 * x + y - i, y, z};
    return {0, 2 * (x + y) - i, z};
  }

  INKVIS_HD Int3 sample_at(uint64_t number) const {
    const uint64_t top = samples() - lid(size_);
    if (number >= lid(size_) && number < top) {
      number -= lid(size_);
      return on_ring(number % ring(size_), static_cast<int>(number / ring(size_)) + 1);
    }
    const uint64_t in_lid = number >= top ? number - top : number;
    return {static_cast<int>(in_lid % size_.x), static_cast<int>(in_lid / size_.x), number >= top ? size_.z - 1 : 0};
  }

  INKVIS_HD uint64_t number_of(Int3 at) const {
    const uint64_t layer = at.z == 0 ? 0 : lid(size_) + ring(size_) * (at.z - 1);
    if (at.z == 0 || at.z == size_.z - 1) return layer + static_cast<uint64_t>(at.y) * size_.x + at.x;
    const bool outbound = at.y == 0 || at.x == size_.x - 1;
    return layer + (outbound ? at.x + at.y : ring(size_) - at.x - at.y);
  }

  INKVIS_HD Square square_at(uint64_t number) const {
    const uint64_t top = squares() - lid_squares();
    if (number >= lid_squares() && number < top) {
      number -= lid_squares();
      const auto z = static_cast<int>(number / ring(size_));
      const Int3 start = on_ring(number % ring(size_), z);
      return {start, on_ring(number % ring(size_) + 1, z) - start, {0, 0, 1}};
    }
    const uint64_t in_lid = number >= top ? number - top : number;
    const auto x = static_cast<int>(in_lid % (size_.x - 1));
    const auto y = static_cast<int>(in_lid / (size_.x - 1));
    if (number >= top) return {{x, y, size_.z - 1}, {1, 0, 0}, {0, 1, 0}};
    return {{x, y, 0}, {0, 1, 0}, {1, 0, 0}};
  }

  INKVIS_HD uint32_t corners_inside(const Square& square) const {
    uint32_t inside = 0;
    for (int i = 0; i < 4; ++i) inside |= static_cast<uint32_t>(plane_.inside(plane_.box.low + square.corner(i))) << i;
    return inside;
  }

  BitPlane plane_;
  Extent size_;
  Int3 offset_;
  uint32_t* vertex_;
};

}  // namespace inkvis::surface

// The nearest triangle of a mesh to a point, by a tree of boxes over its triangles in Morton order.
#pragma once

#include "inkvis/core/mesh.hpp"
#include "inkvis/mesh/mesh_space.hpp"
#include "inkvis/mesh/triangle.hpp"

namespace inkvis {

/// Positions and distances are those of MeshSpace::sheared.
struct TriangleTreeView {
  static constexpr uint32_t kLeafTriangles = 8;
  static constexpr int kMostLevels = 29;
  static constexpr uint32_t kNone = ~0U;

  struct Node {
    Float3 low, high;
    uint32_t least_rank;

    INKVIS_HD float square_to(Float3 point) const {
      const Float3 outside = greater(greater(low - point, point - high), Float3{});
      return dot(outside, outside);
    }
  };

  /// A search takes only triangles that are nearer than `square`, and whose rank is below `rank_limit`. It ends at the
  /// first that is as near as `enough`, which is a square too.
  struct Search {
    float square = INFINITY;
    float enough = 0;
    uint32_t rank_limit = kNone;
  };

  MeshSpan mesh;
  MeshSpace space;
  /// For each vertex, the same at all corners of a triangle. Null gives every triangle rank 0.
  const uint32_t* ranks;
  const uint32_t* order;
  Node* nodes;
  /// Level 0 has the leaves, and node n of each further level holds nodes 2n and 2n + 1 of the one below.
  int levels;
  uint32_t level_starts[kMostLevels + 1];

  INKVIS_HD uint32_t level_size(int level) const { return level_starts[level + 1] - level_starts[level]; }
  INKVIS_HD Float3 at(uint64_t vertex) const { return space.sheared(space.place(mesh.vertices[vertex].position)); }
  INKVIS_HD uint32_t rank_of(uint64_t triangle) const {
    return ranks != nullptr ? ranks[mesh.indices[3 * triangle]] : 0;
  }

  INKVIS_HD Triangle triangle(uint64_t number) const {
    const uint32_t* corner = mesh.indices + 3 * number;
    return {at(corner[0]), at(corner[1]), at(corner[2])};
  }

  /// Returns the square of the distance, or the search's own if it found nothing. `found` is the triangle's place in
  /// `order`. Unless it is kNone beforehand, the search spreads out from there, which is quicker if that is near.
  INKVIS_HD float nearest(Float3 point, Search search, uint32_t& found) const {
    // A narrow search opens few boxes, and most end there.
    const float widest = search.square;
    search.square = search.enough > 0 ? lesser(search.enough, widest) : widest;
    INKVIS_ROLLED
    for (;; search.square = widest) {
      const float square = nearest_within(point, search, found);
      if (square < search.square || search.square == widest) return square;
    }
  }

  INKVIS_HD bool is_within(Float3 point, float square, uint32_t& found) const {
    return nearest(point, {square, square}, found) < square;
  }

 private:
  INKVIS_HD float nearest_within(Float3 point, Search search, uint32_t& found) const {
    const auto reach = [&](int level, uint32_t node) {
      if (node >= level_size(level)) return INFINITY;
      const Node& box = nodes[level_starts[level] + node];
      return box.least_rank < search.rank_limit ? box.square_to(point) : INFINITY;
    };
    // The nearer child comes first. A bit for each level says that the other is still to come.
    const bool spreads = found != kNone;
    uint32_t node = spreads ? found / kLeafTriangles : 0, pending = spreads ? bits_below(levels - 1) : 0;
    for (int level = spreads ? 0 : levels - 1;;) {
      if (level > 0) {
        const float first = reach(level - 1, 2 * node), second = reach(level - 1, 2 * node + 1);
        if (lesser(first, second) < search.square) {
          node = 2 * node + (second < first ? 1 : 0);
          pending |= (greater(first, second) < search.square ? 1U : 0U) << --level;
          continue;
        }
      } else if (reach(0, node) < search.square) {
        const uint64_t start = uint64_t{node} * kLeafTriangles;
        INKVIS_ROLLED
        for (uint64_t i = start; i < lesser(start + kLeafTriangles, mesh.size.triangles); ++i) {
          const uint32_t number = order[i];
          const auto [a, b, c] = triangle(number);
          const Node bounds{lesser(lesser(a, b), c), greater(greater(a, b), c)};
          if (!(bounds.square_to(point) < search.square) || rank_of(number) >= search.rank_limit) continue;
          const float square = Triangle{a, b, c}.square_to(point);
          if (!(square < search.square)) continue;
          search.square = square;
          found = static_cast<uint32_t>(i);
          if (square <= search.enough) return square;
        }
      }
      do {
        if (pending == 0) return search.square;
        const auto up = static_cast<int>(lowest_bit(pending));
        pending &= pending - 1;
        node = (node >> (up - level)) ^ 1;
        level = up;
      } while (!(reach(level, node) < search.square));
    }
  }
};

class TriangleTree {
 public:
  /// The mesh has a triangle at least, lies within about `box`, and must outlive the tree, as must the others.
  TriangleTree(Device& device, const MeshSpan& mesh, const MeshSpace& space, Box box, const uint32_t* ranks = nullptr);

  const TriangleTreeView& view() const { return view_; }

 private:
  Buffer order_, nodes_;
  TriangleTreeView view_;
};

}  // namespace inkvis

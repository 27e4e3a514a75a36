// The kernels that hold a round's winners to a tolerance, both ways. Only .cu files may include this.
//
// Each vertex of the original has a witness: a triangle of the present mesh that is within the tolerance of it. A
// collapse that moves a witness must offer another. The new triangles, for their part, must lie within it of the
// original.
#pragma once

#include "inkvis/mesh/collapse_round.hpp"
#include "inkvis/mesh/deviation.hpp"

namespace inkvis::collapsing {

struct Witness {
  uint32_t corners[3];
};

struct Tolerance : Round {
  TriangleTreeView original;
  Witness* witnesses;
  float square;

  INKVIS_HD Triangle new_triangle(uint32_t winner, uint32_t from, uint32_t to) const {
    const MeshSpace& space = original.space;
    return {space.sheared(targets[winner]), space.sheared(mesh.points[from].at), space.sheared(mesh.points[to].at)};
  }
};

struct FirstWitness : Tolerance {
  INKVIS_HD void operator()(uint64_t item) const {
    const auto vertex = static_cast<uint32_t>(item);
    Witness witness{{vertex, vertex, vertex}};
    mesh.rings[vertex].for_each_triangle([](uint32_t other) { return other; },
                                         [&](uint32_t, uint32_t from, uint32_t to) { witness = {{vertex, from, to}}; });
    witnesses[vertex] = witness;
  }
};

/// For each vertex of the original. Before the winners are final, it clears the claim of one that has no witness to
/// offer. Afterwards, it takes the witness.
struct FindWitness : Tolerance {
  bool is_final;

  INKVIS_HD void operator()(uint64_t vertex) const {
    uint32_t winner = kNoPartner;
    for (const uint32_t corner : witnesses[vertex].corners) {
      if (partners[corner] != kNoPartner) winner = heir_of(corner);
    }
    if (winner == kNoPartner || atomic_load(claims + winner) == 0) return;
    const Float3 point = original.at(vertex);
    const bool has_none = edge_of(winner).all_merged([&](uint32_t, uint32_t from, uint32_t to) {
      if ((from & Ring::kGap) != 0 || !(new_triangle(winner, from, to).square_to(point) <= square)) return true;
      if (is_final) witnesses[vertex] = {{winner, from, to}};
      return false;
    });
    if (has_none) atomic_store(claims + winner, 0);
  }
};

/// Clears the claim of each winner that strays from the original. Late rounds have few winners with large triangles, so
/// several threads may share one, each taking some of its edges and triangles.
struct FindStray : Tolerance {
  static constexpr int kBlocks = 4;

  uint32_t sharers;
  /// Each sharer is so many threads, which share the points on a triangle.
  int parts;

  /// Witnesses are vertices, and a ridge can sink between two of those. So a point on an edge that moves may be no
  /// further from the new triangles than its own distance from the original leaves room for.
  INKVIS_HD bool spares_ridges(uint32_t winner, uint32_t share, uint32_t& found) const {
    constexpr int kSpokeSteps = 4;
    const Edge edge = edge_of(winner);
    const auto spares = [&](uint32_t end, uint32_t other) {
      const Float3 from = mesh.points[end].at, way = mesh.points[other].at - from;
      INKVIS_ROLLED
      for (int step = 1; step < kSpokeSteps; ++step) {
        const Float3 point = original.space.sheared(from + way * (static_cast<float>(step) / kSpokeSteps));
        float least = INFINITY;
        edge.all_merged([&](uint32_t, uint32_t u, uint32_t v) {
          if ((u & Ring::kGap) == 0) least = lesser(least, new_triangle(winner, u, v).square_to(point));
          return least > square / 64;
        });
        if (least <= square / 64) continue;
        const float room = std::sqrt(square) - std::sqrt(least);
        if (!(room > 0 && original.is_within(point, room * room, found))) return false;
      }
      return true;
    };
    const Ring kept = mesh.rings[edge.kept], gone = mesh.rings[edge.gone];
    INKVIS_ROLLED
    for (uint32_t i = share; i < kept.size + gone.size; i += sharers) {
      const uint32_t other = i < kept.size ? kept[i] : gone[i - kept.size];
      if (other != edge.kept && !spares(i < kept.size ? edge.kept : edge.gone, other)) return false;
    }
    return true;
  }

  INKVIS_HD bool stays_near(uint32_t winner, uint32_t share, int part, uint32_t& found) const {
    if (!original.is_within(original.space.sheared(targets[winner]), square, found)) return false;
    // Each finds its own triangle first, so that the threads of a warp search at the same time.
    INKVIS_ROLLED
    for (uint32_t wanted = share;; wanted += sharers) {
      Triangle triangle;
      uint32_t seen = 0;
      const bool is_past_last = edge_of(winner).all_merged([&](uint32_t, uint32_t from, uint32_t to) {
        if ((from & Ring::kGap) != 0 || seen++ != wanted) return true;
        triangle = new_triangle(winner, from, to);
        return false;
      });
      if (is_past_last) return true;
      if (!(farthest_square(original, triangle, square, square, {.part = part, .parts = parts}, found) < square))
        return false;
    }
  }

  INKVIS_HD void operator()(uint64_t item) const {
    const uint32_t winner = list[item / parts / sharers], share = item / parts % sharers;
    const auto part = static_cast<int>(item % parts);
    if (atomic_load(claims + winner) == 0) return;
    uint32_t found = TriangleTreeView::kNone;
    if ((part == 0 && !spares_ridges(winner, share, found)) || !stays_near(winner, share, part, found))
      atomic_store(claims + winner, 0);
  }
};

/// For each winner: undoes it if its claim was cleared.
struct KeepToTolerance : Round {
  INKVIS_HD void operator()(uint64_t item) const {
    if (claims[list[item]] != 0) return;
    part(list[item]);
    refuse(list[item]);
  }
};

}  // namespace inkvis::collapsing

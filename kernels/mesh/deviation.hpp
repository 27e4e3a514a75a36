// How far two meshes lie from each other.
#pragma once

#include "inkvis/core/progress.hpp"
#include "inkvis/mesh/triangle_tree.hpp"

namespace inkvis {

/// How closely a triangle is searched for its farthest point.
struct Scrutiny {
  /// Ends the search if the middle and the middles of the sides are all less than half as far as matters.
  bool screens;
  /// After a lattice of points about half a voxel apart, it goes on so many times to closer ones round the farthest.
  int climbs;
  /// Without either of those, several threads may each take one part of the lattice.
  int part = 0, parts = 1;
};

/// The square of the greatest distance from a triangle to the tree's mesh, leaving out its corners. The search ends at
/// the first that reaches `most`. A result below `enough` says only that it is below. Both are squares too. `found` is
/// as for TriangleTreeView::nearest.
INKVIS_HD float farthest_square(const TriangleTreeView& tree, const Triangle& triangle, float enough, float most,
                                Scrutiny scrutiny, uint32_t& found) {
  constexpr float kLeastSteps = 3, kMostSteps = 16;
  constexpr int kScreenPoints = 4, kDirections = 6;
  const auto steps =
      static_cast<int>(quick_clamp(2 * std::sqrt(triangle.longest_square()) + 1, kLeastSteps, kMostSteps));
  const int lattice_points = (steps + 1) * (steps + 1);
  const float floor = scrutiny.climbs > 0 ? enough / 2 : enough * 0.999F;
  float farthest = floor;
  // x and y are the shares of the ways from the first corner to the other two. One loop makes one copy of the search.
  Float3 best, centre;
  INKVIS_ROLLED
  for (int n = scrutiny.screens ? -kScreenPoints : scrutiny.part; n < lattice_points + scrutiny.climbs * kDirections;
       n += scrutiny.parts) {
    if (farthest >= most || (farthest <= floor && n == lattice_points)) break;
    Float3 share;
    if (n < 0) {
      share = n == -1 ? Float3{1.0F / 3, 1.0F / 3} : Float3{n == -2 ? 0 : 0.5F, n == -3 ? 0 : 0.5F};
    } else if (n < lattice_points) {
      const int i = n % (steps + 1), j = n / (steps + 1);
      if (i + j > steps || i + j == 0 || i == steps || j == steps) continue;
      share = Int3{i, j}.as<float>() / static_cast<float>(steps);
    } else {
      const int direction = (n - lattice_points) % kDirections, climb = (n - lattice_points) / kDirections;
      const float step = (direction < 3 ? 0.5F : -0.5F) / static_cast<float>(steps << climb);
      if (direction == 0) centre = best;
      share = centre + Float3{direction % 3 == 0 ? 0 : step, direction % 3 == 1 ? 0 : -step};
      if (share.x < -1e-4F || share.y < -1e-4F || share.x + share.y > 1 + 1e-4F) continue;
    }
    const Float3 at = triangle.a + (triangle.b - triangle.a) * share.x + (triangle.c - triangle.a) * share.y;
    const float near = n < 0 ? enough / 4 : farthest;
    const float square = tree.nearest(at, {n < 0 ? near : most, near}, found);
    if (n < 0) {
      if (square < near && n == -1) break;
      if (!(square < near)) n = -1;  // On to the lattice.
    } else if (square > farthest) {
      farthest = square;
      best = share;
    }
  }
  return farthest;
}

/// The greatest distance, in world units, from a point of either mesh to the other, as found from all vertices and by
/// such searches. With `screens`, those of `fine` are only of triangles with a corner over half as far. Both meshes
/// have triangles, and are in the device's memory. Throws TooLarge or Cancelled.
double deviation_between(Device& device, const MeshSpan& fine, const MeshSpan& coarse, const MeshSpace& space, Box box,
                         bool screens, Progress& progress);

}  // namespace inkvis

#include "inkvis/mesh/enclosure.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "inkvis/device/for_each.hpp"
#include "inkvis/mesh/triangle_tree.hpp"

namespace inkvis {
namespace {

struct SeenFrom {
  MeshSpan mesh;
  MeshSpace space;
  const uint32_t* pieces;
  Float3 point;

  INKVIS_HD uint32_t piece_of(uint64_t triangle) const { return pieces[mesh.indices[3 * triangle]]; }

  /// With the point as the origin.
  INKVIS_HD Triangle triangle(uint64_t number) const {
    const auto at = [&](int corner) {
      return space.sheared(space.place(mesh.vertices[mesh.indices[3 * number + corner]].position) - point);
    };
    return {at(0), at(1), at(2)};
  }
};

/// Adds up the solid angle of each piece, by Van Oosterom and Strackee's formula of 1983.
struct WindRun : SeenFrom {
  static constexpr uint64_t kRun = 32;

  double* angles;

  INKVIS_HD void operator()(uint64_t run) const {
    const uint64_t end = lesser((run + 1) * kRun, mesh.size.triangles);
    for (uint64_t number = run * kRun; number < end;) {
      const uint32_t piece = piece_of(number);
      float sum = 0;
      for (; number < end && piece_of(number) == piece; ++number) {
        const auto [a, b, c] = triangle(number);
        const float u = length(a), v = length(b), w = length(c);
        sum += 2 * std::atan2(dot(a, cross(b - a, c - a)), u * v * w + dot(a, b) * w + dot(b, c) * u + dot(c, a) * v);
      }
      atomic_add(angles + piece, static_cast<double>(sum));
    }
  }
};

struct NearestPiece {
  float square = INFINITY;
  uint32_t piece = 0;

  friend INKVIS_HD NearestPiece operator+(NearestPiece a, NearestPiece b) { return b.square < a.square ? b : a; }
};

struct NearestPieces {
  NearestPiece any, enclosing;

  friend INKVIS_HD NearestPieces operator+(NearestPieces a, NearestPieces b) {
    return {a.any + b.any, a.enclosing + b.enclosing};
  }
};

struct DistanceToPiece : SeenFrom {
  const double* angles;

  INKVIS_HD NearestPieces operator()(uint64_t number) const {
    const NearestPiece own{triangle(number).square_to({}), piece_of(number)};
    return {own, std::fabs(angles[own.piece]) > 2 * std::numbers::pi ? own : NearestPiece{}};
  }
};

struct RankVertex {
  const uint32_t *pieces, *piece_ranks;
  uint32_t* ranks;

  INKVIS_HD void operator()(uint64_t vertex) const { ranks[vertex] = piece_ranks[pieces[vertex]]; }
};

/// Replaces a vertex of each piece with the nearest piece of a lower rank.
struct FindNeighbour {
  TriangleTreeView tree;
  const uint32_t* pieces;
  uint32_t* entries;

  INKVIS_HD void operator()(uint64_t piece) const {
    const uint32_t vertex = entries[piece];
    uint32_t found = TriangleTreeView::kNone;
    tree.nearest(tree.at(vertex), {.rank_limit = tree.ranks[vertex]}, found);
    entries[piece] = found != TriangleTreeView::kNone ? pieces[tree.mesh.indices[3ULL * tree.order[found]]] : kNoPiece;
  }
};

}  // namespace

size_t piece_at(Device& device, const FoundPieces& found, Double3 point) {
  constexpr float kOnSurface = 0.25F;
  /// Much further off, float32 could not tell the pieces' distances apart.
  constexpr double kFarthest = 1e5;
  const ResidentMeshSpace space(device, found.geometry);
  const Double3 placed = space.place(found.geometry.to_index(point));
  const Double3 middle = space.place((found.box.low + found.box.high).as<double>() / 2);
  const double reach = std::max(kFarthest, 2 * length(space.place(found.box.high.as<double>()) - middle));
  const double shrinking = std::min(reach / length(placed - middle), 1.0);
  const SeenFrom seen{found.mesh, space.view(), found.of_vertex, (middle + (placed - middle) * shrinking).as<float>()};
  const Buffer angles = device.upload(std::vector<double>(found.pieces.size()));
  const uint64_t triangles = found.mesh.size.triangles;
  for_each(device, "pieces: wind", divide_up(triangles, WindRun::kRun), WindRun{seen, angles.as<double>()});
  // The way to any other piece that encloses the point leads through the innermost, so that is the nearest of them.
  const auto [any, enclosing] =
      sum_each(device, "pieces: nearest", triangles, DistanceToPiece{seen, angles.as<double>()});
  return any.square <= kOnSurface * kOnSurface || enclosing.square == INFINITY ? any.piece : enclosing.piece;
}

// A piece can only lie inside an open piece or a larger one. Of those, the nearest to it bounds the region that it is
// in: from within if it faces the other way, and otherwise as another hole in that region, with the same piece round
// it.
std::vector<uint32_t> enclosing_pieces(Device& device, const FoundPieces& found) {
  const std::vector<Piece>& pieces = found.pieces;
  if (pieces.empty()) return {};
  std::vector<uint32_t> by_size(pieces.size()), ranks(pieces.size()), entries(pieces.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, std::greater(), [&](uint32_t i) {
    return pieces[i].is_open() ? INFINITY : static_cast<float>(std::abs(pieces[i].volume));
  });
  for (uint32_t rank = 0; rank < pieces.size(); ++rank) {
    const uint32_t i = by_size[rank];
    ranks[i] = pieces[i].is_open() ? 0 : rank;
    entries[i] = pieces[i].first_vertex;
  }

  const Buffer piece_ranks = device.upload(ranks), neighbours = device.upload(entries);
  const Buffer vertex_ranks(found.mesh.size.vertices * sizeof(uint32_t), device.memory());
  for_each(device, "pieces: rank", found.mesh.size.vertices,
           RankVertex{found.of_vertex, piece_ranks.as<uint32_t>(), vertex_ranks.as<uint32_t>()});
  const ResidentMeshSpace space(device, found.geometry);
  const TriangleTree tree(device, found.mesh, space.view(), found.box, vertex_ranks.as<uint32_t>());
  for_each(device, "pieces: neighbours", pieces.size(),
           FindNeighbour{tree.view(), found.of_vertex, neighbours.as<uint32_t>()});

  std::vector<uint32_t> round = device.download(neighbours.as<uint32_t>(), pieces.size());
  for (const uint32_t i : by_size) {
    if (round[i] != kNoPiece && pieces[round[i]].is_cavity() == pieces[i].is_cavity()) round[i] = round[round[i]];
  }
  return round;
}

}  // namespace inkvis

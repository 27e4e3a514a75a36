// Lock-free union-find, after Jaiganesh and Burtscher, "A High-Performance Connected Components Implementation for
// GPUs", 2018. A vertex's parent never has a higher index, so each piece's root is its first vertex.
#include "inkvis/mesh/pieces.hpp"

#include <algorithm>
#include <numeric>

#include "inkvis/analysis/placement.hpp"
#include "inkvis/device/scanner.hpp"

namespace inkvis {
namespace {

struct Forest {
  uint32_t* parents;

  /// Shortens the path on the way; racing writers each store some ancestor, and any will do.
  INKVIS_HD uint32_t root(uint32_t vertex) const {
    for (uint32_t parent = atomic_load(parents + vertex); parent != vertex;) {
      const uint32_t grandparent = atomic_load(parents + parent);
      if (grandparent != parent) atomic_store(parents + vertex, grandparent);
      vertex = parent;
      parent = grandparent;
    }
    return vertex;
  }

  INKVIS_HD void join(uint32_t a, uint32_t b) const {
    while ((a = root(a)) != (b = root(b))) {
      if (atomic_swap_if(parents + greater(a, b), greater(a, b), lesser(a, b)) == greater(a, b)) return;
    }
  }
};

struct Plant : Forest {
  INKVIS_HD void operator()(uint64_t vertex) const { parents[vertex] = static_cast<uint32_t>(vertex); }
};

struct JoinTriangle : Forest {
  const uint32_t* indices;

  INKVIS_HD void operator()(uint64_t triangle) const {
    join(indices[3 * triangle], indices[3 * triangle + 1]);
    join(indices[3 * triangle], indices[3 * triangle + 2]);
  }
};

struct NumberRoot : Forest {
  uint32_t* numbers;
  uint32_t* count;

  INKVIS_HD void operator()(uint64_t vertex) const {
    if (parents[vertex] == vertex) numbers[vertex] = atomic_add(count, 1U);
  }
};

struct NumberVertex : Forest {
  uint32_t* numbers;

  INKVIS_HD void operator()(uint64_t vertex) const {
    if (const uint32_t first = root(static_cast<uint32_t>(vertex)); first != vertex) numbers[vertex] = numbers[first];
  }
};

struct ListFirst {
  PieceLabels::View labels;
  const Vertex* vertices;
  Float3* positions;

  INKVIS_HD uint32_t count(uint64_t vertex) const { return labels.is_first(vertex) ? 1 : 0; }
  INKVIS_HD void put(uint64_t vertex, uint64_t place) const { positions[place] = vertices[vertex].position; }
};

struct StartPiece {
  PieceLabels::View labels;
  const Vertex* vertices;
  Piece* pieces;

  INKVIS_HD void operator()(uint64_t vertex) const {
    if (!labels.is_first(vertex)) return;
    const Float3 at = vertices[vertex].position;
    pieces[labels.numbers[vertex]] = {
        .first_vertex = static_cast<uint32_t>(vertex), .low = at, .high = greater(at, Float3{})};
  }
};

/// Sums a run of triangles privately for as long as they are of one piece, which keeps atomics rare.
struct MeasureRun {
  static constexpr uint64_t kRun = 32;

  MeshSpan mesh;
  Placement placement;
  Box box;
  const uint32_t* numbers;
  Piece* pieces;

  INKVIS_HD void add(uint32_t number, const Piece& part) const {
    Piece& piece = pieces[number];
    atomic_add(&piece.triangles, part.triangles);
    atomic_add(&piece.area, part.area);
    atomic_add(&piece.volume, part.volume);
    if (part.cap_area != 0) atomic_add(&piece.cap_area, part.cap_area);
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      atomic_add(&piece.centre[axis], part.centre[axis]);
      atomic_lower(&piece.low[axis], part.low[axis]);
      // Only a label's indices can be negative, and never its highest, so the bits of those order as they do.
      atomic_raise(reinterpret_cast<uint32_t*>(&piece.high[axis]), reinterpret_bits<uint32_t>(part.high[axis]));
    }
  }

  INKVIS_HD bool on_box(Float3 a, Float3 b, Float3 c) const {
    bool flat = false;
    INKVIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const bool on_face =
          a[axis] == static_cast<float>(box.low[axis]) || a[axis] == static_cast<float>(box.high[axis]);
      flat = flat || (on_face && a[axis] == b[axis] && a[axis] == c[axis]);
    }
    return flat;
  }

  INKVIS_HD void operator()(uint64_t run) const {
    const uint32_t* corner = mesh.indices + 3 * run * kRun;
    const uint32_t* end = mesh.indices + 3 * lesser((run + 1) * kRun, mesh.size.triangles);
    while (corner != end) {
      const uint32_t number = numbers[corner[0]];
      // Measuring from a point of the piece keeps a small piece's volume from cancelling away.
      const Double3 base = placement.offset_of(mesh.vertices[pieces[number].first_vertex].position);
      Piece part{.low = {INFINITY, INFINITY, INFINITY}};
      for (; corner != end && numbers[corner[0]] == number; corner += 3) {
        const Float3 at[3] = {mesh.vertices[corner[0]].position, mesh.vertices[corner[1]].position,
                              mesh.vertices[corner[2]].position};
        const Double3 a = placement.offset_of(at[0]), b = placement.offset_of(at[1]), c = placement.offset_of(at[2]);
        const Double3 doubled = cross(b - a, c - a);
        const double area = length(doubled) / 2;
        ++part.triangles;
        part.low = lesser(lesser(part.low, at[0]), lesser(at[1], at[2]));
        part.high = greater(greater(part.high, at[0]), greater(at[1], at[2]));
        part.area += area;
        part.cap_area += on_box(at[0], at[1], at[2]) ? area : 0;
        part.volume += dot(a - base, doubled) * (1.0 / 6);
        part.centre = part.centre + (a + b + c) * (area * (1.0 / 3));
      }
      add(number, part);
    }
  }
};

/// Open addressing. An entry holds an edge's two vertices in 31 bits each and, in the lowest two, its uses up to three.
struct EdgeTable {
  static constexpr uint64_t kSlotsPerVertex = 8;

  uint64_t* entries;
  uint64_t size;
};

struct CountEdge : EdgeTable {
  const uint32_t* indices;

  INKVIS_HD void operator()(uint64_t corner) const {
    const uint32_t a = indices[corner];
    const uint32_t b = indices[corner % 3 == 2 ? corner - 2 : corner + 1];
    const uint64_t key = uint64_t{lesser(a, b)} << 33 | uint64_t{greater(a, b)} << 2;
    // Starting near the vertex keeps neighbouring triangles in the cache.
    uint64_t slot = lesser(a, b) * kSlotsPerVertex + greater(a, b) % kSlotsPerVertex;
    for (uint64_t expected = 0;;) {
      const uint64_t seen = atomic_swap_if(entries + slot, expected, key | ((expected & 3) + 1));
      if (seen == expected || seen == (key | 3)) return;
      expected = (seen & ~uint64_t{3}) == key ? seen : 0;
      if (expected == 0) slot = slot + 1 == size ? 0 : slot + 1;
    }
  }
};

struct ReportEdge : EdgeTable {
  const uint32_t* numbers;
  Piece* pieces;

  INKVIS_HD void operator()(uint64_t slot) const {
    const uint64_t uses = entries[slot] & 3;
    if (uses % 2 == 0) return;
    Piece& piece = pieces[numbers[entries[slot] >> 33]];
    atomic_add(uses == 1 ? &piece.open_edges : &piece.non_manifold_edges, uint64_t{1});
  }
};

struct RenumberVertex {
  uint32_t* numbers;
  const uint32_t* places;

  INKVIS_HD void operator()(uint64_t vertex) const { numbers[vertex] = places[numbers[vertex]]; }
};

struct DropTriangle {
  uint32_t* indices;
  const uint32_t* numbers;
  const uint8_t* keep;

  INKVIS_HD void operator()(uint64_t triangle) const {
    uint32_t* corner = indices + 3 * triangle;
    if (keep[numbers[corner[0]]] == 0) corner[0] = corner[1] = corner[2] = 0;
  }
};

}  // namespace

uint32_t PieceLabels::find(const MeshSpan& mesh) {
  const auto [vertices, triangles] = mesh.size;
  const Forest forest{parents_.reserve_for<uint32_t>(vertices)};
  auto* numbers = numbers_.reserve_for<uint32_t>(vertices);
  auto* count = device_.temporary().reserve_for<uint32_t>(1);
  device_.fill(count, 0, sizeof *count);
  for_each(device_, "pieces: plant", vertices, Plant{forest});
  for_each(device_, "pieces: join", triangles, JoinTriangle{forest, mesh.indices});
  for_each(device_, "pieces: count", vertices, NumberRoot{forest, numbers, count});
  for_each(device_, "pieces: number", vertices, NumberVertex{forest, numbers});
  return device_.download(count, 1)[0];
}

std::vector<Float3> PieceLabels::first_positions(const MeshSpan& mesh) {
  const uint32_t count = find(mesh);
  const Buffer positions(count * sizeof(Float3), device_.memory());
  Scanner(device_).scan("pieces: firsts", mesh.size.vertices, ListFirst{view(), mesh.vertices, positions.as<Float3>()});
  return device_.download(positions.as<Float3>(), count);
}

FoundPieces PieceFinder::find(const MeshSpan& mesh, const Geometry& geometry, Box box, bool check_edges) {
  const auto [vertices, triangles] = mesh.size;
  const uint32_t size = labels_.find(mesh);
  uint32_t* numbers = labels_.view().numbers;
  auto* pieces = pieces_.reserve_for<Piece>(size);
  const ResidentPlacement placement(device_, geometry);
  for_each(device_, "pieces: start", vertices, StartPiece{labels_.view(), mesh.vertices, pieces});
  for_each(device_, "pieces: measure", divide_up(triangles, MeasureRun::kRun),
           MeasureRun{mesh, placement.view(), box, numbers, pieces});
  if (check_edges && triangles != 0) {
    const uint64_t slots = std::max(vertices * EdgeTable::kSlotsPerVertex, 4 * triangles);
    const EdgeTable table{edges_.reserve_for<uint64_t>(slots), slots};
    device_.fill(table.entries, 0, slots * sizeof(uint64_t));
    for_each(device_, "edges: count", 3 * triangles, CountEdge{table, mesh.indices});
    for_each(device_, "edges: report", slots, ReportEdge{table, numbers, pieces});
  }

  const std::vector<Piece> found = device_.download(pieces, size);
  std::vector<uint32_t> order(size), places(size);
  std::iota(order.begin(), order.end(), 0);
  // Sums vary in their last digits from run to run; comparing them as floats keeps equal pieces in one order.
  const auto rank = [&](uint32_t i) { return std::pair(-static_cast<float>(found[i].area), found[i].first_vertex); };
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return rank(a) < rank(b); });
  std::vector<Piece> sorted;
  sorted.reserve(size);
  for (const uint32_t number : order) {
    places[number] = static_cast<uint32_t>(sorted.size());
    Piece& piece = sorted.emplace_back(found[number]);
    piece.centre = geometry.origin + (piece.area > 0 ? piece.centre / piece.area : Double3{});
    if (geometry.mirrors()) piece.volume = -piece.volume;
  }
  device_.copy(small_.reserve_for<uint32_t>(size), places.data(), size * sizeof(uint32_t));
  for_each(device_, "pieces: renumber", vertices, RenumberVertex{numbers, small_.as<uint32_t>()});
  return {mesh, geometry, box, std::move(sorted), numbers};
}

void PieceFinder::keep_only(const FoundPieces& found, const std::vector<bool>& keep) {
  const std::vector<uint8_t> bytes(keep.begin(), keep.end());
  device_.copy(small_.reserve_for<uint8_t>(bytes.size()), bytes.data(), bytes.size());
  for_each(device_, "pieces: drop", found.mesh.size.triangles,
           DropTriangle{found.mesh.indices, found.of_vertex, small_.as<uint8_t>()});
  device_.wait();
}

}  // namespace inkvis

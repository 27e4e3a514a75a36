#include "inkvis/labels/shells.hpp"

#include "inkvis/analysis/placement.hpp"
#include "inkvis/device/scanner.hpp"

namespace inkvis {
namespace labelling {
namespace {

/// A vertex of the walls has a copy for each of its sheets.
struct Copies {
  WallSpan walls;
  /// By vertex.
  uint32_t* firsts;
  /// By copy: first its label, or 0 if no label has it, and then its place among the shells' vertices.
  uint32_t* marks;
  /// By copy: the sum of its triangles' normals, as three signed numbers of kNormalBits.
  uint64_t* normals;

  static constexpr int kNormalBits = 21;

  /// A side's number is twice its triangle's, plus 0 or 1.
  INKVIS_HD WallSide side(uint64_t number) const { return walls.sides[number / 2].sides[number % 2]; }
  INKVIS_HD uint32_t copy_at(uint64_t number, int corner) const {
    return firsts[walls.mesh.indices[number / 2 * 3 + corner]] + side(number).sheet(corner);
  }
};

struct CountCopies : Copies {
  INKVIS_HD uint32_t count(uint64_t vertex) const { return WallVertex::of(walls.mesh.vertices[vertex]).sheets; }
  INKVIS_HD void put(uint64_t vertex, uint64_t start) const { firsts[vertex] = static_cast<uint32_t>(start); }
};

struct ClaimCopies : Copies {
  INKVIS_HD void operator()(uint64_t triangle) const {
    const auto at = [&](int corner) { return walls.mesh.vertices[walls.mesh.indices[3 * triangle + corner]].position; };
    // Large triangles count no more than those of two voxels, so that the sum cannot overflow.
    const Float3 normal = cross(at(1) - at(0), at(2) - at(0));
    const Vec3<int64_t> whole = (normal * (4096 / greater(length(normal), 4.0F))).as<int64_t>();
    const auto packed = static_cast<uint64_t>(whole.x + (whole.y + whole.z * (1 << kNormalBits)) * (1 << kNormalBits));
    for (uint64_t number = 2 * triangle; number < 2 * triangle + 2; ++number) {
      const uint32_t label = side(number).label;
      for (int corner = 0; label != 0 && corner < 3; ++corner) {
        const uint32_t copy = copy_at(number, corner);
        atomic_store(marks + copy, label);
        atomic_add(normals + copy, number % 2 == 0 ? packed : 0 - packed);
      }
    }
  }
};

/// These two give the label of a copy or a side.
struct LabelOfCopy : Copies {
  INKVIS_HD uint32_t operator()(uint64_t copy) const { return marks[copy]; }
};
struct LabelOfSide : Copies {
  INKVIS_HD uint32_t operator()(uint64_t number) const { return side(number).label; }
};

template <class LabelOf>
struct ListLabelled {
  LabelOf label_of;
  uint32_t *keys, *items;

  INKVIS_HD uint32_t count(uint64_t item) const { return label_of(item) != 0 ? 1 : 0; }
  INKVIS_HD uint64_t operator()(uint64_t item) const { return count(item); }
  INKVIS_HD void put(uint64_t item, uint64_t place) const {
    keys[place] = label_of(item);
    items[place] = static_cast<uint32_t>(item);
  }
};

template <class LabelOf>
struct FindStart {
  LabelOf label_of;
  const uint32_t* sorted;
  uint32_t size;
  uint32_t* starts;

  INKVIS_HD void operator()(uint64_t label) const {
    uint32_t low = 0;
    for (uint32_t high = size; low < high;) {
      const uint32_t middle = low + (high - low) / 2;
      label_of(sorted[middle]) < label ? low = middle + 1 : high = middle;
    }
    starts[label] = low;
  }
};

/// The items that have a label, in the order of those.
struct ByLabel {
  template <class LabelOf>
  ByLabel(Device& device, Scanner& scanner, uint64_t items, const LabelOf& label_of, uint32_t highest)
      : room(device.memory()) {
    const uint64_t size = sum_each(device, "shells: count", items, ListLabelled<LabelOf>{label_of, nullptr, nullptr});
    if (size > kMaxMeshSize.triangles) throw TooLarge("the labels have too many triangles", {Shortage::Kind::mesh});
    auto* keys = room.reserve_for<uint32_t>(4 * size);
    scanner.scan("shells: list", items, ListLabelled<LabelOf>{label_of, keys, keys + 2 * size});
    sorted = device.sort_pairs(keys, keys + 2 * size, size);
    auto* found = device.temporary().reserve_for<uint32_t>(highest + 2);
    for_each(device, "shells: starts", highest + 2,
             FindStart<LabelOf>{label_of, sorted, static_cast<uint32_t>(size), found});
    starts = device.download(found, highest + 2);
  }

  Buffer room;
  const uint32_t* sorted;
  std::vector<uint32_t> starts;
};

struct NumberCopy : Copies {
  const uint32_t* sorted;
  uint32_t* owners;

  INKVIS_HD void operator()(uint64_t place) const {
    owners[place] = marks[sorted[place]];
    marks[sorted[place]] = static_cast<uint32_t>(place) + 1;
  }
};

struct WriteCopies : Copies {
  Vertex* vertices;

  INKVIS_HD void operator()(uint64_t vertex) const {
    const Vertex& shared = walls.mesh.vertices[vertex];
    for (uint32_t copy = firsts[vertex]; copy < firsts[vertex] + WallVertex::of(shared).sheets; ++copy) {
      if (marks[copy] == 0) continue;
      constexpr uint64_t kHalf = 1 << (kNormalBits - 1);
      const uint64_t sum = normals[copy] + (kHalf | kHalf << kNormalBits | kHalf << 2 * kNormalBits);
      const auto along = [&](int axis) {
        return static_cast<float>(sum >> kNormalBits * axis & (2 * kHalf - 1)) - kHalf;
      };
      const Float3 normal{along(0), along(1), along(2)};
      vertices[marks[copy] - 1] = {shared.position, pack_direction(normal == Float3{} ? Float3{0, 0, 1} : normal)};
    }
  }
};

struct WriteSide : Copies {
  const uint32_t* sorted;
  uint32_t *indices, *neighbours;

  INKVIS_HD void operator()(uint64_t place) const {
    const uint32_t number = sorted[place];
    INKVIS_UNROLL
    for (int corner = 0; corner < 3; ++corner)
      indices[3 * place + corner] = marks[copy_at(number, number % 2 == 0 ? corner : 2 - corner)] - 1;
    neighbours[place] = side(number ^ 1).label;
  }
};

/// Some triangles of one label.
struct TriangleRun {
  uint32_t label, begin, end;
  /// The label's first vertex, which its sums are about.
  uint32_t apex;
};

struct RunSums {
  /// Six times the volume, twice the area, and the first moment times 24.
  double volume, area;
  Double3 moment, apex;
};

struct MeasureRun {
  MeshSpan mesh;
  Placement placement;
  const TriangleRun* runs;
  RunSums* results;

  INKVIS_HD void operator()(uint64_t item) const {
    const TriangleRun own = runs[item];
    RunSums sums{0, 0, {}, placement.offset_of(mesh.vertices[own.apex].position)};
    for (uint64_t triangle = own.begin; triangle < own.end; ++triangle) {
      const auto at = [&](int corner) {
        return placement.offset_of(mesh.vertices[mesh.indices[3 * triangle + corner]].position) - sums.apex;
      };
      const Double3 a = at(0), b = at(1), c = at(2), normal = cross(b - a, c - a);
      sums.volume += dot(a, normal);
      sums.area += length(normal);
      sums.moment = sums.moment + (a + b + c) * dot(a, normal);
    }
    results[item] = sums;
  }
};

struct ListVisible {
  const uint32_t *indices, *owners, *neighbours;
  const uint8_t* shown;
  bool inner_walls;
  uint32_t* visible;

  INKVIS_HD uint32_t count(uint64_t triangle) const {
    const uint32_t own = owners[indices[3 * triangle]], other = neighbours[triangle];
    return shown[own] != 0 && (other == 0 || shown[other] == 0 || (inner_walls && own > other)) ? 1 : 0;
  }
  INKVIS_HD void put(uint64_t triangle, uint64_t place) const {
    for (int corner = 0; visible != nullptr && corner < 3; ++corner)
      visible[3 * place + corner] = indices[3 * triangle + corner];
  }
};

}  // namespace
}  // namespace labelling

Shells shells_of(Device& device, const WallSpan& walls, uint32_t highest) {
  using namespace labelling;
  Shells shells(device.memory());
  shells.starts.resize(highest + 2);
  const auto [vertices, triangles] = walls.mesh.size;
  if (triangles == 0) return shells;
  Scanner scanner(device);
  const Buffer firsts(vertices * sizeof(uint32_t), device.memory());
  Copies copies{walls, firsts.as<uint32_t>(), nullptr, nullptr};
  const uint64_t count = scanner.scan("shells: copies", vertices, CountCopies{copies});
  if (count > UINT32_MAX) throw TooLarge("the labels have too many vertices", {Shortage::Kind::mesh});
  Buffer marks(device.memory()), normals(device.memory());
  copies.marks = marks.reserve_for<uint32_t>(count);
  copies.normals = normals.reserve_for<uint64_t>(count);
  device.fill(marks.data(), 0, marks.size());
  device.fill(normals.data(), 0, normals.size());
  for_each(device, "shells: claim", triangles, ClaimCopies{copies});
  {
    const ByLabel order(device, scanner, count, LabelOfCopy{copies}, highest);
    for (size_t label = 0; label < order.starts.size(); ++label) shells.starts[label].vertices = order.starts[label];
    for_each(device, "shells: number", order.starts.back(),
             NumberCopy{copies, order.sorted, shells.owners.reserve_for<uint32_t>(order.starts.back())});
    device.wait();
  }
  for_each(device, "shells: vertices", vertices,
           WriteCopies{copies, shells.buffers.reserve(shells.starts.back()).vertices});
  device.wait();
  normals.clear();

  const ByLabel order(device, scanner, 2 * triangles, LabelOfSide{copies}, highest);
  for (size_t label = 0; label < order.starts.size(); ++label) shells.starts[label].triangles = order.starts[label];
  for_each(device, "shells: triangles", order.starts.back(),
           WriteSide{copies, order.sorted, shells.buffers.reserve(shells.starts.back()).indices,
                     shells.neighbours.reserve_for<uint32_t>(order.starts.back())});
  device.wait();
  return shells;
}

std::vector<LabelMeasures> measure(Device& device, const Shells& shells, const Geometry& geometry) {
  using namespace labelling;
  constexpr uint64_t kRun = 256;
  std::vector<LabelMeasures> measures(shells.starts.size() - 1);
  std::vector<TriangleRun> runs;
  for (uint32_t label = 1; label < measures.size(); ++label) {
    const uint64_t end = shells.starts[label + 1].triangles;
    for (uint64_t begin = shells.starts[label].triangles; begin < end; begin += kRun) {
      runs.push_back({label, static_cast<uint32_t>(begin), static_cast<uint32_t>(std::min(begin + kRun, end)),
                      static_cast<uint32_t>(shells.starts[label].vertices)});
    }
  }
  if (runs.empty()) return measures;
  const ResidentPlacement placement(device, geometry);
  const Buffer resident = device.upload(runs), results(runs.size() * sizeof(RunSums), device.memory());
  for_each(device, "shells: measure", runs.size(),
           MeasureRun{shells.mesh(), placement.view(), resident.as<TriangleRun>(), results.as<RunSums>()});
  const std::vector<RunSums> sums = device.download(results.as<RunSums>(), runs.size());
  for (size_t i = 0; i < runs.size();) {
    const uint32_t label = runs[i].label;
    RunSums all{0, 0, {}, sums[i].apex};
    for (; i < runs.size() && runs[i].label == label; ++i)
      all = {all.volume + sums[i].volume, all.area + sums[i].area, all.moment + sums[i].moment, all.apex};
    measures[label] = {all.volume / (geometry.mirrors() ? -6 : 6), all.area / 2,
                       geometry.origin + all.apex + all.moment / (4 * all.volume)};
  }
  return measures;
}

uint64_t visible_triangles(Device& device, const Shells& shells, const std::vector<uint8_t>& shown, bool inner_walls,
                           uint32_t* indices) {
  const MeshSpan mesh = shells.mesh();
  const Buffer resident = device.upload(shown);
  return Scanner(device).scan(
      "shells: visible", mesh.size.triangles,
      labelling::ListVisible{mesh.indices, shells.owners.as<uint32_t>(), shells.neighbours.as<uint32_t>(),
                             resident.as<uint8_t>(), inner_walls, indices});
}

}  // namespace inkvis

// This follows extraction, rather than being part of it, so that volumes with nothing hidden pay nothing.
#include "inkvis/mesh/hidden_cells.hpp"

#include <numeric>

#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

/// Items are counted, and then numbered, in runs of this many.
constexpr uint64_t kRunItems = 64;
/// In place of an item's new number.
constexpr uint32_t kDropped = ~0U;

struct MarkKept {
  MeshSpan mesh;
  BitGridView hidden;
  Int3 last_cell;
  uint32_t* triangle_numbers;
  uint32_t* vertex_numbers;

  INKVIS_HD void operator()(uint64_t triangle) const {
    const uint32_t* corner = mesh.indices + 3 * triangle;
    const auto at = [&](int i) { return mesh.vertices[corner[i]].position; };
    // Only a cap lies flat in a face of its cell, so along each axis some corner is short of the next cell.
    if (hidden[lesser(lesser(lesser(at(0), at(1)), at(2)).as<int>(), last_cell)]) return;
    triangle_numbers[triangle] = 0;
    for (int i = 0; i < 3; ++i) atomic_store(vertex_numbers + corner[i], 0);
  }
};

/// Counts a run's kept items into `starts`; or, with `numbering`, numbers them from what is there.
struct NumberRun {
  uint32_t* numbers;
  uint64_t count;
  uint32_t* starts;
  bool numbering;

  INKVIS_HD void operator()(uint64_t run) const {
    uint32_t next = numbering ? starts[run] : 0;
    for (uint64_t i = run * kRunItems; i < lesser((run + 1) * kRunItems, count); ++i) {
      if (numbers[i] != kDropped) numbers[i] = next++;
    }
    starts[run] = next;
  }
};

/// Numbers the items that are not dropped, and returns how many there are.
uint32_t number_kept(Device& device, uint32_t* numbers, uint64_t count) {
  const uint64_t runs = divide_up(count, kRunItems);
  auto* starts = device.temporary().reserve_for<uint32_t>(runs);
  for_each(device, "hidden: count", runs, NumberRun{numbers, count, starts, false});
  std::vector<uint32_t> sums = device.download(starts, runs);
  sums.push_back(0);
  std::exclusive_scan(sums.begin(), sums.end(), sums.begin(), 0U);
  device.copy(starts, sums.data(), runs * sizeof(uint32_t));
  for_each(device, "hidden: number", runs, NumberRun{numbers, count, starts, true});
  return sums.back();
}

struct MoveKept {
  MeshSpan from, to;
  const uint32_t* triangle_numbers;
  const uint32_t* vertex_numbers;

  INKVIS_HD void operator()(uint64_t i) const {
    if (i < from.size.vertices && vertex_numbers[i] != kDropped) to.vertices[vertex_numbers[i]] = from.vertices[i];
    if (i >= from.size.triangles || triangle_numbers[i] == kDropped) return;
    for (int corner = 0; corner < 3; ++corner)
      to.indices[3ULL * triangle_numbers[i] + corner] = vertex_numbers[from.indices[3 * i + corner]];
  }
};

}  // namespace

MeshSize drop_hidden_cells(Device& device, const MeshSpan& mesh, BitGridView hidden, Box box) {
  const auto [vertices, triangles] = mesh.size;
  if (triangles == 0) return {};
  const Buffer numbers((triangles + vertices) * sizeof(uint32_t), device.memory());
  auto* triangle_numbers = numbers.as<uint32_t>();
  uint32_t* vertex_numbers = triangle_numbers + triangles;
  device.fill(numbers.data(), 0xff, numbers.size());
  for_each(device, "hidden: mark", triangles,
           MarkKept{mesh, hidden, box.high - Int3{1, 1, 1}, triangle_numbers, vertex_numbers});
  const MeshSize kept{number_kept(device, vertex_numbers, vertices), number_kept(device, triangle_numbers, triangles)};

  MeshBuffers spare(device.memory());
  const MeshSpan moved = spare.reserve(kept);
  for_each(device, "hidden: move", std::max(vertices, triangles),
           MoveKept{mesh, moved, triangle_numbers, vertex_numbers});
  const auto indices = static_cast<uint32_t>(3 * kept.triangles);
  if (indices != 0) {
    device.start_copy(mesh.vertices, moved.vertices, kept.vertices * sizeof(Vertex));
    device.start_copy(mesh.indices, moved.indices, indices * sizeof(uint32_t));
  }
  if (mesh.draw != nullptr) device.start_copy(&mesh.draw->indices, &indices, sizeof indices);
  device.wait();
  return kept;
}

}  // namespace inkvis

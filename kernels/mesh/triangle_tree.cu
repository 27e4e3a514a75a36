#include "inkvis/mesh/triangle_tree.hpp"

#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

struct MortonKey {
  static constexpr float kCells = 1024;

  MeshSpan mesh;
  MeshSpace space;
  Box box;
  uint32_t *keys, *numbers;

  /// Puts two zeros after each of ten bits.
  INKVIS_HD static uint32_t spread(float place) {
    auto bits = static_cast<uint32_t>(quick_clamp(place, 0, kCells - 1));
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    return (bits | bits << 2) & 0x09249249;
  }

  INKVIS_HD void operator()(uint64_t triangle) const {
    const auto corner = [&](int i) { return mesh.vertices[mesh.indices[3 * triangle + i]].position; };
    const Float3 low = space.place(box.low.as<float>()), size = space.place(box.high.as<float>()) - low;
    const Float3 centre = space.place((corner(0) + corner(1) + corner(2)) * (1.0F / 3));
    const Float3 cell = (centre - low) * (kCells / greater(greater(size.x, size.y), size.z));
    keys[triangle] = spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2;
    numbers[triangle] = static_cast<uint32_t>(triangle);
  }
};

struct BoundNode {
  using Node = TriangleTreeView::Node;

  TriangleTreeView tree;
  int level;

  INKVIS_HD void operator()(uint64_t node) const {
    Node all{{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, TriangleTreeView::kNone};
    const auto add = [&](const Node& part) {
      all = {lesser(all.low, part.low), greater(all.high, part.high), lesser(all.least_rank, part.least_rank)};
    };
    if (level == 0) {
      const uint64_t start = node * TriangleTreeView::kLeafTriangles;
      for (uint64_t i = start; i < lesser(start + TriangleTreeView::kLeafTriangles, tree.mesh.size.triangles); ++i) {
        const auto [a, b, c] = tree.triangle(tree.order[i]);
        add({lesser(lesser(a, b), c), greater(greater(a, b), c), tree.rank_of(tree.order[i])});
      }
    } else {
      for (uint64_t child = 2 * node; child < lesser<uint64_t>(2 * node + 2, tree.level_size(level - 1)); ++child)
        add(tree.nodes[tree.level_starts[level - 1] + child]);
    }
    tree.nodes[tree.level_starts[level] + node] = all;
  }
};

}  // namespace

TriangleTree::TriangleTree(Device& device, const MeshSpan& mesh, const MeshSpace& space, Box box, const uint32_t* ranks)
    : order_(device.memory()), nodes_(device.memory()), view_{mesh, space, ranks} {
  const uint64_t count = mesh.size.triangles;
  {
    const Buffer pairs(4 * count * sizeof(uint32_t), device.memory());
    auto *keys = pairs.as<uint32_t>(), *numbers = keys + 2 * count;
    for_each(device, "tree: keys", count, MortonKey{mesh, space, box, keys, numbers});
    view_.order = order_.reserve_for<uint32_t>(count);
    device.copy(order_.data(), device.sort_pairs(keys, numbers, count), order_.size());
  }
  for (uint64_t size = divide_up<uint64_t>(count, TriangleTreeView::kLeafTriangles);; size = (size + 1) / 2) {
    view_.level_starts[view_.levels + 1] = view_.level_starts[view_.levels] + size;
    ++view_.levels;
    if (size == 1) break;
  }
  view_.nodes = nodes_.reserve_for<TriangleTreeView::Node>(view_.level_starts[view_.levels]);
  for (int level = 0; level < view_.levels; ++level)
    for_each(device, "tree: bound", view_.level_size(level), BoundNode{view_, level});
}

}  // namespace inkvis

// Only the greatest distance is wanted, so a search ends as soon as it finds a triangle that is near enough not to
// matter. What is near enough comes from the batches before, so that the result does not depend on the threads' order.
#include "inkvis/mesh/deviation.hpp"

#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

struct DistanceFrom {
  MeshSpan mesh;
  TriangleTreeView tree;
  /// The bits of a square, which order as it does.
  uint32_t* farthest;
  /// What that was before this batch.
  float known;
  /// Unless it is null, marks the vertices that are over half as far as is known.
  uint8_t* is_far;

  INKVIS_HD Float3 at(uint64_t vertex) const {
    return tree.space.sheared(tree.space.place(mesh.vertices[vertex].position));
  }
};

struct FromVertex : DistanceFrom {
  INKVIS_HD void operator()(uint64_t vertex, uint32_t& found) const {
    const Float3 point = at(vertex);
    if (is_far != nullptr) {
      is_far[vertex] = tree.is_within(point, known / 4, found) ? 0 : 1;
      if (is_far[vertex] == 0) return;
    }
    const float square = tree.nearest(point, {.enough = reinterpret_bits<float>(atomic_load(farthest))}, found);
    atomic_raise(farthest, reinterpret_bits<uint32_t>(square));
  }
};

struct FromTriangle : DistanceFrom {
  bool screens;

  INKVIS_HD void operator()(uint64_t triangle, uint32_t& found) const {
    const uint32_t* corner = mesh.indices + 3 * triangle;
    if (is_far != nullptr && (is_far[corner[0]] | is_far[corner[1]] | is_far[corner[2]]) == 0) return;
    const Triangle placed{at(corner[0]), at(corner[1]), at(corner[2])};
    atomic_raise(farthest,
                 reinterpret_bits<uint32_t>(farthest_square(tree, placed, known, INFINITY, {screens, 3}, found)));
  }
};

/// On a CPU each search starts where the one before ended. A GPU gains more from a thread for each.
template <class Search>
struct SearchBatch {
  Search search;
  uint64_t first;

  INKVIS_HD void operator()(uint64_t item) const {
    uint32_t found = TriangleTreeView::kNone;
    search(first + item, found);
  }

  void run(uint64_t begin, uint64_t end) const {
    for (uint32_t found = TriangleTreeView::kNone; begin < end; ++begin) search(first + begin, found);
  }
};

/// In batches, so that it can be cancelled. The first are small, since what they find spares the others work.
template <class Search>
void search_each(Device& device, uint64_t count, Search search, Progress& progress) {
  const uint64_t largest = device.on_gpu() ? 1 << 21 : 1 << 15;
  for (uint64_t first = 0, batch = largest / 64; first < count; first += batch, batch = std::min(4 * batch, largest)) {
    progress.report(progress.share());
    search.known = device.download(reinterpret_cast<float*>(search.farthest), 1)[0];
    for_each(device, "deviation", std::min(batch, count - first), SearchBatch<Search>{search, first});
  }
  device.wait();
}

}  // namespace

double deviation_between(Device& device, const MeshSpan& fine, const MeshSpan& coarse, const MeshSpace& space, Box box,
                         bool screens, Progress& progress) {
  const Buffer farthest = device.upload(std::vector<uint32_t>{0});
  const auto measure = [&](const MeshSpan& from, const MeshSpan& to, uint8_t* is_far) {
    const TriangleTree tree(device, to, space, box);
    const DistanceFrom distance{from, tree.view(), farthest.as<uint32_t>(), 0, is_far};
    search_each(device, from.size.vertices, FromVertex{distance}, progress);
    search_each(device, from.size.triangles, FromTriangle{distance, screens}, progress);
  };
  measure(coarse, fine, nullptr);
  const Buffer marks(screens ? fine.size.vertices : 0, device.memory());
  measure(fine, coarse, screens ? marks.as<uint8_t>() : nullptr);
  return std::sqrt(static_cast<double>(device.download(farthest.as<float>(), 1)[0])) * space.unit;
}

}  // namespace inkvis

// Only the greatest distance is wanted, so a search ends as soon as it finds a triangle that is near enough not to
// matter. What is near enough comes from the step before, so that the result does not depend on the threads' order.
#include "inkvis/mesh/deviation.hpp"

#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

struct DistanceFrom {
  MeshSpan mesh;
  TriangleTreeView tree;
  /// The bits of a square, which order as it does.
  uint32_t* farthest;
  /// What that was before this step.
  float known;
  /// Unless it is null, marks the vertices that are over half as far as is known.
  uint8_t* is_far;

  INKVIS_HD Float3 at(uint64_t vertex) const {
    return tree.space.sheared(tree.space.place(mesh.vertices[vertex].position));
  }
};

struct FromVertex : DistanceFrom {
  INKVIS_HD void operator()(uint64_t vertex, uint32_t& found) const {
    const float enough = is_far != nullptr ? known / 4 : reinterpret_bits<float>(atomic_load(farthest));
    const float square = tree.nearest(at(vertex), {.enough = enough}, found);
    if (is_far != nullptr) is_far[vertex] = square > enough ? 1 : 0;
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

/// In batches, so that it can be cancelled.
template <class Search>
void search_each(Device& device, uint64_t count, const Search& search, Progress& progress) {
  const uint64_t batch = device.on_gpu() ? 1 << 21 : 1 << 15;
  for (uint64_t first = 0; first < count; first += batch) {
    progress.report(progress.share());
    for_each(device, "deviation", std::min(batch, count - first), SearchBatch<Search>{search, first});
    device.wait();
  }
}

}  // namespace

double deviation_between(Device& device, const MeshSpan& fine, const MeshSpan& coarse, const MeshSpace& space, Box box,
                         bool screens, Progress& progress) {
  const Buffer farthest = device.upload(std::vector<uint32_t>{0});
  const auto so_far = [&] { return device.download(farthest.as<float>(), 1)[0]; };
  const auto measure = [&](const MeshSpan& from, const MeshSpan& to, uint8_t* is_far) {
    const TriangleTree tree(device, to, space, box);
    const auto step = [&] { return DistanceFrom{from, tree.view(), farthest.as<uint32_t>(), so_far(), is_far}; };
    search_each(device, from.size.vertices, FromVertex{step()}, progress);
    search_each(device, from.size.triangles, FromTriangle{step(), screens}, progress);
  };
  measure(coarse, fine, nullptr);
  const Buffer marks(screens ? fine.size.vertices : 0, device.memory());
  measure(fine, coarse, screens ? marks.as<uint8_t>() : nullptr);
  return std::sqrt(static_cast<double>(so_far())) * space.unit;
}

}  // namespace inkvis

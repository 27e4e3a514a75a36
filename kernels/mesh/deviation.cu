// Only the greatest distance is wanted, so a search ends as soon as it finds a triangle that is near enough not to
// matter. What is near enough comes from the step before, so that the result does not depend on the threads' order.
#include "inkvis/mesh/deviation.hpp"

#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

struct DistanceFrom {
  /// A thread takes so many in turn, each search starting where the last ended.
  static constexpr uint64_t kRun = 8;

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

struct FromVertices : DistanceFrom {
  INKVIS_HD void operator()(uint64_t run) const {
    uint32_t found = TriangleTreeView::kNone;
    INKVIS_ROLLED
    for (uint64_t vertex = run * kRun; vertex < lesser((run + 1) * kRun, mesh.size.vertices); ++vertex) {
      const float enough = is_far != nullptr ? known / 4 : reinterpret_bits<float>(atomic_load(farthest));
      const float square = tree.nearest(at(vertex), {.enough = enough}, found);
      if (is_far != nullptr) is_far[vertex] = square > enough ? 1 : 0;
      atomic_raise(farthest, reinterpret_bits<uint32_t>(square));
    }
  }
};

struct FromTriangles : DistanceFrom {
  bool screens;

  INKVIS_HD void operator()(uint64_t run) const {
    uint32_t found = TriangleTreeView::kNone;
    INKVIS_ROLLED
    for (uint64_t triangle = run * kRun; triangle < lesser((run + 1) * kRun, mesh.size.triangles); ++triangle) {
      const uint32_t* corner = mesh.indices + 3 * triangle;
      if (is_far != nullptr && (is_far[corner[0]] | is_far[corner[1]] | is_far[corner[2]]) == 0) continue;
      const float square =
          farthest_square(tree, {at(corner[0]), at(corner[1]), at(corner[2])}, known, INFINITY, {screens, 3}, found);
      atomic_raise(farthest, reinterpret_bits<uint32_t>(square));
    }
  }
};

}  // namespace

double deviation_between(Device& device, const MeshSpan& fine, const MeshSpan& coarse, const MeshSpace& space, Box box,
                         bool screens) {
  const Buffer farthest = device.upload(std::vector<uint32_t>{0});
  const auto so_far = [&] { return device.download(farthest.as<float>(), 1)[0]; };
  const auto measure = [&](const MeshSpan& from, const MeshSpan& to, uint8_t* is_far) {
    const TriangleTree tree(device, to, space, box);
    const auto step = [&] { return DistanceFrom{from, tree.view(), farthest.as<uint32_t>(), so_far(), is_far}; };
    for_each(device, "deviation: vertices", divide_up(from.size.vertices, DistanceFrom::kRun), FromVertices{step()});
    for_each(device, "deviation: triangles", divide_up(from.size.triangles, DistanceFrom::kRun),
             FromTriangles{step(), screens});
    device.wait();
  };
  measure(coarse, fine, nullptr);
  measure(fine, coarse, screens ? Buffer(fine.size.vertices, device.memory()).as<uint8_t>() : nullptr);
  return std::sqrt(static_cast<double>(so_far())) * space.unit;
}

}  // namespace inkvis

#include "mesh/simplify.hpp"

#if INKVIS_WITH_MESHOPTIMIZER
#include <meshoptimizer.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <tuple>

namespace inkvis {
namespace {

/// Collapses can flatten a thin part into two triangles back to back. They enclose nothing, so both go.
void drop_fins(HostMesh& mesh) {
  struct Triangle {
    std::array<uint32_t, 3> sorted;
    bool rising;
    size_t first;
  };
  std::vector<Triangle> triangles;
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    std::array<uint32_t, 3> v{mesh.indices[i], mesh.indices[i + 1], mesh.indices[i + 2]};
    std::rotate(v.begin(), std::min_element(v.begin(), v.end()), v.end());
    triangles.push_back({{v[0], std::min(v[1], v[2]), std::max(v[1], v[2])}, v[1] < v[2], i});
  }
  tbb::parallel_sort(triangles, [](const Triangle& a, const Triangle& b) {
    return std::tie(a.sorted, a.rising, a.first) < std::tie(b.sorted, b.rising, b.first);
  });
  for (size_t i = 1; i < triangles.size(); ++i) {
    if (triangles[i].sorted != triangles[i - 1].sorted || triangles[i].rising == triangles[i - 1].rising) continue;
    for (const size_t first : {triangles[i - 1].first, triangles[i].first}) std::fill_n(&mesh.indices[first], 3, 0);
  }
}

}  // namespace

void simplify(HostMesh& mesh, uint64_t triangles, const Geometry& geometry, Progress& progress) {
  // Halving at a time gives progress something to report, and cancelling somewhere to act.
  const auto at_start = static_cast<double>(mesh.size().triangles);
  while (mesh.size().triangles > triangles) {
    const uint64_t before = mesh.size().triangles;
    progress.report(1 - static_cast<double>(before) / at_start);
    const Double3 base = geometry.to_world(mesh.vertices[0].position.as<double>());
    std::vector<Float3> positions(mesh.vertices.size());
    tbb::parallel_for(size_t{0}, positions.size(), [&](size_t i) {
      positions[i] = (geometry.to_world(mesh.vertices[i].position.as<double>()) - base).as<float>();
    });
    const uint64_t target = before / 3 > triangles ? before / 2 : triangles;
    std::vector<uint32_t> indices(mesh.indices.size());
    indices.resize(meshopt_simplify(indices.data(), mesh.indices.data(), mesh.indices.size(), &positions[0].x,
                                    positions.size(), sizeof(Float3), 3 * target, 1, 0, nullptr));
    mesh.indices = std::move(indices);
    drop_fins(mesh);
    drop_collapsed(mesh);
    if (mesh.size().triangles == before) break;
  }
  if (static_cast<double>(mesh.size().triangles) < at_start) renew_normals(mesh);
}

}  // namespace inkvis
#else
void inkvis::simplify(HostMesh& /*mesh*/, uint64_t /*triangles*/, const Geometry& /*geometry*/,
                      Progress& /*progress*/) {
  throw Error("this build cannot simplify meshes; install meshoptimizer and build again, or set no triangle budget");
}
#endif

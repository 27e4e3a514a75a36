#include "mesh/host_mesh.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "inkvis/surface/request.hpp"

namespace inkvis {
namespace {

/// For each vertex, the places in `indices` where it stands.
class Corners {
 public:
  explicit Corners(const HostMesh& mesh) : starts_(mesh.vertices.size() + 2), corners_(mesh.indices.size()) {
    for (const uint32_t vertex : mesh.indices) ++starts_[vertex + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (size_t corner = 0; corner < mesh.indices.size(); ++corner)
      corners_[starts_[mesh.indices[corner] + 1]++] = corner;
  }

  /// Calls `visit(next, previous)` with the other two vertices of each of the vertex's triangles.
  template <class Visit>
  void around(const HostMesh& mesh, size_t vertex, Visit visit) const {
    for (uint32_t i = starts_[vertex]; i < starts_[vertex + 1]; ++i) {
      const uint32_t place = corners_[i] % 3;
      const uint32_t* triangle = &mesh.indices[corners_[i] - place];
      visit(triangle[(place + 1) % 3], triangle[(place + 2) % 3]);
    }
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> corners_;
};

void renew_normals(HostMesh& mesh, const Corners& corners) {
  tbb::parallel_for(size_t{0}, mesh.vertices.size(), [&](size_t vertex) {
    const Float3 here = mesh.vertices[vertex].position;
    Float3 sum;
    corners.around(mesh, vertex, [&](uint32_t next, uint32_t previous) {
      sum = sum + cross(mesh.vertices[next].position - here, mesh.vertices[previous].position - here);
    });
    const float size = std::abs(sum.x) + std::abs(sum.y) + std::abs(sum.z);
    if (size > 0) mesh.vertices[vertex].normal = pack_normal(sum / size);
  });
}

}  // namespace

HostMesh HostMesh::download(Device& device, const MeshSpan& mesh) {
  return {device.download(mesh.vertices, mesh.size.vertices), device.download(mesh.indices, 3 * mesh.size.triangles)};
}

MeshSpan HostMesh::upload(Device& device, MeshTarget& target) const {
  MeshSpan mesh = target.reserve(size());
  mesh.size = size();
  device.copy(mesh.vertices, vertices.data(), vertices.size() * sizeof(Vertex));
  device.copy(mesh.indices, indices.data(), indices.size() * sizeof(uint32_t));
  return mesh;
}

void HostMesh::append(const HostMesh& other) {
  surface::require_addressable(size() + other.size());
  for (const uint32_t index : other.indices) indices.push_back(index + static_cast<uint32_t>(vertices.size()));
  vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
}

void drop_collapsed(HostMesh& mesh) {
  std::vector<uint32_t> renumbered(mesh.vertices.size());
  size_t kept = 0;
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const uint32_t a = mesh.indices[i], b = mesh.indices[i + 1], c = mesh.indices[i + 2];
    if (a == b || b == c || a == c) continue;
    for (const uint32_t vertex : {a, b, c}) renumbered[mesh.indices[kept++] = vertex] = 1;
  }
  mesh.indices.resize(kept);
  uint32_t used = 0;
  for (size_t vertex = 0; vertex < renumbered.size(); ++vertex) {
    if (renumbered[vertex] == 0) continue;
    mesh.vertices[used] = mesh.vertices[vertex];
    renumbered[vertex] = used++;
  }
  mesh.vertices.resize(used);
  for (uint32_t& index : mesh.indices) index = renumbered[index];
}

// Taubin, "A Signal Processing Approach to Fair Surface Design", 1995. Each pass shrinks, then swells a little more.
void smooth(HostMesh& mesh, int passes, Box box, Progress& progress) {
  constexpr float kShrink = 0.5F;
  constexpr float kSwell = -0.52F;
  const Corners corners(mesh);
  std::vector<Vertex> moved = mesh.vertices;
  for (int step = 0; step < 2 * passes; ++step) {
    progress.report(step / (2.0 * passes));
    tbb::parallel_for(size_t{0}, moved.size(), [&](size_t vertex) {
      const Float3 here = mesh.vertices[vertex].position;
      Float3 pull;
      float neighbours = 0;
      corners.around(mesh, vertex, [&](uint32_t next, uint32_t previous) {
        pull = pull + (mesh.vertices[next].position - here) + (mesh.vertices[previous].position - here);
        neighbours += 2;
      });
      for (int axis = 0; axis < 3; ++axis) {
        if (here[axis] == static_cast<float>(box.low[axis]) || here[axis] == static_cast<float>(box.high[axis]))
          pull[axis] = 0;
      }
      moved[vertex].position = here + pull * ((step % 2 == 0 ? kShrink : kSwell) / std::max(neighbours, 1.0F));
    });
    std::swap(moved, mesh.vertices);
  }
  renew_normals(mesh, corners);
}

void renew_normals(HostMesh& mesh) { renew_normals(mesh, Corners(mesh)); }

}  // namespace inkvis

#include "mesh/host_mesh.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include "inkvis/surface/request.hpp"

namespace inkvis {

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

void HostMesh::part_coincident(MeshSize start, MeshSize part) {
  std::vector<uint32_t> order(part.vertices);
  std::iota(order.begin(), order.end(), start.vertices);
  const auto key = [&](uint32_t vertex) { return reinterpret_bits<std::array<float, 3>>(vertices[vertex].position); };
  std::ranges::sort(order, {}, key);
  // For each of those, the sum of the ways to its neighbours, and their number.
  std::map<uint32_t, std::pair<Float3, int>> pulls;
  for (size_t i = 1; i < order.size(); ++i) {
    if (key(order[i - 1]) == key(order[i])) pulls[order[i - 1]] = pulls[order[i]] = {};
  }
  for (size_t corner = 3 * start.triangles; !pulls.empty() && corner < 3 * (start + part).triangles; ++corner) {
    const auto pull = pulls.find(indices[corner]);
    if (pull == pulls.end()) continue;
    const uint32_t next = indices[corner % 3 == 2 ? corner - 2 : corner + 1];
    pull->second = {pull->second.first + (vertices[next].position - vertices[pull->first].position),
                    pull->second.second + 1};
  }
  for (const auto& [vertex, pull] : pulls)
    vertices[vertex].position = vertices[vertex].position + pull.first * (0.01F / static_cast<float>(pull.second));
}

}  // namespace inkvis

#include "mesh/host_mesh.hpp"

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

}  // namespace inkvis

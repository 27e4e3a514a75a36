// A mesh in host memory, in index space.
#pragma once

#include <vector>

#include "inkvis/core/mesh.hpp"
#include "inkvis/device/device.hpp"

namespace inkvis {

struct HostMesh {
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indices;

  MeshSize size() const { return {vertices.size(), indices.size() / 3}; }
  /// For reading.
  MeshSpan span() const {
    return {const_cast<Vertex*>(vertices.data()), const_cast<uint32_t*>(indices.data()), size()};
  }

  static HostMesh download(Device& device, const MeshSpan& mesh);
  MeshSpan upload(Device& device, MeshTarget& target) const;
  void append(const HostMesh& other);
  /// Moves each of a part's vertices that lies on another of them a hundredth of the way to its neighbours. A format
  /// without indices would otherwise join them, and so make the surface touch itself.
  void part_coincident(MeshSize start, MeshSize part);
  void shrink(MeshSize to) {
    vertices.resize(to.vertices);
    indices.resize(3 * to.triangles);
  }
};

}  // namespace inkvis

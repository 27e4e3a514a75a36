// A mesh in host memory, and the slow steps that work on one. All keep to index space.
#pragma once

#include <vector>

#include "inkvis/core/mesh.hpp"
#include "inkvis/core/progress.hpp"
#include "inkvis/core/volume_view.hpp"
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
  void shrink(MeshSize to) {
    vertices.resize(to.vertices);
    indices.resize(3 * to.triangles);
  }
};

/// Removes triangles with a repeated vertex, and then unused vertices. Order is kept.
void drop_collapsed(HostMesh& mesh);

/// Taubin's smoothing, which does not shrink. Vertices on the faces of `box` stay on them, so caps stay flat.
void smooth(HostMesh& mesh, int passes, Box box, Progress& progress);

/// From the triangles, weighted by area.
void renew_normals(HostMesh& mesh);

}  // namespace inkvis

#include "inkvis/mesh/arrays.hpp"

#include "inkvis/device/for_each.hpp"
#include "inkvis/mesh/mesh_space.hpp"

namespace inkvis {
namespace {

struct WriteVertex {
  const Vertex* vertices;
  MeshSpace space;
  Double3 origin;
  /// From a normal in the MeshSpace.
  Matrix3<float> to_world_normal;
  MeshArrays out;

  INKVIS_HD void operator()(uint64_t number) const {
    const Vertex vertex = vertices[number];
    if (out.positions != nullptr)
      out.positions[number] = (origin + space.placement.offset_of(vertex.position)).as<float>();
    if (out.normals == nullptr) return;
    const Float3 normal = unpack_normal(vertex.normal), cell = space.stretch(vertex.position);
    out.normals[number] = normalized(to_world_normal * Float3{normal.x / cell.x, normal.y / cell.y, normal.z / cell.z});
  }
};

struct WriteFace {
  const uint32_t* indices;
  bool turns_over;
  Int3* faces;

  INKVIS_HD void operator()(uint64_t triangle) const {
    const uint32_t* corners = indices + 3 * triangle;
    faces[triangle] = Vec3<uint32_t>{corners[0], corners[turns_over ? 2 : 1], corners[turns_over ? 1 : 2]}.as<int>();
  }
};

}  // namespace

void write_arrays(Device& device, const MeshSpan& mesh, const Geometry& geometry, const MeshArrays& arrays,
                  Facing facing) {
  const ResidentMeshSpace space(device, geometry);
  if (arrays.positions != nullptr || arrays.normals != nullptr) {
    for_each(
        device, "arrays: vertices", mesh.size.vertices,
        WriteVertex{mesh.vertices, space.view(), geometry.origin, space.view().shear.inverse_transposed(), arrays});
  }
  if (arrays.faces != nullptr) {
    for_each(device, "arrays: faces", mesh.size.triangles,
             WriteFace{mesh.indices, geometry.mirrors() != (facing == Facing::inward), arrays.faces});
  }
  device.wait();
}

}  // namespace inkvis

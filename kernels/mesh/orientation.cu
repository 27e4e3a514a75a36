#include "inkvis/mesh/orientation.hpp"

#include "inkvis/device/for_each.hpp"

namespace inkvis {
namespace {

/// Six times the signed volume between a triangle and the middle.
struct ConeVolume {
  MeshSpan mesh;
  Float3 middle;

  INKVIS_HD float operator()(uint64_t triangle) const {
    const auto corner = [&](int i) { return mesh.vertices[mesh.indices[3 * triangle + i]].position; };
    return dot(corner(0) - middle, cross(corner(1) - corner(0), corner(2) - corner(0)));
  }
};

}  // namespace

bool faces_inward(Device& device, const MeshSpan& mesh, Float3 middle) {
  return sum_each(device, "find orientation", mesh.size.triangles, ConeVolume{mesh, middle}) < 0;
}

}  // namespace inkvis

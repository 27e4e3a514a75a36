// Meshes that are hard to finish, and plain loops that say what became of them.
#pragma once

#include <set>

#include "inkvis/mesh/pieces.hpp"
#include "kernels/support.hpp"

namespace inkvis::test {

struct Specimen {
  std::string name;
  Box box;
  TestMesh mesh;
};

/// Inside where `value_at` is at least zero.
template <class ValueAt>
Specimen shape_of(Backend& backend, std::string name, Extent extent, bool cap, ValueAt value_at) {
  const TestVolume volume(backend, extent, SampleType::float32, value_at);
  return {std::move(name), Box::whole(extent),
          extract(backend, volume.view, {.cap = cap, .strategy = kOrderedStrategy})};
}

/// The same for a mask, whose surface has steps.
template <class IsInside>
Specimen voxels_of(Backend& backend, std::string name, Extent extent, bool cap, IsInside is_inside) {
  return shape_of(backend, std::move(name), extent, cap, [&](Int3 p) { return is_inside(p) ? 1 : -1; });
}

inline std::vector<Specimen> hard_shapes(Backend& backend, bool cap) {
  const int side = small_run() ? 13 : 23;
  const Extent extent{side + 3, side + 1, side};
  std::mt19937 random(5);
  std::vector<Double3> bubbles(static_cast<size_t>(side * side / 12));
  for (Double3& centre : bubbles)
    centre = Vec3<uint64_t>{random() % 100, random() % 100, random() % 100}.as<double>() * (side / 90.0);
  const auto foam = [&](Int3 p) {
    double least = INFINITY;
    for (const Double3 centre : bubbles) least = std::min(least, length(p.as<double>() - centre) - 3.1);
    return least;
  };
  const auto lattice = [](Int3 p) { return int{p.x % 5 == 2} + int{p.y % 5 == 2} + int{p.z % 5 == 2} >= 2; };
  return {shape_of(backend, "foam", extent, cap, foam), voxels_of(backend, "thin lattice", extent, cap, lattice),
          // Samples that equal the level make the thinnest triangles that there are.
          shape_of(backend, "noise", extent, cap, [&](Int3) { return static_cast<double>(random() % 20) - 12; }),
          shape_of(backend, "dust", extent, cap, [&](Int3) { return static_cast<double>(random() % 100) - 92; })};
}

/// A copy in a device's memory.
class Uploaded {
 public:
  Uploaded(Device& device, const TestMesh& mesh)
      : vertices_(device.upload(mesh.vertices)), indices_(device.upload(mesh.indices)) {}

  MeshSpan span() const {
    return {vertices_.as<Vertex>(),
            indices_.as<uint32_t>(),
            {vertices_.size() / sizeof(Vertex), indices_.size() / (3 * sizeof(uint32_t))}};
  }

 private:
  Buffer vertices_, indices_;
};

inline TestMesh downloaded(Device& device, const MeshSpan& mesh) {
  return {device.download(mesh.vertices, mesh.size.vertices), device.download(mesh.indices, 3 * mesh.size.triangles)};
}

inline bool have_same_bytes(const TestMesh& a, const TestMesh& b) {
  return a.indices == b.indices && std::ranges::equal(a.vertices, b.vertices, [](const Vertex& u, const Vertex& v) {
           return u.position == v.position && u.normal == v.normal;
         });
}

/// In the order of their first vertices, which finishing keeps.
inline std::vector<Piece> pieces_of(Device& device, const TestMesh& mesh, Box box, const Geometry& geometry = {}) {
  std::vector<Piece> pieces = PieceFinder(device).find(Uploaded(device, mesh).span(), geometry, box, true).pieces;
  std::ranges::sort(pieces, {}, &Piece::first_vertex);
  return pieces;
}

/// The edges with one triangle. It fails the test if an edge is run along twice in one direction.
inline std::set<std::pair<uint32_t, uint32_t>> border_of(const TestMesh& mesh) {
  std::set<std::pair<uint32_t, uint32_t>> edges, border;
  for (size_t i = 0; i < mesh.indices.size(); ++i)
    EXPECT_TRUE(edges.emplace(mesh.indices[i], mesh.indices[i % 3 == 2 ? i - 2 : i + 1]).second);
  for (const auto& [from, to] : edges) {
    if (!edges.contains({to, from})) border.emplace(from, to);
  }
  return border;
}

/// Vertices less edges plus triangles, which each handle and each hole lowers.
inline int64_t euler_number(const TestMesh& mesh) {
  const size_t edges = (mesh.indices.size() + border_of(mesh).size()) / 2;
  return static_cast<int64_t>(mesh.vertices.size() + mesh.indices.size() / 3) - static_cast<int64_t>(edges);
}

/// Bits 2n and 2n + 1 are for the low and high face on axis n.
inline uint32_t faces_at(Float3 position, Box box) {
  uint32_t faces = 0;
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_TRUE(position[axis] >= static_cast<float>(box.low[axis]) &&
                position[axis] <= static_cast<float>(box.high[axis]));
    faces |= (position[axis] == static_cast<float>(box.low[axis])    ? 1U
              : position[axis] == static_cast<float>(box.high[axis]) ? 2U
                                                                     : 0U)
             << 2 * axis;
  }
  return faces;
}

/// Checks that each cap faces out of the box, and returns their area.
inline double area_of_caps(const TestMesh& mesh, Box box) {
  double area = 0;
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const auto faces_of = [&](size_t corner) {
      return faces_at(mesh.vertices[mesh.indices[i + corner]].position, box);
    };
    if (const uint32_t faces = faces_of(0) & faces_of(1) & faces_of(2); faces != 0) {
      const auto face = static_cast<int>(lowest_bit(faces));
      const double outward = mesh.doubled_area(i)[face / 2] * (face % 2 == 0 ? -0.5 : 0.5);
      EXPECT_GT(outward, 0);
      area += outward;
    }
  }
  return area;
}

/// Anisotropic, mirrored, sheared and uneven at once.
inline Geometry awkward_geometry(Box box) {
  Geometry geometry{{1e5, 0, -7}, {{{-0.7, 0, 0}, {0, 0.9, 0}, {0, 0.4, 1.5}}}};
  for (int y = 0; y <= box.high.y; ++y) geometry.tables[1].push_back(1e4 + y + 0.03 * y * y);
  return geometry;
}

}  // namespace inkvis::test

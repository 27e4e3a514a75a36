// Indexed triangle meshes in a device's memory.
#pragma once

#include "inkvis/core/buffer.hpp"
#include "inkvis/core/vec.hpp"

namespace inkvis {

/// Both fields are in index space; the volume's geometry is applied when drawing or writing.
struct alignas(16) Vertex {
  Float3 position;
  /// Points outward. Octahedral, as two signed 16-bit fractions.
  uint32_t normal;
};

/// `direction` has components whose absolute values sum to 1.
INKVIS_HD uint32_t pack_normal(Float3 direction) {
  const float u = direction.z >= 0 ? direction.x : std::copysign(1 - std::fabs(direction.y), direction.x);
  const float v = direction.z >= 0 ? direction.y : std::copysign(1 - std::fabs(direction.x), direction.y);
  // Adding 1.5 * 2^23 leaves the rounded integer in the low bits of the float.
  constexpr float kRound = 12582912.0F;
  return (reinterpret_bits<uint32_t>(u * 32767 + kRound) & 0xffff) | reinterpret_bits<uint32_t>(v * 32767 + kRound)
                                                                         << 16;
}

/// The same for a direction of any length but zero.
INKVIS_HD uint32_t pack_direction(Float3 direction) {
  return pack_normal(direction / (std::fabs(direction.x) + std::fabs(direction.y) + std::fabs(direction.z)));
}

/// Not of unit length.
INKVIS_HD Float3 unpack_normal(uint32_t packed) {
  const float u = static_cast<int16_t>(packed) / 32767.0F;
  const float v = static_cast<int16_t>(packed >> 16) / 32767.0F;
  const float z = 1 - std::fabs(u) - std::fabs(v);
  const float fold = greater(-z, 0.0F);
  return {u - std::copysign(fold, u), v - std::copysign(fold, v), z};
}

struct MeshSize {
  uint64_t vertices = 0;
  uint64_t triangles = 0;

  INKVIS_HD bool holds(MeshSize other) const { return other.vertices <= vertices && other.triangles <= triangles; }
  friend INKVIS_HD MeshSize operator+(MeshSize a, MeshSize b) {
    return {a.vertices + b.vertices, a.triangles + b.triangles};
  }
  bool operator==(const MeshSize&) const = default;
  uint64_t bytes() const { return vertices * sizeof(Vertex) + triangles * 3 * sizeof(uint32_t); }
};

/// What 32-bit indices and one draw call can address.
inline constexpr MeshSize kMaxMeshSize{0x7fffffff, 0xffffffff / 3};

/// Laid out as OpenGL's indirect command for indexed drawing.
struct DrawCommand {
  uint32_t indices;
  uint32_t instances;
  uint32_t first_index;
  uint32_t first_vertex;
  uint32_t first_instance;
};

/// Room for a mesh, or a finished one. Triangles are counter-clockwise seen from outside, in index space.
struct MeshSpan {
  Vertex* vertices = nullptr;
  uint32_t* indices = nullptr;
  MeshSize size;
  /// May be null. Extraction sets only its `indices`: to zero if the mesh did not fit.
  DrawCommand* draw = nullptr;
};

/// Where extraction puts its result: plain memory, or OpenGL's buffers.
class MeshTarget {
 public:
  virtual ~MeshTarget() = default;
  /// Room for at least `size`, in the device's memory. Growing drops the contents. Throws TooLarge.
  virtual MeshSpan reserve(MeshSize size) = 0;
  /// All the room that it has now.
  MeshSpan room() { return reserve({}); }
  /// The mesh of that size which was written at its start.
  MeshSpan written(MeshSize size) {
    MeshSpan mesh = room();
    mesh.size = size;
    return mesh;
  }
};

/// Leaves some slack, so that a dragged level does not grow buffers at every step.
inline uint64_t with_headroom(uint64_t count) { return count + count / 4; }

class MeshBuffers final : public MeshTarget {
 public:
  explicit MeshBuffers(const Memory& memory = host_memory()) : vertices_(memory), indices_(memory) {}

  MeshSpan reserve(MeshSize size) override {
    vertices_.reserve_for<Vertex>(size.vertices);
    indices_.reserve_for<uint32_t>(size.triangles * 3);
    return span({vertices_.size() / sizeof(Vertex), indices_.size() / (3 * sizeof(uint32_t))});
  }

  void clear() {
    vertices_.clear();
    indices_.clear();
  }

  MeshSpan span(MeshSize size) const { return {vertices_.as<Vertex>(), indices_.as<uint32_t>(), size}; }

 private:
  Buffer vertices_;
  Buffer indices_;
};

}  // namespace inkvis

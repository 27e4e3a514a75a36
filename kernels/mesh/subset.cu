#include "inkvis/mesh/subset.hpp"

#include "inkvis/device/scanner.hpp"

namespace inkvis {
namespace {

struct Subset {
  MeshSpan from, to;
  /// First whether each vertex is used, and then its new number.
  uint32_t* numbers;

  INKVIS_HD bool keeps(uint64_t triangle) const { return from.indices[3 * triangle] != from.indices[3 * triangle + 1]; }
};

struct MarkUsed : Subset {
  INKVIS_HD void operator()(uint64_t triangle) const {
    if (!keeps(triangle)) return;
    for (int corner = 0; corner < 3; ++corner) atomic_store(numbers + from.indices[3 * triangle + corner], 1);
  }
};

struct MoveVertex : Subset {
  INKVIS_HD uint32_t count(uint64_t vertex) const { return numbers[vertex]; }

  INKVIS_HD void put(uint64_t vertex, uint64_t place) const {
    to.vertices[place] = from.vertices[vertex];
    numbers[vertex] = static_cast<uint32_t>(place);
  }
};

struct MoveTriangle : Subset {
  INKVIS_HD uint32_t count(uint64_t triangle) const { return keeps(triangle) ? 1 : 0; }

  INKVIS_HD void put(uint64_t triangle, uint64_t place) const {
    for (int corner = 0; corner < 3; ++corner)
      to.indices[3 * place + corner] = numbers[from.indices[3 * triangle + corner]];
  }
};

}  // namespace

MeshSize drop_collapsed(Device& device, const MeshSpan& mesh) {
  const auto [vertices, triangles] = mesh.size;
  if (triangles == 0) return {};
  const Buffer numbers(vertices * sizeof(uint32_t), device.memory());
  MeshBuffers spare(device.memory());
  const Subset subset{mesh, spare.reserve(mesh.size), numbers.as<uint32_t>()};
  device.fill(numbers.data(), 0, numbers.size());
  for_each(device, "subset: mark", triangles, MarkUsed{subset});
  Scanner scanner(device);
  const MeshSize kept{scanner.scan("subset: vertices", vertices, MoveVertex{subset}),
                      scanner.scan("subset: triangles", triangles, MoveTriangle{subset})};
  const auto indices = static_cast<uint32_t>(3 * kept.triangles);
  if (indices != 0) {
    device.start_copy(mesh.vertices, subset.to.vertices, kept.vertices * sizeof(Vertex));
    device.start_copy(mesh.indices, subset.to.indices, indices * sizeof(uint32_t));
  }
  if (mesh.draw != nullptr) device.start_copy(&mesh.draw->indices, &indices, sizeof indices);
  device.wait();
  return kept;
}

}  // namespace inkvis

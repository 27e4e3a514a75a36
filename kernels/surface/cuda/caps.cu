// The optional last stage: closes the surface on the faces of the box, in order.
#include "inkvis/surface/cap.hpp"
#include "inkvis/surface/cuda/stages.cuh"
#include "inkvis/surface/tuning.hpp"

namespace inkvis::cuda {
namespace {

using namespace compaction;
using namespace surface;

using tuning::kCapThreads;

__global__ void __launch_bounds__(kCapThreads)
    cap_vertices(Shell shell, SurfaceCounts* counts, MeshSpan mesh, Workspace workspace) {
  Reservation<kCapThreads, Order::kept> tile(workspace);
  const uint64_t sample = static_cast<uint64_t>(tile.index()) * kCapThreads + threadIdx.x;
  const uint32_t count = sample < shell.samples() ? shell.count_vertices(sample) : 0;
  const uint64_t first = tile.reserve(count, &counts->cap_vertices);
  if (count != 0) shell.write_vertex(sample, counts->vertices + first, mesh);
}

__global__ void __launch_bounds__(kCapThreads)
    cap_triangles(Shell shell, SurfaceCounts* counts, MeshSpan mesh, Workspace workspace) {
  Reservation<kCapThreads, Order::kept> tile(workspace);
  const uint64_t square = static_cast<uint64_t>(tile.index()) * kCapThreads + threadIdx.x;
  const uint32_t count = square < shell.squares() ? shell.count_triangles(square) : 0;
  const uint64_t first = tile.reserve(count, &counts->cap_triangles);
  if (count != 0) shell.write_triangles(square, counts->triangles + first, mesh);
}

__global__ void draw_caps_too(Selection selection, MeshSpan mesh) {
  const SurfaceCounts& counts = *selection.counts;
  const MeshSize size{counts.vertices + counts.cap_vertices, counts.triangles + counts.cap_triangles};
  const bool fits = mesh.size.holds(size) && counts.cells <= selection.list.capacity;
  mesh.draw->indices = fits ? static_cast<uint32_t>(size.triangles * 3) : 0;
}

}  // namespace

void emit_caps(Int3 offset, const Selection& selection, uint32_t* shell_vertices, const MeshSpan& mesh, Queue& queue,
               Compactor& compactor) {
  const Shell shell(selection.plane, offset, shell_vertices);
  const auto tiles = static_cast<uint32_t>(divide_up<uint64_t>(shell.samples(), kCapThreads));  // Squares are fewer.
  compactor.reserve(tiles);
  queue.launch("cap vertices", cap_vertices, tiles, kCapThreads, shell, selection.counts, mesh, compactor.workspace());
  queue.launch("cap triangles", cap_triangles, tiles, kCapThreads, shell, selection.counts, mesh,
               compactor.workspace());
  if (mesh.draw != nullptr) queue.launch("cap draw", draw_caps_too, 1, 1, selection, mesh);
}

}  // namespace inkvis::cuda

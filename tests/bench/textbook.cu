#include "bench/textbook.hpp"

#include <thrust/execution_policy.h>
#include <thrust/scan.h>

#include "bench/report.hpp"
#include "inkvis/core/cuda.hpp"
#include "inkvis/core/divider.hpp"
#include "inkvis/lab/cuda/thrust_scratch.cuh"
#include "inkvis/surface/case_table.hpp"

namespace inkvis::bench {
namespace {

using namespace surface;

constexpr int kThreads = 256;

template <class T>
struct Cells {
  Samples<T> samples;
  Threshold<T> threshold;
  float level;
  const CaseTable* table;
  uint32_t size;
  Divider by_x;
  Divider by_y;

  __device__ Int3 start(uint32_t cell) const {
    const uint32_t row = by_x.divide(cell);
    const uint32_t z = by_y.divide(row);
    return Vec3<uint32_t>{cell - row * samples.extent.x, row - z * samples.extent.y, z}.as<int>();
  }

  __device__ CaseTriangles triangles(Int3 at) const {
    if (at.x + 1 == samples.extent.x || at.y + 1 == samples.extent.y || at.z + 1 == samples.extent.z) return {0};
    uint32_t cell_case = 0;
#pragma unroll
    for (uint32_t c = 0; c < 8; ++c)
      cell_case |= static_cast<uint32_t>(threshold.inside(samples[at + corner_offset(c)])) << c;
    return table->cases[cell_case];
  }
};

__device__ uint32_t thread_number() { return blockIdx.x * kThreads + threadIdx.x; }

template <class T>
__global__ void classify_cells(Cells<T> cells, uint32_t* active, uint32_t* triangles) {
  const uint32_t cell = thread_number();
  if (cell >= cells.size) return;
  const uint32_t count = cells.triangles(cells.start(cell)).count();
  triangles[cell] = count;
  active[cell] = count != 0 ? 1 : 0;
}

__global__ void scatter_cells(uint32_t size, const uint32_t* active, const uint32_t* places, uint32_t* list) {
  const uint32_t cell = thread_number();
  if (cell < size && active[cell] != 0) list[places[cell]] = cell;
}

template <class T>
__global__ void write_triangles(Cells<T> cells, uint32_t count, const uint32_t* list, const uint32_t* first,
                                Vertex* out) {
  if (thread_number() >= count) return;
  const uint32_t cell = list[thread_number()];
  const Int3 at = cells.start(cell);
  const CaseTriangles triangles = cells.triangles(at);
  out += 3ULL * first[cell];
  for (uint32_t t = 0; t < triangles.count(); ++t) {
    Float3 corners[3];
#pragma unroll
    for (uint32_t i = 0; i < 3; ++i) {
      const uint32_t edge = triangles.edge(3 * t + i);
      const Int3 from = at + corner_offset(edge_corner(edge));
      const Int3 step = corner_offset(1U << edge_axis(edge));
      const auto a = static_cast<float>(cells.samples[from]);
      const auto b = static_cast<float>(cells.samples[from + step]);
      corners[i] = from.as<float>() + step.as<float>() * __fdividef(cells.level - a, b - a);
    }
    const Float3 n = cross(corners[1] - corners[0], corners[2] - corners[0]);
    const uint32_t normal = pack_normal(n * __fdividef(1, std::fabs(n.x) + std::fabs(n.y) + std::fabs(n.z)));
    for (const Float3 corner : corners) *out++ = {corner, normal};
  }
}

template <class T>
TextbookResult time_as(Backend& backend, const VolumeView& volume, const StoredLevel& level, uint64_t triangles) {
  const auto size = static_cast<uint32_t>(sample_count(volume.extent));
  const Buffer table = backend.upload(std::vector{case_table()});
  const Cells<T> cells{Samples<T>(volume),
                       level.threshold<T>(),
                       static_cast<float>(level.crossing),
                       table.as<CaseTable>(),
                       size,
                       Divider(volume.extent.x),
                       Divider(volume.extent.y)};
  const auto per_cell = [&] { return Buffer(size * sizeof(uint32_t), backend.memory()); };
  const Buffer active = per_cell(), counts = per_cell(), places = per_cell(), firsts = per_cell(), list = per_cell();
  const Buffer vertices(3 * triangles * sizeof(Vertex), backend.memory());
  const Buffer scratch_block(cuda::ThrustScratch::bytes_for(size), backend.memory());
  cuda::ThrustScratch scratch(scratch_block.data(), scratch_block.size());
  cuda::Queue& queue = *backend.queue();
  // The last sample starts no cell, so its entry in a scan is the total.
  const auto scan = [&](const Buffer& in, const Buffer& out) {
    thrust::exclusive_scan(thrust::cuda::par_nosync(scratch).on(queue.stream()), in.as<uint32_t>(),
                           in.as<uint32_t>() + size, out.as<uint32_t>());
    return backend.download(out.as<uint32_t>() + size - 1, 1)[0];
  };

  TextbookResult result{};
  result.milliseconds = time_on(backend, [&] {
    const uint32_t blocks = divide_up<uint32_t>(size, kThreads);
    queue.launch("classify", classify_cells<T>, blocks, kThreads, cells, active.as<uint32_t>(), counts.as<uint32_t>());
    const uint32_t listed = scan(active, places);
    queue.launch("scatter", scatter_cells, blocks, kThreads, size, active.as<uint32_t>(), places.as<uint32_t>(),
                 list.as<uint32_t>());
    result.active_cells = listed;
    result.triangles = scan(counts, firsts);
    require(result.triangles == triangles, "the textbook chain's triangles");
    queue.launch("triangles", write_triangles<T>, divide_up<uint32_t>(listed, kThreads), kThreads, cells, listed,
                 list.as<uint32_t>(), firsts.as<uint32_t>(), vertices.as<Vertex>());
  });
  return result;
}

}  // namespace

TextbookResult time_textbook(Backend& backend, const VolumeView& volume, double level, uint64_t triangles) {
  const StoredLevel stored = store_level(volume, level, Inside::above);
  return visit_type(volume.type, [&]<class T>(T) { return time_as<T>(backend, volume, stored, triangles); });
}

}  // namespace inkvis::bench

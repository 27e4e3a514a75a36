// Puts a CUDA strategy to work on active cells. Where the product selects in one kernel, a rival takes three steps:
// count the words, make the list, and count each group's triangles.
#include "inkvis/surface/cuda/selector.cuh"

#include "inkvis/lab/cuda/strategy_kernels.cuh"
#include "inkvis/lab/rivals.hpp"
#include "inkvis/surface/cuda/emit.cuh"
#include "inkvis/surface/cuda/select.cuh"

namespace inkvis::cuda {
namespace {

using namespace selecting;

constexpr uint32_t kGroupsPerWarp = 8;
constexpr uint32_t kTileCells = kThreads * kGroupsPerWarp;

/// Lane i of a warp ends up with the triangles of the warp's i-th group.
__global__ void __launch_bounds__(kThreads)
    sum_groups(Selection selection, const CaseTable* cases, Workspace workspace) {
  const uint64_t size = lesser(selection.counts->listed, selection.list.capacity);
  const auto tiles = static_cast<uint32_t>(divide_up<uint64_t>(size, kTileCells));
  if (blockIdx.x >= tiles) return;
  Reservation<kThreads, Order::kept> tile(workspace, tiles);
  const uint64_t first_group = (static_cast<uint64_t>(tile.index()) * kWarps + warp_index()) * kGroupsPerWarp;
  uint32_t own = 0;
#pragma unroll
  for (uint32_t i = 0; i < kGroupsPerWarp; ++i) {
    const uint64_t entry = (first_group + i) * kGroupCells + lane_index();
    const uint32_t cell_case = entry < size ? case_of(selection.plane, selection.list.cells[entry]) : 0;
    const uint32_t sum = warp_sum(cases->cases[cell_case].count());
    if (lane_index() == i) own = sum;
  }
  const uint64_t first_triangle = tile.reserve(own, nullptr);
  if (own != 0) selection.list.first_triangle[first_group + lane_index()] = static_cast<uint32_t>(first_triangle);
}

class RivalSelector final : public cuda::Selector {
 public:
  RivalSelector(Device& device, const Strategy& strategy)
      : device_(device), queue_(*device.queue()), name_(strategy.info.name), kernels_(*strategy.kernels) {}

  bool makes_list() const override { return kernels_.list_flags != nullptr; }

  uint64_t prepare(const BitPlane& plane, CellList& list) override {
    const uint64_t bytes = kernels_.scratch_bytes(CellId{plane.words} * kWordBits);
    lab::reserve_scratch(device_, scratch_, name_, bytes);
    if (kernels_.list_cells != nullptr) return bytes;
    list.flags = flags_.reserve_for<uint32_t>(plane.words);
    return bytes + plane.words * sizeof(uint32_t);
  }

  void select(const Selection& selection, const CaseTable* cases, Compactor& compactor) override {
    launch_selection<Order::kept, false>("count words", selection, queue_, compactor);
    if (!makes_list()) return;
    const CellList& list = selection.list;
    const ListJob job{queue_, compactor, scratch_, {list.cells, list.capacity, &selection.counts->listed}};
    if (kernels_.list_cells != nullptr) {
      kernels_.list_cells({selection.plane, selection.plane.words}, job);
    } else {
      kernels_.list_flags({list.flags, selection.plane.words}, job);
    }
    const auto tiles = static_cast<uint32_t>(divide_up<uint64_t>(list.capacity, kTileCells));
    compactor.reserve(tiles);
    queue_.launch("count groups", sum_groups, tiles, kThreads, selection, cases, compactor.workspace());
  }

  void emit(const VolumeView& volume, const StoredLevel& level, Int3 offset, const Selection& selection,
            const CaseTable* cases, const MeshSpan& mesh) override {
    if (makes_list()) return cuda::emit(volume, level, offset, selection, cases, mesh, queue_);
    visit_type(volume.type, [&]<class T>(T) {
      emitting::launch_emit<T, false>(VertexMaker<T>(volume, level, offset), selection, cases, mesh, queue_);
    });
  }

 private:
  Device& device_;
  Queue& queue_;
  std::string_view name_;
  const StrategyKernels& kernels_;
  Buffer scratch_{device_.memory()};
  Buffer flags_{device_.memory()};
};

}  // namespace
}  // namespace inkvis::cuda

std::unique_ptr<inkvis::surface::Selector> inkvis::lab::make_cuda_selector(Device& device, std::string_view strategy) {
  return std::make_unique<cuda::RivalSelector>(device, cuda::strategy_named(strategy));
}

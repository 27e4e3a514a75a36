// Puts a CUDA strategy to work on active cells.
#include "inkvis/surface/cuda/selector.cuh"

#include "inkvis/lab/cuda/strategy_kernels.cuh"
#include "inkvis/surface/cuda/emit.cuh"

namespace inkvis::cuda {
namespace {

using namespace surface;

class RivalSelector final : public cuda::Selector {
 public:
  RivalSelector(Device& device, const Strategy& strategy)
      : queue_(*device.queue()),
        kernels_(*strategy.kernels),
        bench_(device, strategy.info.name),
        flags_(device.memory()) {}

  bool makes_list() const override { return kernels_.makes_list; }

  uint64_t prepare(Selection& selection) override {
    const uint64_t bytes = bench_.prepare([&](Job& job) { kernels_.select_cells(job, {selection, nullptr}); });
    if (makes_list()) return bytes;
    selection.list.flags = flags_.reserve_for<uint32_t>(selection.plane.words);
    return bytes + selection.plane.words * sizeof(uint32_t);
  }

  void select(const Selection& selection, const CaseTable* cases) override {
    bench_.run([&](Job& job) { kernels_.select_cells(job, {selection, cases}); });
  }

  void emit(const VolumeView& volume, const StoredLevel& level, Int3 offset, const Selection& selection,
            const CaseTable* cases, const MeshSpan& mesh) override {
    if (makes_list()) return cuda::emit(volume, level, offset, selection, cases, mesh, queue_);
    visit_type(volume.type, [&]<class T>(T) {
      emitting::launch_emit<T, false>(VertexMaker<T>(volume, level, offset), selection, cases, mesh, queue_);
    });
  }

 private:
  Queue& queue_;
  const StrategyKernels& kernels_;
  Workbench bench_;
  Buffer flags_;
};

}  // namespace
}  // namespace inkvis::cuda

std::unique_ptr<inkvis::surface::Selector> inkvis::lab::make_cuda_selector(Device& device, std::string_view strategy) {
  return std::make_unique<cuda::RivalSelector>(device, cuda::strategy_named(strategy));
}

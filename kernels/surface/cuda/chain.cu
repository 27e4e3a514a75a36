// Drives the CUDA stages, and owns their scratch memory between runs.
#include "inkvis/surface/chain.hpp"

#include "inkvis/surface/cap.hpp"
#include "inkvis/surface/cuda/selector.cuh"

namespace inkvis::cuda {
namespace {

using namespace surface;

/// The last stage takes what is left of `total`, and so also the time until the first had started.
StageTimes split(double total, const uint64_t (&started)[3]) {
  const auto until = [&](int stage) { return lesser(1e-6 * static_cast<double>(started[stage] - started[0]), total); };
  return {until(1), until(2) - until(1), total - until(2)};
}

class CudaChain final : public Chain {
 public:
  explicit CudaChain(Device& device) : device_(device), queue_(*device.queue()) {
    queue_.copy(cases_.data(), &case_table(), sizeof(CaseTable));
    queue_.clear(counts_.data(), counts_.size());
  }

  /// Runs in the hope that the last run's buffers are large enough, which saves a wait between the stages.
  void start(const ChainRun& run) override {
    run_ = run;
    mesh_ = run.target->room();
    if (has_cells()) return enqueue(kGroupCells);
    if (mesh_.draw != nullptr) queue_.clear(&mesh_.draw->indices, sizeof mesh_.draw->indices);
  }

  SurfaceReport finish() override {
    while (true) {
      // The chain's one wait: only the counts cross, to tell whether everything fitted.
      queue_.wait();
      if (!has_cells()) return {};
      read_counts();
      require_addressable(report_.size);
      const bool list_fitted = report_.active_cells <= list_capacity_;
      if (list_fitted && mesh_.size.holds(report_.size)) return report_;
      mesh_ = run_.target->reserve(report_.size);
      enqueue(list_fitted ? kGroupCells : with_headroom(report_.active_cells));
    }
  }

 private:
  Box box() const { return run_.request.box(run_.volume.extent); }
  bool has_cells() const { return box().has_cells(); }
  cuda::Selector* rival() const { return static_cast<cuda::Selector*>(run_.selector); }

  /// Allocates all that a run with room for at least `cells` active cells needs, and adds it up in the report.
  Selection prepare(uint64_t cells) {
    const BitPlane plane(run_.volume.extent, box());
    uint64_t& bytes = report_.scratch_bytes = compactor_.bytes();
    const auto words = [&](Buffer& buffer, uint64_t count) {
      bytes += count * sizeof(uint32_t);
      return buffer.reserve_for<uint32_t>(count);
    };

    Selection selection{plane, {}, counts_.as<SurfaceCounts>()};
    CellList& list = selection.list;
    if (rival() != nullptr) bytes += rival()->prepare(plane, list);
    selection.plane.bits = words(bits_, plane.words + selection_overhang(plane));
    selection.plane.first_vertex = words(first_vertex_, plane.words);
    if (rival() != nullptr && !rival()->makes_list()) {
      list.capacity = UINT64_MAX;
      list.first_triangle = words(first_triangle_, plane.words);
    } else {
      list.cells = cells_.reserve_for<CellId>(cells);
      list.capacity = cells_.size() / sizeof(CellId);
      list.first_triangle = words(first_triangle_, divide_up<uint64_t>(list.capacity, kGroupCells));
      bytes += cells_.size();
    }
    if (run_.request.cap) words(shell_vertices_, Shell::samples(plane.box.extent()));
    return selection;
  }

  void enqueue(uint64_t cells) {
    const NamedRange range("extract");
    const VolumeView& volume = run_.volume;
    const SurfaceRequest& request = run_.request;
    report_ = {};
    const Selection selection = prepare(cells);
    list_capacity_ = selection.list.capacity;
    mesh_.size = {lesser(mesh_.size.vertices, kMaxMeshSize.vertices),
                  lesser(mesh_.size.triangles, kMaxMeshSize.triangles)};
    const StoredLevel level = store_level(volume, request.level, request.inside);
    const auto* cases = cases_.as<CaseTable>();
    report_.used_index = index_pays(request, level);
    report_.cells = selection.list.cells;
    const int launches_before = queue_.launches();
    waits_before_ = queue_.waits();

    start_.record(queue_);
    if (report_.used_index) {
      classify_with_index(volume, level, *request.index, selection, queue_);
    } else {
      classify(volume, level, selection, queue_);
    }
    if (rival() != nullptr) {
      rival()->select(selection, cases, compactor_);
      rival()->emit(volume, level, request.offset, selection, cases, mesh_);
    } else {
      const bool ordered = ink_ordering(request.strategy) == Ordering::kept;
      select_in_kernel(selection, ordered ? compaction::Order::kept : compaction::Order::within_tile, queue_,
                       compactor_);
      emit(volume, level, request.offset, selection, cases, mesh_, queue_);
    }
    if (request.cap) emit_caps(request.offset, selection, shell_vertices_.as<uint32_t>(), mesh_, queue_, compactor_);
    end_.record(queue_);
    queue_.copy(host_counts_.data(), counts_.data(), sizeof(SurfaceCounts));
    report_.launches = queue_.launches() - launches_before;
  }

  void read_counts() {
    const SurfaceCounts& counts = *host_counts_.as<SurfaceCounts>();
    report_.active_cells = counts.cells;
    if (run_.request.cap) report_.caps = {counts.cap_vertices, counts.cap_triangles};
    report_.size = MeshSize{counts.vertices, counts.triangles} + report_.caps;
    report_.milliseconds = split(end_.milliseconds_since(start_), counts.started);
    report_.host_waits = queue_.waits() - waits_before_;
  }

  Device& device_;
  Queue& queue_;
  compaction::Compactor compactor_{1, check_compactor};
  Buffer cases_{sizeof(CaseTable), device_.overhead_memory()};
  Buffer counts_{sizeof(SurfaceCounts), device_.overhead_memory()};
  Buffer host_counts_{sizeof(SurfaceCounts), pinned_memory()};
  Buffer bits_{device_.memory()};
  Buffer first_vertex_{device_.memory()};
  Buffer cells_{device_.memory()};
  Buffer first_triangle_{device_.memory()};
  Buffer shell_vertices_{device_.memory()};
  Event start_;
  Event end_;

  /// Of the run that was enqueued last.
  ChainRun run_;
  MeshSpan mesh_;
  SurfaceReport report_;
  uint64_t list_capacity_ = 0;
  int waits_before_ = 0;
};

}  // namespace
}  // namespace inkvis::cuda

std::unique_ptr<inkvis::surface::Chain> inkvis::surface::make_cuda_chain(Device& device) {
  return std::make_unique<cuda::CudaChain>(device);
}

// Drives the CUDA stages, and owns their scratch memory between runs.
#include "inkvis/surface/chain.hpp"

#include <list>

#include "inkvis/surface/cap.hpp"
#include "inkvis/surface/cuda/selector.cuh"

namespace inkvis::cuda {
namespace {

using namespace surface;

/// Sets the times of the stages from `from` on. The last takes what is left of `total`, and so also the time until the
/// first had started.
void split(double total, const uint64_t (&started)[3], Stage from, StageTimes& times) {
  const int first = static_cast<int>(from);
  const auto until = [&](int stage) {
    return lesser(1e-6 * static_cast<double>(started[stage] - started[first]), total);
  };
  if (from == Stage::classify) times.classify = until(1);
  if (from != Stage::emit) times.select = until(2) - until(1);
  times.emit = total - until(2);
}

/// One extraction, from its start to its finish.
struct StartedRun {
  ChainRun asked;
  MeshSpan mesh;
  SurfaceReport report;
  /// The stage that its latest attempt began with.
  Stage from = Stage::classify;
  uint64_t list_capacity = 0;
  int waits_before = 0;
  Buffer host_counts{sizeof(SurfaceCounts), pinned_memory()};
  /// Null where the system could not pin them.
  SurfaceCounts* mapped_counts = static_cast<SurfaceCounts*>(mapped_address(host_counts.data()));
  Event start;
  Event end;

  Box box() const { return asked.request.box(asked.volume.extent); }
  cuda::Selector* rival() const { return static_cast<cuda::Selector*>(asked.selector); }
};

class CudaChain final : public Chain {
 public:
  explicit CudaChain(Device& device) : device_(device), queue_(*device.queue()) {
    queue_.copy(cases_.data(), &case_table(), sizeof(CaseTable));
    queue_.clear(counts_.data(), counts_.size());
  }

  /// Runs in the hope that the last run's buffers are large enough, which saves a wait between the stages.
  void start(const ChainRun& asked) override {
    if (spare_.empty()) spare_.emplace_back();
    StartedRun& run = spare_.front();
    run.asked = asked;
    run.report = {};
    run.mesh = asked.target->room();
    if (run.box().has_cells()) {
      enqueue(run, Stage::classify, kGroupCells);
    } else if (run.mesh.draw != nullptr) {
      queue_.clear(&run.mesh.draw->indices, sizeof run.mesh.draw->indices);
    }
    started_.splice(started_.end(), spare_, spare_.begin());
  }

  SurfaceReport finish() override {
    spare_.splice(spare_.begin(), started_, started_.begin());
    StartedRun& run = spare_.front();
    const SurfaceReport& report = run.report;
    while (true) {
      // The chain's one wait: only the counts cross, to tell whether everything fitted.
      queue_.wait();
      if (!run.box().has_cells()) return {};
      read_counts(run);
      require_addressable(report.size);
      const bool list_fitted = report.active_cells <= run.list_capacity;
      if (list_fitted && run.mesh.size.holds(report.size)) return report;
      run.mesh = run.asked.target->reserve(report.size);
      // What the earlier stages left still stands, unless another run has used the scratch memory since.
      const Stage from = in_scratch_ != &run ? Stage::classify : list_fitted ? Stage::emit : Stage::select;
      enqueue(run, from, list_fitted ? kGroupCells : with_headroom(report.active_cells));
    }
  }

 private:
  /// Allocates all that a run with room for at least `cells` active cells needs, and adds it up in the report.
  Selection prepare(StartedRun& run, uint64_t cells) {
    const BitPlane plane(run.asked.volume.extent, run.box());
    uint64_t& bytes = run.report.scratch_bytes = compactor_.bytes();
    const auto words = [&](Buffer& buffer, uint64_t count) {
      bytes += count * sizeof(uint32_t);
      return buffer.reserve_for<uint32_t>(count);
    };

    // Sending the counts from emit saves a copy after it, but the caps' come later.
    Selection selection{plane, {}, counts_.as<SurfaceCounts>(), run.asked.request.cap ? nullptr : run.mapped_counts};
    CellList& list = selection.list;
    selection.plane.bits = words(bits_, plane.words + selection_overhang(plane));
    selection.plane.first_vertex = words(first_vertex_, plane.words);
    if (run.rival() != nullptr && !run.rival()->makes_list()) {
      list.capacity = UINT64_MAX;
      list.first_triangle = words(first_triangle_, plane.words);
    } else {
      list.cells = cells_.reserve_for<CellId>(cells);
      list.capacity = cells_.size() / sizeof(CellId);
      list.first_triangle = words(first_triangle_, divide_up<uint64_t>(list.capacity, kGroupCells));
      bytes += cells_.size();
    }
    if (run.rival() != nullptr) bytes += run.rival()->prepare(selection);
    if (run.asked.request.cap) words(shell_vertices_, Shell::samples(plane.box.extent()));
    return selection;
  }

  void enqueue(StartedRun& run, Stage from, uint64_t cells) {
    const NamedRange range("extract");
    const VolumeView& volume = run.asked.volume;
    const SurfaceRequest& request = run.asked.request;
    const StoredLevel level = store_level(volume, request.level, request.inside);
    run.from = from;
    run.report.used_index = index_pays(request, level);
    in_scratch_ = &run;
    const Selection selection = prepare(run, cells);
    run.list_capacity = selection.list.capacity;
    run.mesh.size = {lesser(run.mesh.size.vertices, kMaxMeshSize.vertices),
                     lesser(run.mesh.size.triangles, kMaxMeshSize.triangles)};
    const auto* cases = cases_.as<CaseTable>();
    run.report.cells = selection.list.cells;
    const int launches_before = queue_.launches();
    run.waits_before = queue_.waits();

    run.start.record(queue_);
    if (from == Stage::classify && run.report.used_index) {
      classify_with_index(volume, level, *request.index, selection, queue_);
    } else if (from == Stage::classify) {
      classify(volume, level, selection, queue_);
    }
    if (from != Stage::emit && run.rival() != nullptr) {
      run.rival()->select(selection, cases);
    } else if (from != Stage::emit) {
      const bool ordered = ink_ordering(request.strategy) == Ordering::kept;
      select_in_kernel(selection, ordered ? compaction::Order::kept : compaction::Order::within_tile, queue_,
                       compactor_);
    }
    if (run.rival() != nullptr) {
      run.rival()->emit(volume, level, request.offset, selection, cases, run.mesh);
    } else {
      emit(volume, level, request.offset, selection, cases, run.mesh, queue_);
    }
    if (request.cap) emit_caps(request.offset, selection, shell_vertices_.as<uint32_t>(), run.mesh, queue_, compactor_);
    if (selection.counts_on_host == nullptr) queue_.copy(run.host_counts.data(), counts_.data(), sizeof(SurfaceCounts));
    run.end.record(queue_);
    if (from == Stage::classify) run.report.launches = queue_.launches() - launches_before;
  }

  void read_counts(StartedRun& run) const {
    const SurfaceCounts& counts = *run.host_counts.as<SurfaceCounts>();
    run.report.active_cells = counts.cells;
    if (run.asked.request.cap) run.report.caps = {counts.cap_vertices, counts.cap_triangles};
    run.report.size = MeshSize{counts.vertices, counts.triangles} + run.report.caps;
    split(run.end.milliseconds_since(run.start), counts.started, run.from, run.report.milliseconds);
    if (run.from == Stage::classify) run.report.host_waits = queue_.waits() - run.waits_before;
  }

  Device& device_;
  Queue& queue_;
  compaction::Compactor compactor_{1, check_compactor};
  Buffer cases_{sizeof(CaseTable), device_.overhead_memory()};
  Buffer counts_{sizeof(SurfaceCounts), device_.overhead_memory()};
  Buffer bits_{device_.memory()};
  Buffer first_vertex_{device_.memory()};
  Buffer cells_{device_.memory()};
  Buffer first_triangle_{device_.memory()};
  Buffer shell_vertices_{device_.memory()};
  /// The run that was enqueued last.
  const StartedRun* in_scratch_ = nullptr;
  /// The runs that are under way, from the oldest, and those that keep their events for later ones.
  std::list<StartedRun> started_;
  std::list<StartedRun> spare_ = std::list<StartedRun>(1);
};

}  // namespace
}  // namespace inkvis::cuda

std::unique_ptr<inkvis::surface::Chain> inkvis::surface::make_cuda_chain(Device& device) {
  return std::make_unique<cuda::CudaChain>(device);
}

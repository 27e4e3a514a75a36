// Drives the CUDA stages, and owns their scratch memory between runs.
#include "inkvis/surface/chain.hpp"

#include <list>

#include "inkvis/surface/cap.hpp"
#include "inkvis/surface/cuda/bar_forecast.hpp"
#include "inkvis/surface/cuda/bars.cuh"
#include "inkvis/surface/cuda/selector.cuh"
#include "inkvis/surface/tuning.hpp"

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
  /// The room in its list, and the entries that it needs: cells, or else bars.
  uint64_t list_capacity = 0;
  uint64_t listed = 0;
  int launches_before = 0;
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
    queue_.clear(bar_totals_.data(), bar_totals_.size());
  }

  /// Runs in the hope that the last run's buffers are large enough, which saves a wait between the stages.
  void start(const ChainRun& asked) override {
    if (spare_.empty()) spare_.emplace_back();
    StartedRun& run = spare_.front();
    run.asked = asked;
    run.report = {};
    run.mesh = asked.target->room();
    if (run.box().has_cells()) {
      run.report.used_bars = takes_bars(run);
      enqueue(run, Stage::classify, 0);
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
      const bool list_fitted = run.listed <= run.list_capacity;
      if (list_fitted && run.mesh.size.holds(report.size)) return report;
      const bool changes_list = report.used_bars && !bars_pay(run);
      if (changes_list) {
        forecast_.note_too_sparse(run.asked.volume.samples, run.listed * sizeof(bars::ActiveBar) / sizeof(CellId));
        run.report.used_bars = false;
        run.listed = report.active_cells;
      }
      run.mesh = run.asked.target->reserve(report.size);
      // What the earlier stages left still stands, unless another run has used the scratch memory since.
      const bool stands = in_scratch_ == &run && !changes_list;
      const Stage from = !stands ? Stage::classify : list_fitted ? Stage::emit : Stage::select;
      enqueue(run, from, list_fitted && !changes_list ? 0 : with_headroom(run.listed));
    }
  }

 private:
  /// What bars may take beyond the memory of a list of cells.
  static constexpr uint64_t kBarSlack = 1 << 20;

  bool takes_bars(const StartedRun& run) const {
    const SurfaceRequest& request = run.asked.request;
    if (request.lists_cells || request.cap || request.strategy != kDefaultStrategy) return false;
    const BitPlane plane(run.asked.volume.extent, run.box());
    if (plane.words < queue_.multiprocessors() * tuning::kBarWordsPerMultiprocessor && !request.always_use_bars)
      return false;
    // A thin volume would fill little of its bars.
    const uint64_t words = uint64_t{bars::Bars(plane).count} * bars::kWords;
    return words <= uint64_t{plane.words} / 16 * 17 + kBarSlack / sizeof(uint32_t) &&
           !forecast_.is_too_sparse(run.asked.volume.samples);
  }

  /// Whether its bars fit in the memory that is there, or that its cells would take. With the index, they need no
  /// plane.
  bool bars_pay(const StartedRun& run) const {
    const uint64_t plane_bytes = run.report.used_index ? sample_count(run.asked.volume.extent) / 8 : 0;
    return run.listed * sizeof(bars::ActiveBar) <=
           greater<uint64_t>(list_.size(), run.report.active_cells * sizeof(CellId) + plane_bytes + kBarSlack);
  }

  /// Scratch memory, which is added up in the report.
  template <class T>
  static T* scratch(StartedRun& run, Buffer& buffer, uint64_t count) {
    run.report.scratch_bytes += count * sizeof(T);
    return buffer.reserve_for<T>(count);
  }

  /// These two enqueue the stages from `run.from` on, with room for at least `entries` in the list.
  void enqueue_by_cells(StartedRun& run, const StoredLevel& level, Selection selection, uint64_t entries) {
    const VolumeView& volume = run.asked.volume;
    const SurfaceRequest& request = run.asked.request;
    BitPlane& plane = selection.plane;
    CellList& list = selection.list;
    plane.bits = scratch<uint32_t>(run, bits_, plane.words + selection_overhang(plane));
    plane.first_vertex = scratch<uint32_t>(run, word_vertices_, plane.words);
    if (run.rival() != nullptr && !run.rival()->makes_list()) {
      list.capacity = UINT64_MAX;
      list.first_triangle = scratch<uint32_t>(run, group_starts_, plane.words);
    } else {
      list.capacity = greater<uint64_t>(greater<uint64_t>(entries, kGroupCells), list_.size() / sizeof(CellId));
      list.cells = scratch<CellId>(run, list_, list.capacity);
      list.first_triangle = scratch<uint32_t>(run, group_starts_, divide_up<uint64_t>(list.capacity, kGroupCells));
    }
    if (run.rival() != nullptr) run.report.scratch_bytes += run.rival()->prepare(selection);
    if (request.cap) scratch<uint32_t>(run, shell_vertices_, Shell::samples(plane.box.extent()));
    run.list_capacity = list.capacity;
    run.report.cells = list.cells;
    const auto* cases = cases_.as<CaseTable>();

    begin_timing(run);
    if (run.from == Stage::classify && run.report.used_index) {
      classify_with_index(volume, level, *request.index, selection, queue_);
    } else if (run.from == Stage::classify) {
      classify(volume, level, selection, queue_);
    }
    if (run.from != Stage::emit && run.rival() != nullptr) {
      run.rival()->select(selection, cases);
    } else if (run.from != Stage::emit) {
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
  }

  void enqueue_by_bars(StartedRun& run, const StoredLevel& level, Selection selection, uint64_t entries) {
    const VolumeView& volume = run.asked.volume;
    const SurfaceRequest& request = run.asked.request;
    bars::Bars bars(selection.plane);
    if (!run.report.used_index) selection.plane.bits = scratch<uint32_t>(run, bits_, selection.plane.words);
    bars.words = scratch<bars::WordVertices>(run, word_vertices_, uint64_t{bars.count} * bars::kWords);
    bars.first_vertex = scratch<uint32_t>(run, group_starts_, bars.count);
    const uint64_t held = greater<uint64_t>(greater<uint64_t>(entries, 1), list_.size() / sizeof(bars::ActiveBar));
    bars.active = scratch<bars::ActiveBar>(run, list_, held);
    run.list_capacity = bars.capacity = lesser(lesser<uint64_t>(held, bars.count), forecast_.room());

    const bool selects = run.from != Stage::emit;
    bars.totals = bar_totals_.as<bars::Totals>() + (selects ? 1 - totals_in_use_ : totals_in_use_);
    bars.next_totals = bar_totals_.as<bars::Totals>() + totals_in_use_;
    begin_timing(run);
    if (selects && run.report.used_index) {
      bars::select_with_index(volume, level, *request.index, selection, bars, queue_);
    } else if (selects) {
      if (run.from == Stage::classify) classify(volume, level, selection, queue_);
      bars::select(selection, bars, queue_);
    }
    if (selects) totals_in_use_ = 1 - totals_in_use_;
    bars::emit(volume, level, request.offset, selection, bars, cases_.as<CaseTable>(), run.mesh, queue_);
  }

  void begin_timing(StartedRun& run) {
    run.launches_before = queue_.launches();
    run.waits_before = queue_.waits();
    run.start.record(queue_);
  }

  void enqueue(StartedRun& run, Stage from, uint64_t entries) {
    const NamedRange range("extract");
    const SurfaceRequest& request = run.asked.request;
    const StoredLevel level = store_level(run.asked.volume, request.level, request.inside);
    run.from = from;
    run.report.used_index = index_pays(request, level);
    run.report.scratch_bytes = compactor_.bytes();
    run.mesh.size = {lesser(run.mesh.size.vertices, kMaxMeshSize.vertices),
                     lesser(run.mesh.size.triangles, kMaxMeshSize.triangles)};
    in_scratch_ = &run;
    // Sending the counts from emit saves a copy after it, but the caps' come later.
    const Selection selection{{run.asked.volume.extent, run.box()},
                              {},
                              counts_.as<SurfaceCounts>(),
                              request.cap ? nullptr : run.mapped_counts};
    if (run.report.used_bars) {
      enqueue_by_bars(run, level, selection, entries);
    } else {
      enqueue_by_cells(run, level, selection, entries);
    }
    if (selection.counts_on_host == nullptr) queue_.copy(run.host_counts.data(), counts_.data(), sizeof(SurfaceCounts));
    run.end.record(queue_);
    if (from == Stage::classify) run.report.launches = queue_.launches() - run.launches_before;
  }

  void read_counts(StartedRun& run) {
    const SurfaceCounts& counts = *run.host_counts.as<SurfaceCounts>();
    run.report.active_cells = counts.cells;
    run.listed = run.report.used_bars ? counts.bars : counts.cells;
    if (run.report.used_bars) forecast_.note_bars(counts.bars);
    forecast_.note_cells(counts.cells);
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
  Buffer word_vertices_{device_.memory()};
  /// Of active cells, with each group's first triangle; or of active bars, with each bar's first vertex.
  Buffer list_{device_.memory()};
  Buffer group_starts_{device_.memory()};
  Buffer shell_vertices_{device_.memory()};
  /// Two, which take turns.
  Buffer bar_totals_{2 * sizeof(bars::Totals), device_.overhead_memory()};
  int totals_in_use_ = 0;
  BarForecast forecast_;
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

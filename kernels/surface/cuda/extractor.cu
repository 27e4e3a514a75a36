#include "inkvis/surface/cuda/extractor.cuh"

#include "inkvis/surface/cap.hpp"

namespace inkvis::cuda {

using namespace surface;

namespace {

/// The last stage takes what is left of `total`, and so also the time until the first had started.
StageTimes split(double total, const uint64_t (&started)[3]) {
  const auto until = [&](int stage) { return lesser(1e-6 * static_cast<double>(started[stage] - started[0]), total); };
  return {until(1), until(2) - until(1), total - until(2)};
}

}  // namespace

Extractor::Extractor(Queue& queue, compaction::Compactor& compactor, Buffer& strategy_scratch)
    : queue_(queue), compactor_(compactor), strategy_scratch_(strategy_scratch) {
  queue_.copy(cases_.data(), &case_table(), sizeof(CaseTable));
  queue_.clear(counts_.data(), counts_.size());
}

SurfaceReport Extractor::extract(const VolumeView& volume, const SurfaceRequest& request, MeshTarget& target) {
  const NamedRange range("extract");
  MeshSpan mesh = target.reserve({});
  const Box box = request.box(volume.extent);
  if (!box.has_cells()) {
    if (mesh.draw != nullptr) queue_.clear(&mesh.draw->indices, sizeof mesh.draw->indices);
    queue_.wait();
    return {};
  }
  const BitPlane plane(volume.extent, box);
  // Runs in the hope that the last run's buffers are large enough, which saves a wait between the stages.
  for (uint64_t cells = kGroupCells;;) {
    uint64_t scratch_bytes = 0;
    const Selection selection = prepare(plane, request, cells, scratch_bytes);
    mesh.size = {lesser(mesh.size.vertices, kMaxMeshSize.vertices),
                 lesser(mesh.size.triangles, kMaxMeshSize.triangles)};
    SurfaceReport report = run(volume, request, selection, mesh);
    report.scratch_bytes = scratch_bytes;
    require_addressable(report.size);
    if (report.active_cells <= selection.list.capacity && mesh.size.holds(report.size)) return report;
    if (report.active_cells > selection.list.capacity) cells = with_headroom(report.active_cells);
    mesh = target.reserve(report.size);
  }
}

Selection Extractor::prepare(const BitPlane& plane, const SurfaceRequest& request, uint64_t cells,
                             uint64_t& scratch_bytes) {
  const StrategyKernels& strategy = *strategy_named(request.strategy).kernels;
  scratch_bytes = strategy.scratch_bytes(CellId{plane.words} * kWordBits);
  reserve_strategy_scratch(strategy_scratch_, request.strategy, scratch_bytes);
  scratch_bytes += compactor_.bytes();
  const auto words = [&](Buffer& buffer, uint64_t count) {
    scratch_bytes += count * sizeof(uint32_t);
    return buffer.reserve_for<uint32_t>(count);
  };

  Selection selection{plane, {}, counts_.as<SurfaceCounts>()};
  CellList& list = selection.list;
  selection.plane.bits = words(bits_, plane.words + selection_overhang(plane));
  selection.plane.first_vertex = words(first_vertex_, plane.words);
  if (strategy.select_cells == nullptr && strategy.list_cells == nullptr) list.flags = words(flags_, plane.words);
  if (strategy.list_flags == nullptr) {
    list.capacity = std::numeric_limits<uint64_t>::max();
    list.first_triangle = words(first_triangle_, plane.words);
  } else {
    list.cells = cells_.reserve_for<CellId>(cells);
    list.capacity = cells_.size() / sizeof(CellId);
    list.first_triangle = words(first_triangle_, divide_up<uint64_t>(list.capacity, kGroupCells));
    scratch_bytes += cells_.size();
  }
  if (request.cap) words(shell_vertices_, Shell::samples(plane.box.extent()));
  return selection;
}

void Extractor::select(const Selection& selection, const StrategyKernels& strategy) {
  if (strategy.select_cells != nullptr) return strategy.select_cells(selection, queue_, compactor_);
  count_words(selection, queue_, compactor_);
  const CellList& list = selection.list;
  if (list.cells == nullptr) return;
  const ListJob job{queue_, compactor_, strategy_scratch_, {list.cells, list.capacity, &selection.counts->listed}};
  if (strategy.list_cells != nullptr) {
    strategy.list_cells({selection.plane, selection.plane.words}, job);
  } else {
    strategy.list_flags({list.flags, selection.plane.words}, job);
  }
  count_groups(selection, cases_.as<CaseTable>(), queue_, compactor_);
}

SurfaceReport Extractor::run(const VolumeView& volume, const SurfaceRequest& request, const Selection& selection,
                             const MeshSpan& mesh) {
  const StrategyKernels& strategy = *strategy_named(request.strategy).kernels;
  const StoredLevel level = store_level(volume, request.level, request.inside);
  SurfaceReport report;
  report.used_index = index_pays(request, level);
  queue_.restart_counts();

  start_.record(queue_);
  if (report.used_index) {
    classify_with_index(volume, level, *request.index, selection, queue_);
  } else {
    classify(volume, level, selection, queue_);
  }
  select(selection, strategy);
  emit(volume, level, request.offset, selection, cases_.as<CaseTable>(), mesh, queue_);
  if (request.cap) emit_caps(request.offset, selection, shell_vertices_.as<uint32_t>(), mesh, queue_, compactor_);
  end_.record(queue_);

  // The chain's one wait: only the counts cross, to tell whether everything fitted.
  queue_.copy(host_counts_.data(), counts_.data(), sizeof(SurfaceCounts));
  queue_.wait();
  const SurfaceCounts& counts = *host_counts_.as<SurfaceCounts>();
  report.active_cells = counts.cells;
  if (request.cap) report.caps = {counts.cap_vertices, counts.cap_triangles};
  report.size = MeshSize{counts.vertices, counts.triangles} + report.caps;
  report.milliseconds = split(end_.milliseconds_since(start_), counts.started);
  report.launches = queue_.launches();
  report.host_waits = queue_.waits();
  report.cells = selection.list.cells;
  return report;
}

}  // namespace inkvis::cuda

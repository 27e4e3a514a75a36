#include "inkvis/surface/cpu/extractor.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "inkvis/core/stopwatch.hpp"
#include "inkvis/surface/cap.hpp"

namespace inkvis::cpu {
namespace {

using namespace surface;

constexpr uint32_t kTileWords = tuning::kCpuTileWords;
constexpr uint32_t kTaskCells = tuning::kCpuEmitCells;
constexpr uint32_t kTaskGroups = kTaskCells / kGroupCells;

void classify(const VolumeView& volume, const StoredLevel& level, const BrickIndex* index, const BitPlane& plane) {
  const int64_t rows = divide_up(volume.extent.y, kBrickSide);
  tbb::parallel_for(int64_t{0}, rows * divide_up(volume.extent.z, kBrickSide), [&](int64_t i) {
    best_stages().classify(volume, level, index, plane, static_cast<int>(i % rows), static_cast<int>(i / rows));
  });
}

/// Counts every tile, places it, and writes its first vertices with its flags or its part of the list.
SinglePass::Counts sweep_words(const BitPlane& plane, Ordering ordering, const CellList& list) {
  SinglePass pass(divide_up(plane.words, kTileWords), ordering);
  pass.run([&](uint64_t tile) {
    const auto first = static_cast<uint32_t>(tile * kTileWords);
    const uint32_t count = std::min(kTileWords, plane.words - first);
    TileWords found;
    best_stages().find_words(plane, first, count, found);
    if (list.flags != nullptr) std::fill_n(list.flags + first, count, 0);
    best_stages().write_words(plane, found, pass.place(tile, found.totals), list);
  });
  return pass.totals();
}

Producer active_cells(const BitPlane& plane) {
  return {plane.words, kTileWords, [&plane](uint64_t first, uint32_t count, uint32_t* keep) {
            TileWords found;
            best_stages().find_words(plane, static_cast<uint32_t>(first), count, found);
            std::fill_n(keep, count, 0);
            for (uint32_t i = 0; i < found.count; ++i) keep[found.words[i].index - first] = found.words[i].active;
          }};
}

/// Calls `body(task, its cells, their number)`.
template <class Body>
void for_each_task(const CellList& list, uint64_t cells, Body body) {
  tbb::parallel_for(uint64_t{0}, divide_up<uint64_t>(cells, kTaskCells), [&](uint64_t task) {
    const uint64_t first = task * kTaskCells;
    body(task, list.cells + first, static_cast<uint32_t>(std::min<uint64_t>(kTaskCells, cells - first)));
  });
}

void count_tasks(const BitPlane& plane, const CellList& list, uint64_t cells) {
  for_each_task(list, cells, [&](uint64_t task, const CellId* ids, uint32_t count) {
    list.first_triangle[task * kTaskGroups] = best_stages().count_triangles(plane, ids, count);
  });
  uint32_t triangles = 0;
  for (uint64_t group = 0; group * kGroupCells < cells; group += kTaskGroups) {
    triangles += std::exchange(list.first_triangle[group], triangles);
  }
}

/// The outputs of the shell's samples or squares, counted by chunk so that they can be written in order.
class ShellScan {
 public:
  using Count = uint32_t (Shell::*)(uint64_t) const;
  using Write = void (Shell::*)(uint64_t, uint64_t, const MeshSpan&) const;

  ShellScan(const Shell& shell, uint64_t items, Count count)
      : shell_(shell), items_(items), count_(count), starts_(divide_up(items, kChunk) + 1) {
    for_each_chunk([&](uint64_t chunk, uint64_t item, uint64_t end) {
      uint64_t sum = 0;
      for (; item < end; ++item) sum += (shell_.*count_)(item);
      starts_[chunk] = sum;
    });
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), uint64_t{0});
  }

  uint64_t total() const { return starts_.back(); }

  void write(Write write_item, uint64_t first, const MeshSpan& mesh) const {
    for_each_chunk([&](uint64_t chunk, uint64_t item, uint64_t end) {
      for (uint64_t place = starts_[chunk]; item < end && place < starts_[chunk + 1]; ++item) {
        const uint32_t count = (shell_.*count_)(item);
        if (count != 0) (shell_.*write_item)(item, first + place, mesh);
        place += count;
      }
    });
  }

 private:
  static constexpr uint64_t kChunk = 4096;

  template <class Body>
  void for_each_chunk(Body body) const {
    tbb::parallel_for(size_t{0}, starts_.size() - 1,
                      [&](size_t chunk) { body(chunk, chunk * kChunk, std::min(items_, (chunk + 1) * kChunk)); });
  }

  const Shell& shell_;
  uint64_t items_;
  Count count_;
  std::vector<uint64_t> starts_;
};

}  // namespace

CellList Extractor::make_list(uint64_t cells) {
  cells_.reserve_for<CellId>(cells);
  const uint64_t capacity = cells_.size() / sizeof(CellId);
  return {cells_.as<CellId>(), first_triangle_.reserve_for<uint32_t>(divide_up<uint64_t>(capacity, kGroupCells)),
          capacity};
}

SinglePass::Counts Extractor::select(const BitPlane& plane, const Strategy& strategy, CellList& list,
                                     MeshTarget& target) {
  // A mesh that is refused must not leave a list of its size behind.
  const auto admit = [&](const SinglePass::Counts& counts) {
    require_addressable({counts[1], counts[2]});
    if (counts[0] > cells_.size() / sizeof(CellId)) target.reserve({counts[1], counts[2]});
  };
  if (strategy.fuses) {
    // Pages cost nothing until they are written, so a generous first guess usually saves a second sweep.
    list = make_list(plane.words * uint64_t{2});
    const SinglePass::Counts counts = sweep_words(plane, strategy.info.ordering, list);
    if (counts[0] <= list.capacity) return counts;
    admit(counts);
    list = make_list(with_headroom(counts[0]));
    return sweep_words(plane, strategy.info.ordering, list);
  }
  const CellList flags_only{.flags = strategy.info.in_kernel ? nullptr : flags_.reserve_for<uint32_t>(plane.words)};
  const SinglePass::Counts counts = sweep_words(plane, Ordering::kept, flags_only);
  admit(counts);
  list = make_list(counts[0]);
  strategy.list(strategy.info.in_kernel ? active_cells(plane) : Producer::of_flags(flags_only.flags, plane.words),
                {list.cells, list.capacity}, strategy_scratch_);
  count_tasks(plane, list, counts[0]);
  return counts;
}

SurfaceReport Extractor::extract(const VolumeView& volume, const SurfaceRequest& request, MeshTarget& target) {
  const Strategy& strategy = strategy_named(request.strategy);
  const Box box = request.box(volume.extent);
  if (!box.has_cells()) {
    if (DrawCommand* draw = target.reserve({}).draw) draw->indices = 0;
    return {};
  }
  BitPlane plane(volume.extent, box);
  strategy.reserve_scratch(strategy_scratch_, CellId{plane.words} * kWordBits);
  plane.bits = bits_.reserve_for<uint32_t>(plane.words + selection_overhang(plane));
  plane.first_vertex = first_vertex_.reserve_for<uint32_t>(plane.words);
  const StoredLevel level = store_level(volume, request.level, request.inside);
  SurfaceReport report;
  report.used_index = index_pays(request, level);

  Stopwatch stopwatch;
  classify(volume, level, report.used_index ? request.index : nullptr, plane);
  report.milliseconds.classify = stopwatch.lap();

  CellList list;
  const auto [cells, vertices, triangles] = select(plane, strategy, list, target);
  report.milliseconds.select = stopwatch.lap();

  const uint64_t shell_samples = request.cap ? Shell::samples(box.extent()) : 0;
  const Shell shell(plane, request.offset, shell_vertices_.reserve_for<uint32_t>(shell_samples));
  const ShellScan cap_vertices(shell, shell_samples, &Shell::count_vertices);
  const ShellScan cap_triangles(shell, request.cap ? shell.squares() : 0, &Shell::count_triangles);
  report.caps = {cap_vertices.total(), cap_triangles.total()};
  report.size = MeshSize{vertices, triangles} + report.caps;
  require_addressable(report.size);
  const MeshSpan mesh = target.reserve(report.size);
  for_each_task(list, cells, [&](uint64_t task, const CellId* ids, uint32_t count) {
    best_stages().emit(volume, level, request.offset, plane, ids, count, list.first_triangle[task * kTaskGroups], mesh);
  });
  cap_vertices.write(&Shell::write_vertex, vertices, mesh);
  cap_triangles.write(&Shell::write_triangles, triangles, mesh);
  if (mesh.draw != nullptr) mesh.draw->indices = static_cast<uint32_t>(report.size.triangles * 3);
  report.milliseconds.emit = stopwatch.lap();

  report.active_cells = cells;
  report.cells = list.cells;
  report.scratch_bytes =
      ((strategy.info.in_kernel ? 2 : 3) * uint64_t{plane.words} + shell_samples) * sizeof(uint32_t) +
      cells * sizeof(CellId) + strategy.scratch_bytes(CellId{plane.words} * kWordBits);
  return report;
}

}  // namespace inkvis::cpu

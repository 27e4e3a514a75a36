// Drives the CPU stages, and owns their scratch memory between runs.
#include "inkvis/surface/chain.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <numeric>

#include "inkvis/core/stopwatch.hpp"
#include "inkvis/surface/cap.hpp"
#include "inkvis/surface/cpu/selector.hpp"

namespace inkvis::cpu {
namespace {

using namespace surface;

constexpr uint32_t kTileWords = tuning::kCpuTileWords;
constexpr uint32_t kTaskCells = tuning::kCpuEmitCells;

void classify(const VolumeView& volume, const StoredLevel& level, const BrickIndex* index, const BitPlane& plane) {
  const int64_t rows = divide_up(volume.extent.y, kBrickSide);
  tbb::parallel_for(int64_t{0}, rows * divide_up(volume.extent.z, kBrickSide), [&](int64_t i) {
    best_stages().classify(volume, level, index, plane, static_cast<int>(i % rows), static_cast<int>(i / rows));
  });
}

/// Has each huge page of these blocks, whose contents are dead, touched by one thread. Otherwise all the threads that
/// reach a fresh page clear a copy of it, and wait for that, page after page.
void touch_pages(std::initializer_list<std::span<std::byte>> blocks) {
  std::vector<std::byte*> pages;
  for (const std::span<std::byte> block : blocks) {
    for (size_t at = 0; block.size() >= kHugePageBytes && at < block.size(); at += kHugePageBytes)
      pages.push_back(&block[at]);
  }
  tbb::parallel_for(size_t{0}, pages.size(), [&](size_t i) { *pages[i] = {}; });
}

template <class T>
std::span<std::byte> bytes_of(T* items, uint64_t count) {
  return std::as_writable_bytes(std::span(items, count));
}

/// Counts every tile, places it, and writes its first vertices and its part of the list.
SinglePass::Counts sweep_words(const BitPlane& plane, Ordering ordering, const CellList& list) {
  SinglePass pass(divide_up(plane.words, kTileWords), ordering);
  pass.run([&](uint64_t tile) {
    const auto first = static_cast<uint32_t>(tile * kTileWords);
    const uint32_t count = std::min(kTileWords, plane.words - first);
    TileWords found;
    best_stages().find_words(plane, first, count, found);
    best_stages().write_words(plane, found, pass.place(tile, found.totals), list);
  });
  return pass.totals();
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

class CpuChain final : public Chain {
 public:
  explicit CpuChain(Device& device) : device_(device) {}

  void start(const ChainRun& run) override {
    device_.on_threads(
        [&] { report_ = extract(run.volume, run.request, *run.target, static_cast<cpu::Selector*>(run.selector)); });
  }

  SurfaceReport finish() override { return report_; }

 private:
  CellList make_list(uint64_t cells) {
    cells_.reserve_for<CellId>(cells);
    const uint64_t capacity = cells_.size() / sizeof(CellId);
    return {cells_.as<CellId>(), first_triangle_.reserve_for<uint32_t>(divide_up<uint64_t>(capacity, kGroupCells)),
            capacity};
  }

  /// Pages cost nothing until they are written, so a generous guess usually saves a second sweep. Small scans are
  /// densest.
  CellList guess_list(const BitPlane& plane) {
    constexpr uint64_t kFewCells = 1 << 22;
    const uint64_t words = plane.words;
    const uint64_t guess = std::max(2 * words, std::min(6 * words, kFewCells));
    return make_list(std::clamp<uint64_t>(device_.budget().left() / 8 / sizeof(CellId), 1, guess));
  }

  /// A mesh that is refused must not leave a list of its size behind, so its target is asked first.
  void admit(const SinglePass::Counts& counts, MeshTarget& target) const {
    require_addressable({counts[1], counts[2]});
    if (counts[0] > cells_.size() / sizeof(CellId)) target.reserve({counts[1], counts[2]});
  }

  /// Returns the numbers of cells, vertices and triangles, and leaves the cells in `list`, which grows if it must.
  SinglePass::Counts select(const BitPlane& plane, Ordering ordering, cpu::Selector* rival, CellList& list,
                            MeshTarget& target) {
    const auto sweep = [&] {
      return rival != nullptr ? rival->select(plane, list) : sweep_words(plane, ordering, list);
    };
    const SinglePass::Counts counts = sweep();
    if (counts[0] <= list.capacity) return counts;
    admit(counts, target);
    list = make_list(with_headroom(counts[0]));
    return sweep();
  }

  SurfaceReport extract(const VolumeView& volume, const SurfaceRequest& request, MeshTarget& target,
                        cpu::Selector* rival) {
    const Box box = request.box(volume.extent);
    if (!box.has_cells()) {
      if (DrawCommand* draw = target.room().draw) draw->indices = 0;
      return {};
    }
    BitPlane plane(volume.extent, box);
    const uint64_t rival_bytes = rival != nullptr ? rival->prepare(plane) : 0;
    plane.bits = bits_.reserve_for<uint32_t>(plane.words + selection_overhang(plane));
    plane.first_vertex = first_vertex_.reserve_for<uint32_t>(plane.words);
    const StoredLevel level = store_level(volume, request.level, request.inside);
    SurfaceReport report;
    report.used_index = index_pays(request, level);

    Stopwatch stopwatch;
    CellList list = guess_list(plane);
    // Of the list, only as much as keeps the threads busy.
    const uint64_t first_cells = tbb::this_task_arena::max_concurrency() / 4 * (kHugePageBytes / sizeof(CellId));
    touch_pages({bytes_of(plane.bits, plane.words), bytes_of(plane.first_vertex, plane.words),
                 bytes_of(list.cells, std::min(list.capacity, first_cells))});
    classify(volume, level, report.used_index ? request.index : nullptr, plane);
    report.milliseconds.classify = stopwatch.lap();

    const auto [cells, vertices, triangles] = select(plane, ink_ordering(request.strategy), rival, list, target);
    report.milliseconds.select = stopwatch.lap();

    const uint64_t shell_samples = request.cap ? Shell::samples(box.extent()) : 0;
    const Shell shell(plane, request.offset, shell_vertices_.reserve_for<uint32_t>(shell_samples));
    const ShellScan cap_vertices(shell, shell_samples, &Shell::count_vertices);
    const ShellScan cap_triangles(shell, request.cap ? shell.squares() : 0, &Shell::count_triangles);
    report.caps = {cap_vertices.total(), cap_triangles.total()};
    report.size = MeshSize{vertices, triangles} + report.caps;
    require_addressable(report.size);
    const MeshSpan mesh = target.reserve(report.size);
    touch_pages({bytes_of(mesh.vertices, report.size.vertices), bytes_of(mesh.indices, 3 * report.size.triangles)});
    for_each_task(list, cells, [&](uint64_t task, const CellId* ids, uint32_t count) {
      emit(volume, level, request.offset, plane, {ids, count}, list.first_triangle[task * kTaskGroups], mesh);
    });
    cap_vertices.write(&Shell::write_vertex, vertices, mesh);
    cap_triangles.write(&Shell::write_triangles, triangles, mesh);
    if (mesh.draw != nullptr) mesh.draw->indices = static_cast<uint32_t>(report.size.triangles * 3);
    report.milliseconds.emit = stopwatch.lap();

    report.active_cells = cells;
    report.cells = list.cells;
    report.scratch_bytes =
        (2 * uint64_t{plane.words} + shell_samples) * sizeof(uint32_t) + cells * sizeof(CellId) + rival_bytes;
    return report;
  }

  Device& device_;
  Buffer bits_{device_.memory()};
  Buffer first_vertex_{device_.memory()};
  Buffer cells_{device_.memory()};
  Buffer first_triangle_{device_.memory()};
  Buffer shell_vertices_{device_.memory()};
  SurfaceReport report_;
};

}  // namespace

void for_each_task(const CellList& list, uint64_t cells,
                   const std::function<void(uint64_t, const CellId*, uint32_t)>& body) {
  tbb::parallel_for(uint64_t{0}, divide_up<uint64_t>(cells, kTaskCells), [&](uint64_t task) {
    const uint64_t first = task * kTaskCells;
    body(task, list.cells + first, static_cast<uint32_t>(std::min<uint64_t>(kTaskCells, cells - first)));
  });
}

}  // namespace inkvis::cpu

std::unique_ptr<inkvis::surface::Chain> inkvis::surface::make_cpu_chain(Device& device) {
  return std::make_unique<cpu::CpuChain>(device);
}

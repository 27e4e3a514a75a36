// The label chain on dense maps: on a GPU, and on the CPU beside vtkSurfaceNets3D.
#include <tbb/global_control.h>

#include <set>
#include <thread>

#include "bench/grains.hpp"
#include "bench/peer.hpp"
#include "bench/sections.hpp"
#include "inkvis/labels/shells.hpp"

namespace inkvis::bench {
namespace {

/// A map in a device's memory, with the room that extracting it takes.
struct LabelRun {
  LabelRun(Device& on, const Grains& grains)
      : device(on),
        samples(make_grains(on, grains)),
        map{samples.data(), grains.type, cube(grains.side)},
        highest(grains.highest()) {}

  /// Wall time.
  double extract(WallExtractor& extractor, Walls& walls, int smoothing) const {
    Progress progress;
    const Stopwatch stopwatch;
    extractor.extract(map, {highest, Box::whole(map.extent), smoothing, {}}, walls, progress);
    device.wait();
    return stopwatch.milliseconds();
  }
  /// The same with all its memory allocated anew.
  double extract_anew(int smoothing) const {
    const Stopwatch stopwatch;
    WallExtractor extractor(device);
    Walls walls(device.memory());
    extract(extractor, walls, smoothing);
    return stopwatch.milliseconds();
  }

  Device& device;
  Buffer samples;
  VolumeView map;
  uint32_t highest;
};

/// The same walls, whatever the period. At 47, each grain has a label of its own.
constexpr Grains same_walls(int period, int side = 512) { return {side, {47, 47, 47}, period, SampleType::uint32}; }
/// Outside the targets' size of map. Its grains have about 300 voxels each, so that many need restoring.
constexpr int kSideOfTinyGrains = 320;

struct LabelTimes {
  double plain, smooth;
};

/// A tenth is allowed for noise, and for restoring the volumes of labels that are small.
void compare_with_fewest(const LabelTimes& times, const LabelTimes& fewest, const std::string& name, Report& report) {
  report.at_most(1.1, name, times.plain / fewest.plain);
  report.at_most(1.1, name + ", smoothed", times.smooth / fewest.smooth);
}

LabelTimes label_row(Device& device, const Grains& grains, Report& report) {
  const LabelRun run(device, grains);
  WallExtractor extractor(device);
  Walls walls(device.memory());
  const LabelTimes times{median_of([&] { return run.extract(extractor, walls, 0); }),
                         median_of([&] { return run.extract(extractor, walls, kLabelSmoothing); })};
  const double shells = median_of(
      [&] {
        const Stopwatch stopwatch;
        measure(device, shells_of(device, walls.span(), run.highest), {});
        return stopwatch.milliseconds();
      },
      3);
  const double scratch =
      static_cast<double>(extractor.scratch_bytes()) / static_cast<double>(sample_count(run.map.extent));
  report.row({{"map", fmt::format("{}^3 {}, {} labels", grains.side, name_of(grains.type), run.highest)},
              {"quads", walls.size.triangles / 2},
              {"plain", times.plain},
              {"smoothed", times.smooth},
              {"labels restored", uint64_t{extractor.restored_labels()}},
              {"shells and measures", shells},
              {"scratch bytes/voxel", report.at_most(1, "scratch of labels (bytes a voxel)", scratch)}});
  return times;
}

template <class Time>
double best_of(int repeats, Time time) {
  double best = INFINITY;
  for (int i = 0; i < repeats; ++i) best = std::min(best, time());
  return best;
}

}  // namespace

void run_labels(const Context& context) {
  const std::unique_ptr<Device> device = make_cuda_device();
  Report& report = context.report;
  report.section("Labels (ms) on " + device->info().name);
  const LabelTimes dense = label_row(*device, kDenseMap, report);
  report.at_most(4, "labels of a dense map (ms)", dense.plain);
  report.at_most(40, "labels of a dense map, smoothed (ms)", dense.smooth);

  std::optional<LabelTimes> fewest;
  for (const int period : {5, 14, 47}) {
    const LabelTimes times = label_row(*device, same_walls(period), report);
    if (!fewest) fewest = times;
    compare_with_fewest(times, *fewest, "many labels/few labels", report);
  }
  for (const int period : {5, 47}) label_row(*device, same_walls(period, kSideOfTinyGrains), report);
}

void run_cpu_labels(const Context& context) {
  constexpr int kLabelRepeats = 3;
  Report& report = context.report;
  report.section("Labels on the CPU (ms), allocating, on " + make_cpu_device()->info().name);
  for (const int threads : std::set{2, std::clamp<int>(std::thread::hardware_concurrency(), 2, 16)}) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    const std::unique_ptr<Device> device = make_cpu_device(threads);
    const LabelRun run(*device, kDenseMap);
    const LabelTimes ours{best_of(kLabelRepeats, [&] { return run.extract_anew(0); }),
                          best_of(kLabelRepeats, [&] { return run.extract_anew(kLabelSmoothing); })};
    std::vector<Report::Cell> cells{
        {"threads", static_cast<uint64_t>(threads)}, {"plain", ours.plain}, {"smoothed", ours.smooth}};
    if (!context.peer.empty()) {
      LabelTimes theirs{};
      uint64_t quads = 0;
      std::string version;
      ask_peer(context.peer, run.map, fmt::format("{} {} {}", run.highest, threads, kLabelRepeats)) >> theirs.plain >>
          theirs.smooth >> quads >> version;
      const std::string name = fmt::format("vtkSurfaceNets3D/ours, {} threads", threads);
      cells.insert(cells.end(),
                   {{"VTK " + version, theirs.plain},
                    {"VTK smoothed", theirs.smooth},
                    {"VTK's quads", quads},
                    {"ratio", report.at_least(3, name, theirs.plain / ours.plain)},
                    {"smoothed ratio", report.at_least(3, name + ", smoothed", theirs.smooth / ours.smooth)}});
    }
    report.row(cells);
  }

  const std::unique_ptr<Device> device = make_cpu_device();
  report.section("The same walls among more and more labels (ms), on " + device->info().name);
  const LabelRun runs[] = {{*device, same_walls(5)},
                           {*device, same_walls(14)},
                           {*device, same_walls(47)},
                           {*device, same_walls(5, kSideOfTinyGrains)},
                           {*device, same_walls(47, kSideOfTinyGrains)}};
  std::vector<LabelTimes> best(std::size(runs), {INFINITY, INFINITY});
  WallExtractor extractor(*device);
  Walls walls(device->memory());
  // The maps take turns, since a shared host's speed drifts by more than they differ.
  for (int repeat = 0; repeat < 2 * kLabelRepeats; ++repeat) {
    for (size_t i = 0; i < best.size(); ++i) {
      best[i] = {std::min(best[i].plain, runs[i].extract(extractor, walls, 0)),
                 std::min(best[i].smooth, runs[i].extract(extractor, walls, kLabelSmoothing))};
    }
  }
  for (size_t i = 0; i < best.size(); ++i) {
    report.row({{"side", static_cast<uint64_t>(runs[i].map.extent.x)},
                {"labels", uint64_t{runs[i].highest}},
                {"plain", best[i].plain},
                {"smoothed", best[i].smooth}});
    if (runs[i].map.extent.x == kSideOfTinyGrains) continue;
    compare_with_fewest(best[i], best[0], "many labels/few labels on the CPU", report);
  }
}

}  // namespace inkvis::bench

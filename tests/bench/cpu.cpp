// The CPU back end beside VTK's Flying Edges.
#include <fmt/core.h>
#include <tbb/global_control.h>

#include <set>
#include <thread>

#include "app/flying_edges.hpp"
#include "bench/peer.hpp"
#include "bench/sections.hpp"

namespace inkvis::bench {
namespace {

constexpr int kCpuRepeats = 7;

template <class Work>
double wall_time(Work work) {
  return median_of(
      [&] {
        const Stopwatch stopwatch;
        work();
        return stopwatch.milliseconds();
      },
      kCpuRepeats);
}

/// Has another VTK, in another process, time the same work. Returns its version and its time.
std::pair<std::string, double> time_peer(const std::string& command, const VolumeView& volume, double level,
                                         int threads, MeshSize expected) {
  double milliseconds = 0;
  MeshSize size;
  std::string version;
  ask_peer(command, volume, fmt::format("{:.17f} {} {}", level, threads, kCpuRepeats)) >> milliseconds >>
      size.vertices >> size.triangles >> version;
  require(size == expected, "the mesh of VTK " + version);
  return {version, milliseconds};
}

void row(const Subject& subject, int threads, const Context& context) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  const VolumeView volume = subject.volume->view();
  const SurfaceRequest request{.level = subject.level};
  MeshSize theirs;
  const double level = volume.rescale.to_sample(subject.level);
  const double linked = wall_time([&] { theirs = flying_edges(volume, level); });
  // Allocates the scratch memory anew too, as Flying Edges does.
  const double allocating = wall_time([&] {
    MeshBuffers mesh;
    require(make_cpu_backend(threads)->extract(volume, request, mesh).size == theirs, subject.name);
  });
  const auto backend = make_cpu_backend(threads);
  MeshBuffers mesh;
  StageTimes stages;
  const double reusing = wall_time([&] { stages = backend->extract(volume, request, mesh).milliseconds; });
  std::vector<Report::Cell> cells{
      {"volume", subject.name}, {"threads", static_cast<uint64_t>(threads)}, {"linked VTK", linked}};
  double best = linked;
  if (!context.peer.empty()) {
    const auto [version, time] = time_peer(context.peer, volume, level, threads, theirs);
    cells.push_back({"VTK " + version, time});
    best = std::min(best, time);
  }
  context.report.at_least(2, fmt::format("Flying Edges/allocating, {} threads", threads), best / allocating);
  cells.insert(cells.end(), {{"allocating", allocating},
                             {"reusing", reusing},
                             {"classify", stages.classify},
                             {"select", stages.select},
                             {"emit", stages.emit},
                             {"best VTK/allocating", best / allocating}});
  context.report.row(cells);
}

}  // namespace

void run_cpu(const Context& context) {
  const auto backend = make_cpu_backend();
  context.report.section("CPU (ms) on " + backend->device().name);
  const std::set<int> thread_counts{2, std::clamp<int>(std::thread::hardware_concurrency(), 2, 16)};
  const auto rows = [&](const Subject& subject) {
    for (const int threads : thread_counts) row(subject, threads, context);
  };
  for (const int periods : {1, 4}) {
    for (const SampleType type : {SampleType::uint8, SampleType::uint16, SampleType::float32})
      rows(gyroid(*backend, cube(512), periods, type));
  }
  for (const GivenFile& file : context.files) rows(from_file(*backend, file));
}

}  // namespace inkvis::bench

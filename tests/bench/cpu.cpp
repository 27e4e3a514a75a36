// The CPU back end beside VTK's Flying Edges.
#include <tbb/global_control.h>

#include <set>
#include <thread>

#include "app/flying_edges.hpp"
#include "bench/sections.hpp"

namespace inkvis::bench {
namespace {

template <class Work>
double wall_time(Work work) {
  return median_of(
      [&] {
        const Stopwatch stopwatch;
        work();
        return stopwatch.milliseconds();
      },
      5);
}

void row(const Subject& subject, int threads, Report& report) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  const VolumeView volume = subject.volume->view();
  const SurfaceRequest request{.level = subject.level};
  MeshSize theirs;
  const double peer = wall_time([&] { theirs = flying_edges(volume, volume.rescale.to_sample(subject.level)); });
  // Allocates the scratch memory anew too, as Flying Edges does.
  const double allocating = wall_time([&] {
    MeshBuffers mesh;
    require(make_cpu_backend(threads)->extract(volume, request, mesh).size == theirs, subject.name);
  });
  const auto backend = make_cpu_backend(threads);
  MeshBuffers mesh;
  StageTimes stages;
  const double reusing = wall_time([&] { stages = backend->extract(volume, request, mesh).milliseconds; });
  report.row({{"volume", subject.name},
              {"threads", static_cast<uint64_t>(threads)},
              {"VTK", peer},
              {"allocating", allocating},
              {"reusing", reusing},
              {"classify", stages.classify},
              {"select", stages.select},
              {"emit", stages.emit},
              {"VTK/allocating", report.at_least(2, "Flying Edges/allocating, " + std::to_string(threads) + " threads",
                                                 peer / allocating)},
              {"VTK/reusing", peer / reusing}});
}

}  // namespace

void run_cpu(const Context& context) {
  const auto backend = make_cpu_backend();
  context.report.section("CPU (ms) on " + backend->device().name);
  const std::set<int> thread_counts{2, std::clamp<int>(std::thread::hardware_concurrency(), 2, 16)};
  const auto rows = [&](const Subject& subject) {
    for (const int threads : thread_counts) row(subject, threads, context.report);
  };
  for (const int periods : {1, 4}) {
    for (const SampleType type : {SampleType::uint8, SampleType::uint16, SampleType::float32})
      rows(gyroid(*backend, cube(512), periods, type));
  }
  for (const GivenFile& file : context.files) rows(from_file(*backend, file));
}

}  // namespace inkvis::bench

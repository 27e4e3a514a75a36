// Smoothing and simplifying ten million triangles, and the whole job from samples to a written STL.
#include "bench/sections.hpp"
#include "engine/surface_set.hpp"
#include "inkvis/mesh/smoothing.hpp"
#include "mesh/writers.hpp"

namespace inkvis::bench {

void run_finishing(const Context& context) {
  constexpr int kPasses = 20, kBudget = 200000, kFewRepeats = 3;
  const std::unique_ptr<Device> device = make_cuda_device();
  Progress progress;
  const auto wall_time = [](auto work) {
    const Stopwatch stopwatch;
    work();
    return stopwatch.milliseconds();
  };
  context.report.section("Finishing, with allocation and waits (ms)");
  std::vector<Subject> subjects{gyroid(*device, cube(1024), 1, SampleType::float32)};
  for (const GivenFile& file : context.files) subjects.push_back(from_file(*device, file, 1024));
  for (const Subject& subject : subjects) {
    const auto extracted = [&] {
      SurfaceExtractor extractor(*device);
      return extract(extractor, *subject.volume, {.level = subject.level, .strategy = kOrderedStrategy}, Ordering::kept)
          .mesh;
    };
    const double smoothing = median_of(
        [&] {
          const Mesh mesh = extracted();
          return wall_time([&] { smooth_in_place(*device, mesh.span(), mesh.geometry, mesh.box, kPasses, progress); });
        },
        kFewRepeats);
    Mesh mesh = extracted();
    const double simplifying =
        median_of([&] { return wall_time([&] { simplify(*device, {&mesh, 1}, {kBudget}, progress); }); }, kFewRepeats);

    const auto path = std::filesystem::temp_directory_path() / "inkvis-bench.stl";
    const Extraction job{{{Level::of(subject.level)}}, true, {}, {.largest = true}, {kPasses, kBudget}};
    const auto write = [&] {
      write_mesh(make_surfaces(*device, subject.volume, job, {Measuring::none}, progress).world(), path, progress);
    };
    const double whole = median_of([&] { return wall_time(write); }, kFewRepeats);
    std::filesystem::remove(path);
    // The targets are for the gyroid's number of triangles.
    const auto against = [&](double limit, const char* name, double figure) {
      return &subject == subjects.data() ? context.report.at_most(limit, name, figure) : figure;
    };
    context.report.row({{"volume", subject.name},
                        {"triangles", mesh.span().size.triangles},
                        {"smooth", against(25, "smooth (ms)", smoothing)},
                        {"simplify", against(250, "simplify (ms)", simplifying)},
                        {"to STL", against(1200, "samples to a finished STL (ms)", whole)}});
  }
}

}  // namespace inkvis::bench

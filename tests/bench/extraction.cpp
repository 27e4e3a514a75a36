// Extraction on the GPU, beside the floor and the textbook chain.
#include "bench/sections.hpp"
#include "bench/textbook.hpp"
#include "inkvis/lab/copy_rate.hpp"
#include "inkvis/lab/verify.hpp"
#include "scene/value_text.hpp"

namespace inkvis::bench {
namespace {

constexpr SampleType kTypes[] = {SampleType::uint8, SampleType::uint16, SampleType::float32};

class Timer {
 public:
  explicit Timer(Report& report) {
    report.section("Device");
    report.row({{"name", backend().device().name},
                {"copy GB/s", copy_rate_ / 1e6},
                {"CUDA", backend().device().cuda_version}});
  }

  Backend& backend() const { return *backend_; }

  /// As the viewer asks for it.
  static SurfaceRequest cold(const Subject& subject) { return {.level = subject.level, .lists_cells = false}; }

  SurfaceRequest indexed(const Subject& subject) const {
    return {.level = subject.level, .index = &subject.volume->index(backend()), .lists_cells = false};
  }

  /// The report holds medians. Cells are checked against the plain reference, and triangles against the ordered mesh.
  SurfaceReport time(const Subject& subject, const SurfaceRequest& request) {
    SurfaceReport report;
    std::vector<double> classify, select;
    const double total = median_of([&] {
      report = backend().extract(subject.volume->view(), request, mesh_);
      classify.push_back(report.milliseconds.classify);
      select.push_back(report.milliseconds.select);
      return report.milliseconds.total();
    });
    require(ReferenceCells(backend(), subject.volume->view(), request).matches(backend(), report, Ordering::none),
            subject.name);
    const uint64_t made = fingerprint(backend(), mesh_.span(report.size));
    const SurfaceRequest ordered{.level = subject.level, .strategy = kOrderedStrategy};
    require(made == fingerprint(backend(), mesh_.span(backend().extract(subject.volume->view(), ordered, mesh_).size)),
            subject.name);
    report.milliseconds = {median(classify), median(select), total - median(classify) - median(select)};
    return report;
  }

  double milliseconds(const Subject& subject, const SurfaceRequest& request) {
    return time(subject, request).milliseconds.total();
  }

  struct Figures {
    double over_floor, ordered_over_cold, ordered_over_listed, textbook_over_cold, indexed;
  };

  /// Prints a full row.
  Figures row(const Subject& subject, Report& report) {
    const VolumeView volume = subject.volume->view();
    const SurfaceReport cold = time(subject, Timer::cold(subject));
    const double total = cold.milliseconds.total();
    const double floor = static_cast<double>(volume.bytes() + cold.size.bytes()) / copy_rate_;
    const double listed = milliseconds(subject, {.level = subject.level});
    const double ordered = milliseconds(subject, {.level = subject.level, .strategy = kOrderedStrategy});
    const TextbookResult textbook = time_textbook(backend(), volume, subject.level, cold.size.triangles);
    require(textbook.active_cells == cold.active_cells, "the textbook chain's cells");
    const Figures figures{total / floor, ordered / total, ordered / listed, textbook.milliseconds / total,
                          milliseconds(subject, indexed(subject))};
    report.row({{"volume", subject.name + (volume.bytes() <= backend().device().cache_bytes ? ", in L2" : "")},
                {"triangles", cold.size.triangles},
                {"floor", floor},
                {"cold", total},
                {"classify", cold.milliseconds.classify},
                {"select", cold.milliseconds.select},
                {"emit", cold.milliseconds.emit},
                {"cold/floor", figures.over_floor},
                {"by", cold.used_bars ? "bars" : "cells"},
                {"listed", listed},
                {"ordered", ordered},
                {"textbook/cold", figures.textbook_over_cold},
                {"indexed", figures.indexed}});
    return figures;
  }

 private:
  std::unique_ptr<Backend> backend_ = make_cuda_backend();
  double copy_rate_ = measure_copy_rate(*backend_);
  MeshBuffers mesh_{backend_->memory()};
};

void index_and_scratch(Timer& timer, Report& report) {
  report.section("The brick index, and scratch memory");
  for (const SampleType type : kTypes) {
    const Subject subject = gyroid(timer.backend(), cube(1024), 1, type);
    const VolumeView volume = subject.volume->view();
    const auto fresh = make_cuda_backend();
    MeshBuffers mesh(fresh->memory());
    const SurfaceReport first = fresh->extract(volume, Timer::cold(subject), mesh);
    const auto scratch = static_cast<double>(first.scratch_bytes);
    const double allowed =
        0.3 * static_cast<double>(sample_count(volume.extent)) + 16.0 * static_cast<double>(first.active_cells);
    report.at_most(1, "scratch/allowed", scratch / allowed);
    const auto scratch_of = [&](const SurfaceRequest& request) {
      return static_cast<double>(SurfaceExtractor(*fresh).extract(volume, request, mesh).scratch_bytes) / 1e6;
    };
    report.row({{"volume", subject.name},
                {"build index", time_on(*fresh, [&] { const BrickIndex index(*fresh, volume); })},
                {"index MB", static_cast<double>(subject.volume->index_if_made()->bytes()) / 1e6},
                {"scratch MB", scratch / 1e6},
                {"indexed MB", scratch_of(timer.indexed(subject))},
                {"listed MB", scratch_of({.level = subject.level})},
                {"allowed MB", allowed / 1e6}});
  }
  report.section("Noise, where every brick is active");
  Progress progress;
  const SharedVolume noise = load_to_show(timer.backend(), open_input({"builtin:noise:512"}, progress), progress);
  for (const double level : {0.5, 0.99, 0.999}) {
    const Subject subject{"512^3 float32 at " + std::to_string(level), noise, level};
    const double cold = timer.milliseconds(subject, Timer::cold(subject));
    report.row({{"volume", subject.name},
                {"cold", cold},
                {"listed", timer.milliseconds(subject, {.level = level})},
                {"indexed/cold", report.at_most(1.1, "indexed/cold, noise",
                                                timer.milliseconds(subject, timer.indexed(subject)) / cold)}});
  }
}

}  // namespace

void run_suite(const Context& context) {
  Timer timer(context.report);
  Report& report = context.report;
  report.section("The suite (ms)");
  std::vector<double> ratios;
  for (const int side : {512, 1024}) {
    for (const int periods : {1, 4}) {
      for (const SampleType type : kTypes) {
        const Timer::Figures figures = timer.row(gyroid(timer.backend(), cube(side), periods, type), report);
        ratios.push_back(figures.over_floor);
        report.at_most(1.15, "ordered/cold", figures.ordered_over_cold);
        report.at_most(1.15, "ordered/listed", figures.ordered_over_listed);
        report.at_least(4, "textbook/cold", figures.textbook_over_cold);
        if (side != 1024 || periods != 1) continue;
        report.at_most(0.35, "level change, 1024^3 p=1 (ms)", figures.indexed);
        if (type == SampleType::float32) report.at_most(1.2, "cold/floor, 1024^3 p=1 float32", figures.over_floor);
      }
    }
  }
  report.row({{"volume", "geometric mean"},
              {"cold/floor", report.at_most(1.7, "cold/floor, geometric mean", geometric_mean(ratios))}});
  index_and_scratch(timer, context.report);
}

void run_sizes(const Context& context) {
  Timer timer(context.report);
  context.report.section("Awkward sizes, per sample against the nearest cube");
  for (const auto& [extent, side] :
       {std::pair(Extent{1001, 999, 1003}, 1024), {cube(513), 512}, {{2048, 2048, 64}, 640}}) {
    for (const SampleType type : kTypes) {
      const Subject subject = gyroid(timer.backend(), extent, 1, type);
      const Subject even = gyroid(timer.backend(), cube(side), 1, type);
      const SurfaceReport ours = timer.time(subject, Timer::cold(subject));
      const SurfaceReport theirs = timer.time(even, Timer::cold(even));
      const double samples = static_cast<double>(sample_count(extent)) / static_cast<double>(sample_count(cube(side)));
      const double ratio = ours.milliseconds.total() / theirs.milliseconds.total() / samples;
      context.report.row({{"volume", subject.name},
                          {"cube", static_cast<uint64_t>(side)},
                          {"cold", ours.milliseconds.total()},
                          {"time ratio", context.report.at_most(1.15, to_text(extent) + " over its cube", ratio)},
                          {"classify ratio", ours.milliseconds.classify / theirs.milliseconds.classify / samples},
                          {"triangle ratio", static_cast<double>(ours.size.triangles) /
                                                 static_cast<double>(theirs.size.triangles) / samples}});
    }
  }
}

void run_files(const Context& context) {
  if (context.files.empty()) return;
  Timer timer(context.report);
  context.report.section("Files, at their own size and resampled to about 512^3 and 1024^3 (ms)");
  for (const int side : {0, 512, 1024}) {
    for (const GivenFile& file : context.files) timer.row(from_file(timer.backend(), file, side), context.report);
  }
}

}  // namespace inkvis::bench

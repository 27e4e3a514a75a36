// Whole frames and the ray modes, at 1920x1080, through the renderer that the window uses.
#include <filesystem>
#include <fstream>

#include "bench/sections.hpp"
#include "render/headless_context.hpp"
#include "render/renderer.hpp"
#include "session/defaults.hpp"

namespace inkvis::bench {
namespace {

class Studio {
 public:
  GlInterop& interop() { return interop_; }
  Device& device() const { return interop_.device(); }

  /// Zoomed by two, the volume fills the view.
  Scene scene_of(const Subject& subject, Mode mode, double zoom) const {
    Scene scene{{{.input = subject.volume->input, .surfaces = {{Level::of(subject.level)}}, .look = {mode}}},
                {{.zoom = zoom}}};
    resolve_defaults(scene, device(), *subject.volume);
    return scene;
  }

  /// Wall time from a changed level to the finished frame.
  double frame(Scene scene, const Subject& subject, int sample = 0) {
    return median_of([&] {
      scene.first().surfaces[0].level.amount += 1e-6 * std::abs(subject.level);
      const Stopwatch stopwatch;
      renderer_.draw(scene, subject.volume, {.width = 1920, .height = 1080, .sample = sample});
      glFinish();
      return stopwatch.milliseconds();
    });
  }

  const FrameStatus& status() const { return renderer_.status(); }
  std::string path() const { return device().info().name + (interop_.is_direct() ? ", interop" : ", host copy"); }

 private:
  HeadlessContext context_;
  GlInterop interop_{{"cuda"}};
  Renderer renderer_{interop_};
};

void surface_row(Studio& studio, const Subject& subject, Report& report) {
  Scene scene = studio.scene_of(subject, Mode::rays, 2);
  scene.view.tracer = Tracer::single_kernel;
  const double frame = studio.frame(scene, subject);
  const double single = studio.status().rays->milliseconds;
  studio.frame(scene, subject, 1);
  const double single_lit = studio.status().rays->milliseconds;
  scene.view.tracer = Tracer::multi_kernel;
  studio.frame(scene, subject);
  const RayReport multi = *studio.status().rays;
  studio.frame(scene, subject, 1);
  report.row({{"volume", subject.name},
              {"frame", frame},
              {"single", single},
              {"multi", multi.milliseconds},
              {"lit single", single_lit},
              {"lit multi", studio.status().rays->milliseconds},
              {"bytes/pixel", static_cast<double>(multi.queue_bytes) / (1920 * 1080)}});
}

void volume_row(Studio& studio, const Subject& subject, Report& report) {
  Scene scene = studio.scene_of(subject, Mode::volume, 2);
  const Range bulk = subject.volume->survey().bulk;
  scene.first().look.transfer = {{subject.level - (bulk.high - bulk.low) * 1e-4, 0, {1, 1, 1}},
                                 {subject.level, 0.01F, {1, 1, 1}},
                                 {subject.level + bulk.high - bulk.low, 0.01F, {1, 1, 1}}};
  const double frame = studio.frame(scene, subject);
  report.row({{"volume", subject.name}, {"frame", frame}, {"kernel", studio.status().rays->milliseconds}});
}

}  // namespace

void run_frames(const Context& context) {
  Studio studio;
  const auto path = std::filesystem::temp_directory_path() / "inkvis-bench_256x256x256_uint16.raw";
  {
    const Subject subject = gyroid(*make_cpu_device(), cube(256), 1, SampleType::uint16);
    std::ofstream(path, std::ios::binary)
        .write(static_cast<const char*>(subject.volume->samples.data),
               static_cast<std::streamsize>(subject.volume->view().bytes()));
  }
  const Stopwatch stopwatch;
  const Subject loaded = from_file(studio.device(), {path});
  Renderer first(studio.interop());
  first.draw(studio.scene_of(loaded, Mode::mesh, 1), loaded.volume, {1920, 1080});
  glFinish();
  context.report.section("File to first picture, once the contexts exist (ms). Target: <= 1000");
  context.report.row({{"volume", "256^3 uint16, raw"}, {"time", stopwatch.milliseconds()}});
  std::filesystem::remove(path);

  context.report.section("Level change to finished frame (ms) on " + studio.path() + ". Target: <= 5");
  for (const SampleType type : {SampleType::uint8, SampleType::uint16, SampleType::float32}) {
    const Subject subject = gyroid(studio.device(), cube(512), 1, type);
    const double frame = studio.frame(studio.scene_of(subject, Mode::mesh, 1), subject);
    context.report.row(
        {{"volume", subject.name}, {"frame", frame}, {"extraction", studio.status().mesh->milliseconds.total()}});
  }
}

void run_rays(const Context& context) {
  Studio studio;
  for (const auto& [title, side, row] :
       {std::tuple("Isosurface rays (ms); lit adds a shadow and an occlusion ray. Target: frame <= 3", 1024,
                   &surface_row),
        std::tuple("Volume rendering, 0.01 per voxel above the level (ms). Target: frame <= 8", 512, &volume_row)}) {
    context.report.section(title);
    row(studio, gyroid(studio.device(), cube(side), 1, SampleType::uint8), context.report);
    for (const int periods : {1, 4})
      row(studio, gyroid(studio.device(), cube(side), periods, SampleType::float32), context.report);
    for (const GivenFile& file : context.files) row(studio, from_file(studio.device(), file, side), context.report);
  }
}

}  // namespace inkvis::bench

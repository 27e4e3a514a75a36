// Whole frames of one layer: meshes, and the ray modes.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "bench/studio.hpp"

namespace inkvis::bench {
namespace {

void surface_row(Studio& studio, const Subject& subject, Report& report) {
  Scene scene = studio.scene_of(subject, Mode::rays, 2);
  scene.view.tracer = Tracer::single_kernel;
  const double frame = studio.frame(scene, subject);
  const double single = studio.status().rays->milliseconds;
  const double first = studio.first_kernel(scene, subject), second = studio.second_frame(scene, subject);
  studio.frame(scene, subject, 1);
  const double single_lit = studio.status().rays->milliseconds;
  scene.view.tracer = Tracer::multi_kernel;
  studio.frame(scene, subject);
  const RayReport multi = *studio.status().rays;
  studio.frame(scene, subject, 1);
  report.row({{"volume", subject.name},
              {"frame", report.at_most(3, "frame of isosurface rays (ms)", frame)},
              {"single", single},
              {"no planes", first},
              {"multi", multi.milliseconds},
              {"lit single", single_lit},
              {"lit multi", studio.status().rays->milliseconds},
              {"second frame", second},
              {"bytes/pixel", static_cast<double>(multi.queue_bytes) / (1920 * 1080)}});
}

void volume_row(Studio& studio, const Subject& subject, Report& report) {
  Scene scene = studio.scene_of(subject, Mode::volume, 2);
  const Range bulk = subject.volume->survey().bulk;
  scene.first().look.transfer = {{subject.level - (bulk.high - bulk.low) * 1e-4, 0, {1, 1, 1}},
                                 {subject.level, 0.01F, {1, 1, 1}},
                                 {subject.level + bulk.high - bulk.low, 0.01F, {1, 1, 1}}};
  const double frame = studio.frame(scene, subject);
  const double kernel = studio.status().rays->milliseconds;
  report.row({{"volume", subject.name},
              {"frame", report.at_most(6, "volume rendering, " + subject.name + " (ms)", frame)},
              {"kernel", kernel},
              {"no textures", studio.first_kernel(scene, subject)},
              {"second frame", studio.second_frame(scene, subject)}});
}

/// A mesh under each painter. `target` is for the first column, and is 0 where there is none.
void mesh_rows(Studio& studio, const Subject& subject, Report& report, double target = 0,
               double translucent_target = 0) {
  struct Shown {
    const char* name;
    double zoom;
    float opacity;
    bool orbits;
    double target;
  };
  for (const Shown& shown : {Shown{"", 1, 1, false, target},
                             {", orbit", 1, 1, true, 0},
                             {", translucent orbit", 1, 0.5F, true, translucent_target},
                             {", close-up", 30, 1, false, 0}}) {
    Scene scene = studio.scene_of(subject, Mode::mesh, shown.zoom);
    scene.first().surfaces[0].opacity = shown.opacity;
    const auto time_with = [&](Raster raster) {
      studio.use(raster);
      const double time = shown.orbits ? studio.orbit(scene, subject) : studio.frame(scene, subject);
      require(studio.status().mesh.has_value(), subject.name + " was traced: " + studio.status().too_large);
      return time;
    };
    const double usual = time_with(Raster::automatic);
    const SurfaceReport mesh = *studio.status().mesh;
    const double light = *shown.name == 0 ? studio.light(scene, subject) : 0;
    report.row({{"volume", subject.name + shown.name},
                {"frame", usual},
                {"OpenGL", time_with(Raster::gl)},
                {"extraction", mesh.milliseconds.total()},
                {"light at rest", light},
                {"triangles", mesh.size.triangles}});
    if (shown.target > 0) report.at_most(shown.target, subject.name + shown.name + " (ms)", usual);
  }
}

}  // namespace

void run_host_copy_frames(const Context& context) {
  Studio studio({"cuda", true});
  context.report.section("Level change, or turn, to presented frame (ms) on " + studio.path());
  mesh_rows(studio, gyroid(studio.device(), cube(512), 1, SampleType::float32), context.report);
}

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
  studio.present(studio.scene_of(loaded, Mode::mesh, 1), loaded);
  context.report.section("File to first picture, once the contexts exist (ms)");
  context.report.row({{"volume", "256^3 uint16, raw"},
                      {"time", context.report.at_most(1000, "file to first picture (ms)", stopwatch.milliseconds())}});
  std::filesystem::remove(path);

  context.report.section("Level change, or turn, to presented frame (ms) on " + studio.path());
  mesh_rows(studio, gyroid(studio.device(), cube(512), 1, SampleType::float32), context.report, 1.5);
  mesh_rows(studio, gyroid(studio.device(), cube(1024), 1, SampleType::float32), context.report, 2.2, 5);
  mesh_rows(studio, gyroid(studio.device(), cube(1024), 4, SampleType::float32), context.report, 4.5);
  mesh_rows(studio, gyroid(studio.device(), cube(32), 1, SampleType::float32), context.report);
  for (const GivenFile& file : context.files) mesh_rows(studio, from_file(studio.device(), file), context.report);
}

void run_cpu_frames(const Context& context) {
  Studio studio({"cpu"});
  context.report.section(fmt::format("Level change, or turn, to presented frame (ms) on {}, beside {}", studio.path(),
                                     gl::renderer_name()));
  for (const int side : {32, 128, 256})
    mesh_rows(studio, gyroid(studio.device(), cube(side), 1, SampleType::float32), context.report);
  for (const GivenFile& file : context.files) mesh_rows(studio, from_file(studio.device(), file), context.report);
}

void run_rays(const Context& context) {
  Studio studio;
  for (const auto& [title, side, row] :
       {std::tuple("Isosurface rays (ms); lit adds a shadow and an occlusion ray", 1024, &surface_row),
        std::tuple("Volume rendering, 0.01 per voxel above the level (ms)", 512, &volume_row)}) {
    context.report.section(title);
    row(studio, gyroid(studio.device(), cube(side), 1, SampleType::uint8), context.report);
    for (const int periods : {1, 4})
      row(studio, gyroid(studio.device(), cube(side), periods, SampleType::float32), context.report);
    for (const GivenFile& file : context.files) row(studio, from_file(studio.device(), file, side), context.report);
  }
}

}  // namespace inkvis::bench

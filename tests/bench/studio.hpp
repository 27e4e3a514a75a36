// Draws whole frames at 1920x1080, through the renderer that the window uses, and times them.
#pragma once

#include "bench/sections.hpp"
#include "render/gl/headless_context.hpp"
#include "render/gl/presenter.hpp"
#include "session/defaults.hpp"

namespace inkvis::bench {

class Studio {
 public:
  explicit Studio(const MachineOptions& machine = {"cuda"}) : interop_(machine) { screen_.resize(1920, 1080); }

  Device& device() const { return interop_.device(); }

  /// Zoomed by two, the volume fills the view.
  Scene scene_of(const Subject& subject, Mode mode, double zoom) const {
    Scene scene{{{.input = subject.volume->input, .surfaces = {{Level::of(subject.level)}}, .look = {mode}}},
                {{.zoom = zoom}}};
    resolve_defaults(scene, device(), *subject.volume);
    return scene;
  }

  void use(Raster raster) { presenter_.emplace(interop_, raster); }

  /// Returns when OpenGL has copied the frame to a screen's worth of pixels, as it would to a window.
  void present(const Scene& scene, const Subject& subject, int sample = 0) { present(scene, subject.volume, sample); }
  void present(const Scene& scene, const Contents& contents, int sample = 0) {
    // A frame that was spoiled counts, with the one that makes it good.
    do {
      presenter_->renderer().draw(scene, contents, {.width = 1920, .height = 1080, .sample = sample, .is_live = true});
      presenter_->picture().copy_to(screen_, GL_COLOR_BUFFER_BIT);
      glFinish();
    } while (!presenter_->renderer().finish());
  }

  /// Wall time from a changed level to the presented frame.
  double frame(Scene scene, const Subject& subject, int sample = 0) {
    return median_of([&] {
      scene.first().surfaces[0].level.amount += 1e-6 * std::abs(subject.level);
      return timed(scene, subject.volume, sample);
    });
  }

  /// The same from a turn of the camera.
  double orbit(const Scene& scene, const Subject& subject) { return orbit(scene, subject.volume); }
  double orbit(Scene scene, const Contents& contents) {
    return median_of([&] {
      scene.view.camera.azimuth += 0.5;
      return timed(scene, contents, 0);
    });
  }

  /// Wall time to make the occlusion and the shadows that a mesh gets at rest.
  double light(Scene scene, const Subject& subject) {
    return median_of(
        [&] {
          scene.first().surfaces[0].level.amount += 1e-6 * std::abs(subject.level);
          present(scene, subject);
          const Stopwatch stopwatch;
          presenter_->renderer().light_meshes(scene, subject.volume, {1920, 1080}, INFINITY);
          return stopwatch.milliseconds();
        },
        3);
  }

  /// The kernel's time in a volume's first frame, which has no optional copy.
  double first_kernel(const Scene& scene, const Subject& subject) {
    return median_of(
        [&] {
          use(Raster::automatic);
          present(scene, subject);
          return status().rays->milliseconds;
        },
        3);
  }

  /// Wall time of the frame that makes the copy.
  double second_frame(const Scene& scene, const Subject& subject) {
    return median_of(
        [&] {
          use(Raster::automatic);
          present(scene, subject);
          return timed(scene, subject.volume, 0);
        },
        3);
  }

  const FrameStatus& status() { return presenter_->renderer().status(); }
  std::string path() const { return device().info().name + (interop_.is_direct() ? ", interop" : ", host copy"); }

 private:
  double timed(const Scene& scene, const Contents& contents, int sample) {
    const Stopwatch stopwatch;
    present(scene, contents, sample);
    return stopwatch.milliseconds();
  }

  HeadlessContext context_;
  GlInterop interop_;
  std::optional<Presenter> presenter_{std::in_place, interop_, Raster::automatic};
  gl::Framebuffer screen_;
};

}  // namespace inkvis::bench

#include "render/gl/gl_painter.hpp"

#include "inkvis/core/stopwatch.hpp"

namespace inkvis {

GlPainter::GlPainter(GlInterop& interop, uint64_t max_triangles, uint64_t max_for_kernels)
    : buffers_(interop, MeshStore::slot_count, interop.device().memory()),
      kernels_(interop.device(), max_triangles, &buffers_),
      max_for_kernels_(max_for_kernels) {
  buffers_.reserve(MeshStore::commands, kMaxSurfaces * sizeof(DrawCommand));
}

void GlPainter::release_meshes() {
  kernels_.release_meshes();
  multisampled_ = gl::Framebuffer(kMultisamples, GL_RGBA16F);
}

void GlPainter::start_film(const Projection& view) {
  multisampled_.resize(view.width, view.height);
  multisampled_.bind();
  glDisable(GL_SCISSOR_TEST);
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  glClearColor(0, 0, 0, 0);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

bool GlPainter::is_quick_enough(const Shot& shot, uint64_t triangles) {
  // Any hardware draws so many in time. Intel's driver resets a context after 640 ms.
  constexpr uint64_t kSafeTriangles = 4'000'000;
  constexpr double kLongestMilliseconds = 300;
  if (!shot.options.is_live || triangles <= kSafeTriangles || gl::is_software()) return true;
  // The first of the two draws also compiles the shaders.
  for (int turn = 0; turn < 2 && (turn > 0 || !milliseconds_per_triangle_); ++turn) {
    start_film(shot.view);
    glFinish();
    const Stopwatch stopwatch;
    const uint64_t drawn = meshes_.draw_some(shot, kSafeTriangles);
    glFinish();
    milliseconds_per_triangle_ = stopwatch.milliseconds() / static_cast<double>(drawn);
  }
  return *milliseconds_per_triangle_ * static_cast<double>(triangles) <= kLongestMilliseconds;
}

void GlPainter::paint(const Shot& shot) {
  const uint64_t triangles = shot.has_meshes ? store().total().size.triangles : 0;
  is_by_kernels_ =
      shot.traces() || shot.has_solid_cut() || shot.scene.view.silhouettes || !is_quick_enough(shot, triangles);
  if (is_by_kernels_ && triangles > max_for_kernels_) throw too_many_triangles(triangles);
  if (is_by_kernels_) return kernels_.paint(shot);

  film_.resize(shot.view.width, shot.view.height);
  picture_.resize(shot.view.width, shot.view.height);
  const gl::Timed timed(timer_);
  start_film(shot.view);
  meshes_.draw_opaque(shot);
  meshes_.draw_translucent(shot);
  multisampled_.copy_to(film_, GL_COLOR_BUFFER_BIT);

  picture_.bind();
  glDisable(GL_DEPTH_TEST);
  const Colour background = shot.background();
  glClearColor(background.rgb.x, background.rgb.y, background.rgb.z, background.alpha);
  glClear(GL_COLOR_BUFFER_BIT);
  outline_.draw(shot, false);
  develop_.draw(film_);
  outline_.draw(shot, true);
  gl::check("drawing");
}

Painted GlPainter::finish() {
  return is_by_kernels_ ? kernels_.finish() : Painted{.milliseconds = gl::Timed::milliseconds(timer_)};
}

std::vector<uint32_t> GlPainter::read_colours() const {
  return is_by_kernels_ ? kernels_.read_colours() : picture_.read_colours();
}

std::optional<double> GlPainter::depth_at(int x, int y, const Projection& view) const {
  if (is_by_kernels_) return kernels_.depth_at(x, y, view);
  if (multisampled_.width() == 0) return std::nullopt;
  multisampled_.copy_to(film_, GL_DEPTH_BUFFER_BIT);
  film_.bind();
  float stored = 1;
  glReadPixels(x, y, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &stored);
  return stored < 1 ? std::optional(view.depth_of(stored)) : std::nullopt;
}

}  // namespace inkvis

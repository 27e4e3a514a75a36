#include "render/gl/gl_painter.hpp"

namespace inkvis {

GlPainter::GlPainter(GlInterop& interop, uint64_t max_triangles)
    : device_(interop.device()),
      buffers_(interop, MeshStore::slot_count, device_.memory()),
      store_(device_, buffers_, max_triangles),
      rays_(interop) {
  buffers_.reserve(MeshStore::commands, kMaxSurfaces * sizeof(DrawCommand));
}

void GlPainter::release_meshes() {
  store_.release();
  multisampled_ = gl::Framebuffer(kMultisamples);
  has_meshes_ = false;
}

RayReport GlPainter::trace(const RayRequest& request, const Shot& shot) {
  if (has_meshes_) {
    limits_.resize(request.width, request.height);
    multisampled_.copy_to(resolved_, GL_DEPTH_BUFFER_BIT);
    resolved_.copy_to(limits_, GL_DEPTH_BUFFER_BIT);
  }
  return rays_.trace(request, shot.volume, has_meshes_ ? &limits_ : nullptr);
}

std::optional<RayReport> GlPainter::paint(const Shot& shot) {
  const std::optional<RayRequest> request = shot.rays(device_);
  const bool is_unfinished = request && !shot.options.ends_sample();
  has_meshes_ = shot.has_meshes;
  if (is_unfinished && (!has_meshes_ || shot.has_same_meshes)) return trace(*request, shot);
  if (has_meshes_) multisampled_.resize(shot.view.width, shot.view.height);
  resolved_.resize(shot.view.width, shot.view.height);
  canvas().bind();
  glDisable(GL_SCISSOR_TEST);
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  const Colour background = shot.background();
  glClearColor(background.rgb.x, background.rgb.y, background.rgb.z, background.alpha);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);

  outline_.draw(shot, false);
  if (has_meshes_) meshes_.draw_opaque(shot.scene, shot.volume, shot.view);
  std::optional<RayReport> report;
  if (request) {
    report = trace(*request, shot);
    // The meshes have been drawn only for their depths.
    if (is_unfinished) return report;
    canvas().bind();
    rays_.draw(request->mode == RayMode::surfaces, shot.view);
  }
  if (has_meshes_) meshes_.draw_translucent(shot.scene, shot.volume, shot.view);
  outline_.draw(shot, true);
  if (has_meshes_) multisampled_.copy_to(resolved_, GL_COLOR_BUFFER_BIT);
  gl::check("drawing");
  return report;
}

std::optional<double> GlPainter::depth_at(int x, int y, const Projection& view) const {
  if (has_meshes_) multisampled_.copy_to(resolved_, GL_DEPTH_BUFFER_BIT);
  resolved_.bind();
  float stored = 1;
  glReadPixels(x, y, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &stored);
  return stored < 1 ? std::optional(view.depth_of(stored)) : std::nullopt;
}

}  // namespace inkvis

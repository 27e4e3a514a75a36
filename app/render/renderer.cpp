#include "render/renderer.hpp"

namespace inkvis {
namespace {

FrameOptions with_camera(FrameOptions options, const Scene& scene, const Contents& contents) {
  if (!options.camera) options.camera = view_of(scene, contents, static_cast<double>(options.width) / options.height);
  return options;
}

bool is_in_picture(double across, double up) { return across >= 0 && across < 1 && up >= 0 && up < 1; }

}  // namespace

std::optional<size_t> Renderer::choose(const Scene& scene, const Contents& contents) {
  const bool is_stack = needs_stack(scene, contents);
  if (is_stack != is_stack_) is_stack ? alone_.release_meshes() : stack_.release_meshes();
  is_stack_ = is_stack;
  return is_stack ? std::nullopt : std::optional(drawn_layers(scene, contents)[0]);
}

void Renderer::draw(const Scene& scene, const Contents& contents, const FrameOptions& options) {
  const FrameOptions frame = with_camera(options, scene, contents);
  view_ = frame.view();
  const std::optional<size_t> alone = choose(scene, contents);
  alone ? alone_.draw(scene.only(*alone), contents[*alone], frame) : stack_.draw(scene, contents, frame);
}

bool Renderer::finish() {
  stack_.finish();
  return is_stack_ || alone_.finish();
}

bool Renderer::light_meshes(const Scene& scene, const Contents& contents, const FrameOptions& options,
                            double milliseconds) {
  const FrameOptions frame = with_camera(options, scene, contents);
  const std::optional<size_t> alone = choose(scene, contents);
  return alone ? alone_.light_meshes(scene.only(*alone), contents[*alone], frame, milliseconds)
               : stack_.light_meshes(scene, contents, frame, milliseconds);
}

void Renderer::release_meshes() {
  alone_.release_meshes();
  stack_.release_meshes();
}

std::optional<Double3> Renderer::pick(int x, int y) const {
  if (x < 0 || y < 0 || x >= view_.width || y >= view_.height) return std::nullopt;
  const std::optional<double> depth = painter().depth_at(x, y, view_);
  if (!depth) return std::nullopt;
  return unproject(view_.camera, {(2 * x + 1.0) / view_.width - 1, (2 * y + 1.0) / view_.height - 1, *depth});
}

std::optional<Double3> Renderer::pick_at(double across, double up) const {
  if (!is_in_picture(across, up)) return std::nullopt;
  return pick(static_cast<int>(across * view_.width), static_cast<int>(up * view_.height));
}

std::optional<PickedLabel> Renderer::label_at(double across, double up) const {
  return is_stack_ && is_in_picture(across, up) ? stack_.label_at(across, up) : std::nullopt;
}

}  // namespace inkvis

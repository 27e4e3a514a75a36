#include "render/view_renderer.hpp"

#include "render/figure.hpp"

namespace inkvis {
namespace {

/// Of rest, before a slow device starts on the fine picture.
constexpr double kRestMilliseconds = 250;

/// Pixels that the CPU traces while things move.
constexpr double kQuickPixels = 60000;

/// Without what does not show in the 3D picture.
Scene visible_part(Scene scene) {
  scene.view.crosshair.reset();
  if (Look& look = scene.first().look; look.mode != Mode::mip) look.window = Range{};
  return scene;
}

}  // namespace

ViewRenderer::State ViewRenderer::refresh(const Scene& scene, const SharedVolume& volume, const Frame& frame) {
  const Device& device = renderer_.device();
  const SharedSurfaceSet surface_set = scene.first().finish != Finish{} ? frame.surface_set : nullptr;
  const bool changed = visible_part(scene) != drawn_.scene || drawn_.volume.lock() != volume ||
                       drawn_.surface_set.lock() != surface_set || frame.width != drawn_.width ||
                       frame.height != drawn_.height;
  if (changed) {
    const int coarseness =
        device.on_gpu() ? 1 : std::max(1, static_cast<int>(std::sqrt(frame.width * frame.height / kQuickPixels)));
    drawn_ = {visible_part(scene), volume, surface_set, frame.width, frame.height, coarseness};
  } else {
    const bool finished = !is_preview() && samples() >= finishing_samples(scene, device);
    if (!renderer_.status().rays || finished || drawn_.problem) return State::at_rest;
    if (!device.on_gpu() && (frame.is_held || since_change_.milliseconds() < kRestMilliseconds)) return State::waiting;
    drawn_.sample = std::exchange(drawn_.coarseness, 1) > 1 ? 0 : drawn_.sample + 1;
  }
  try {
    renderer_.draw(scene, volume,
                   {frame.width, frame.height, std::nullopt, drawn_.sample, drawn_.coarseness, frame.line_width, false,
                    surface_set, true});
  } catch (const TooLarge& error) {
    drawn_.problem = error;
  }
  if (changed) since_change_ = {};
  return State::drew;
}

}  // namespace inkvis

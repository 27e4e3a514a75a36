#include "render/gl/presenter.hpp"

#include <thread>

namespace inkvis {
namespace {

// With more triangles than these two allow, each frame would take long enough to freeze the window. GlPainter times
// hardware for itself.

uint64_t most_for_kernels(const Device& device) {
  return device.on_gpu() ? kMaxMeshSize.triangles
                         : uint64_t{3'000'000} * std::max(std::thread::hardware_concurrency(), 2U);
}

uint64_t most_for_opengl() { return gl::is_software() ? 6'000'000 : GlPainter::kMostTriangles; }

Renderer choose_painters(Raster raster, ComputePainter& compute, GlPainter& opengl) {
  const uint64_t most = most_for_kernels(compute.store().device());
  if (raster == Raster::gl) return Renderer(opengl, nullptr, most);
  // Software OpenGL does the same work as our kernels, on the same cores or slower ones, and so gets no trial.
  if (raster == Raster::compute || gl::is_software()) return Renderer(compute, nullptr, most);
  return compute.store().device().on_gpu() ? Renderer(compute, &opengl, most) : Renderer(opengl, &compute, most);
}

}  // namespace

Presenter::Presenter(GlInterop& interop, Raster raster)
    : compute_(interop.device(), most_for_kernels(interop.device())),
      opengl_(interop, most_for_opengl(), most_for_kernels(interop.device())),
      renderer_(choose_painters(raster, compute_, opengl_)),
      shared_(interop) {}

const gl::Framebuffer& Presenter::picture() {
  const ComputePainter* drew = kernels();
  if (drew == nullptr) return opengl_.picture();
  if (const std::pair frame(drew, drew->frames()); std::exchange(frame_shared_, frame) != frame && drew->width() > 0)
    shared_.fill(drew->picture(), drew->width(), drew->height());
  return shared_.framebuffer();
}

}  // namespace inkvis

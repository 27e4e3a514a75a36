// A renderer for a window: its pictures end in a texture, whichever painter drew them.
#pragma once

#include "render/compute_painter.hpp"
#include "render/gl/gl_painter.hpp"
#include "render/renderer.hpp"

namespace inkvis {

/// The interop's context must be current for as long as it lives.
class Presenter {
 public:
  Presenter(GlInterop& interop, Raster raster);

  Renderer& renderer() { return renderer_; }
  bool draws_with_opengl() const { return kernels() == nullptr; }
  /// The renderer's last frame, premultiplied.
  const gl::Framebuffer& picture();

 private:
  /// Those that drew the last frame, or null if OpenGL did.
  const ComputePainter* kernels() const {
    return &renderer_.painter() == &opengl_ ? opengl_.kernels()
                                            : dynamic_cast<const ComputePainter*>(&renderer_.painter());
  }

  ComputePainter compute_;
  GlPainter opengl_;
  Renderer renderer_;
  SharedPicture shared_;
  /// Whose frame it has, and which.
  std::pair<const ComputePainter*, uint64_t> frame_shared_;
};

}  // namespace inkvis

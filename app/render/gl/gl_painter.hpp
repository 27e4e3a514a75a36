// Draws frames with OpenGL, from meshes that are extracted straight into its buffers.
#pragma once

#include "render/compute_painter.hpp"
#include "render/gl/passes.hpp"

namespace inkvis {

/// A frame that has rays, a solid cut or silhouettes needs the whole film. The kernels draw that one, from the same
/// buffers. The interop's context must be current for as long as it lives.
class GlPainter final : public Painter {
 public:
  static constexpr uint64_t kMostTriangles = 0x7fffffff / 3;

  /// Meshes of more than `max_triangles` are refused, and so are frames that would give the kernels more than
  /// `max_for_kernels`.
  explicit GlPainter(GlInterop& interop, uint64_t max_triangles = kMostTriangles,
                     uint64_t max_for_kernels = kMostTriangles);

  MeshStore& store() override { return kernels_.store(); }
  void release_meshes() override;
  void paint(const Shot& shot) override;
  Painted finish() override;
  std::vector<uint32_t> read_colours() const override;
  std::optional<double> depth_at(int x, int y, const Projection& view) const override;

  /// Null unless they drew the last frame.
  const ComputePainter* kernels() const { return is_by_kernels_ ? &kernels_ : nullptr; }
  /// Otherwise it is here, premultiplied.
  const gl::Framebuffer& picture() const { return picture_; }

 private:
  static constexpr int kMultisamples = 4;

  void start_film(const Projection& view);
  /// Whether a window's frame of so many would be over before the driver took it for a hang.
  bool is_quick_enough(const Shot& shot, uint64_t triangles);

  SharedBuffers buffers_;
  ComputePainter kernels_;
  uint64_t max_for_kernels_;
  MeshPass meshes_{kernels_.store(), buffers_};
  OutlinePass outline_;
  DevelopPass develop_;
  /// The first two hold linear light.
  gl::Framebuffer multisampled_{kMultisamples, GL_RGBA16F};
  gl::Framebuffer film_{0, GL_RGBA16F};
  gl::Framebuffer picture_;
  gl::Object timer_{gl::Kind::query, GL_TIME_ELAPSED};
  std::optional<double> milliseconds_per_triangle_;
  bool is_by_kernels_ = false;
};

}  // namespace inkvis

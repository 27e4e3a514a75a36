// Draws frames with OpenGL, from meshes that are extracted straight into its buffers.
#pragma once

#include "render/gl/passes.hpp"

namespace inkvis {

/// The interop's context must be current for as long as it lives.
class GlPainter final : public Painter {
 public:
  /// Meshes of more than `max_triangles` are refused.
  explicit GlPainter(GlInterop& interop, uint64_t max_triangles = 0x7fffffff / 3);

  MeshStore& store() override { return store_; }
  void release_meshes() override;
  std::optional<RayReport> paint(const Shot& shot) override;
  void wait() override { glFinish(); }
  std::vector<uint32_t> read_colours() const override { return resolved_.read_colours(); }
  std::optional<double> depth_at(int x, int y, const Projection& view) const override;

  /// The last frame, premultiplied.
  const gl::Framebuffer& picture() const { return resolved_; }

 private:
  static constexpr int kMultisamples = 4;

  /// Only triangles need multisampling.
  const gl::Framebuffer& canvas() const { return has_meshes_ ? multisampled_ : resolved_; }
  RayReport trace(const RayRequest& request, const Shot& shot);

  Device& device_;
  SharedBuffers buffers_;
  MeshStore store_;
  MeshPass meshes_{store_, buffers_};
  OutlinePass outline_;
  RayPass rays_;
  gl::Framebuffer multisampled_{kMultisamples};
  gl::Framebuffer resolved_;
  gl::Framebuffer limits_;
  bool has_meshes_ = false;
};

}  // namespace inkvis

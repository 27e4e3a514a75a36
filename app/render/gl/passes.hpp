// The OpenGL passes of one picture. Each draws premultiplied colours into the bound framebuffer.
#pragma once

#include <map>

#include "inkvis/rays/renderer.hpp"
#include "render/gl/gl_interop.hpp"
#include "render/painter.hpp"
#include "scene/strategies.hpp"

namespace inkvis {

class MeshPass {
 public:
  /// `buffers` are the store's.
  MeshPass(MeshStore& store, const SharedBuffers& buffers);

  void draw_opaque(const Scene& scene, const Volume& volume, const Projection& view);
  /// Sorts first. Does nothing if all surfaces are opaque.
  void draw_translucent(const Scene& scene, const Volume& volume, const Projection& view);

 private:
  const gl::Program& prepare(const Scene& scene, const Volume& volume, const Projection& view, bool sorted);
  void set_geometry(const gl::Program& program, const Geometry& geometry, const Projection& view);
  void set_colours(const gl::Program& program, const Layer& layer, const Volume& volume);

  MeshStore& store_;
  const SharedBuffers& buffers_;
  /// By their defines. Data-centre cards have little raster hardware, so each holds only what its scene needs.
  std::map<std::string, gl::Program> programs_;
  gl::Object layout_{gl::Kind::vertex_array};
  gl::Object table_buffer_{gl::Kind::buffer};
  gl::Object table_texture_{gl::Kind::texture, GL_TEXTURE_BUFFER};
  gl::Object colour_map_{gl::Kind::texture, GL_TEXTURE_1D};
  std::string colour_map_name_;
};

class OutlinePass {
 public:
  /// The edges that are in front, or else the others.
  void draw(const Shot& shot, bool in_front) const;

 private:
  gl::Program program_{"line.vert", "line.frag"};
  gl::Object layout_{gl::Kind::vertex_array};
};

/// A picture that the back end traces, and the textures that it reaches the screen through.
class RayPass {
 public:
  explicit RayPass(GlInterop& interop)
      : device_(interop.device()),
        buffers_(interop, 2, device_.overhead_memory()),
        renderer_(device_, rival_listers()) {}

  /// Volume rendering stops at the depths in `limits`, which has the request's size or is null. The textures change
  /// when the top row is traced.
  RayReport trace(const RayRequest& request, const Volume& volume, const gl::Framebuffer* limits = nullptr);
  /// Over whatever is there. Only surfaces have depths to write.
  void draw(bool write_depth, const Projection& view);
  GLuint texture() const { return colours_; }

 private:
  Device& device_;
  SharedBuffers buffers_;
  RayRenderer renderer_;
  int width_ = 0;
  int height_ = 0;
  gl::Object colours_, depths_;
  std::optional<gl::Program> program_;
  gl::Object layout_{gl::Kind::vertex_array};
};

}  // namespace inkvis

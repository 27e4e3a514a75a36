// The OpenGL passes of one picture. Each draws premultiplied colours into the bound framebuffer.
#pragma once

#include <map>

#include "inkvis/rays/renderer.hpp"
#include "render/mesh_store.hpp"
#include "render/projection.hpp"
#include "scene/strategies.hpp"

namespace inkvis {

class MeshPass {
 public:
  MeshPass();

  void draw_opaque(const MeshStore& store, const Scene& scene, const Volume& volume, const Projection& view);
  /// Sorts first. Does nothing if all surfaces are opaque.
  void draw_translucent(MeshStore& store, const Scene& scene, const Volume& volume, const Projection& view);

 private:
  const gl::Program& prepare(const MeshStore& store, const Scene& scene, const Volume& volume, const Projection& view,
                             bool sorted);
  void set_geometry(const gl::Program& program, const Geometry& geometry, const Projection& view);
  void set_colours(const gl::Program& program, const MeshStore& store, const Layer& layer, const Volume& volume);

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
  enum class Edges { behind, in_front };

  /// `width` is in pixels.
  void draw(const BoxCorners& corners, Edges which, Float3 colour, float opacity, float width,
            const Projection& view) const;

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

  /// Volume rendering stops at the depths in `limits`, which has the request's size or is null.
  RayReport trace(const RayRequest& request, const Volume& volume, const gl::Framebuffer* limits = nullptr);
  /// Over whatever is there.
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

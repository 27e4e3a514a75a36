// The OpenGL passes of one picture. Each draws premultiplied colours into the bound framebuffer.
#pragma once

#include <map>

#include "render/gl/gl_interop.hpp"
#include "render/painter.hpp"

namespace inkvis {

class MeshPass {
 public:
  /// `buffers` are the store's.
  MeshPass(MeshStore& store, const SharedBuffers& buffers);

  /// These draw linear light.
  void draw_opaque(const Shot& shot);
  /// Sorts first. Does nothing if all surfaces are opaque.
  void draw_translucent(const Shot& shot);
  /// For timing: at most so many triangles of the largest surface. Returns how many.
  uint64_t draw_some(const Shot& shot, uint64_t triangles);

 private:
  const gl::Program& prepare(const Shot& shot, bool sorted);
  void set_geometry(const gl::Program& program, const Geometry& geometry, const Projection& view);
  void set_colours(const gl::Program& program, const Shot& shot);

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

class DevelopPass {
 public:
  /// Tone-maps a film of linear light, which has the bound framebuffer's size.
  void draw(const gl::Framebuffer& film) const {
    program_.use();
    glBindVertexArray(layout_);
    glBindTextureUnit(0, film.texture());
    glDrawArrays(GL_TRIANGLES, 0, 3);
  }

 private:
  gl::Program program_{"screen.vert", "develop.frag"};
  gl::Object layout_{gl::Kind::vertex_array};
};

}  // namespace inkvis

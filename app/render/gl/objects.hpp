// OpenGL objects with one owner each.
#pragma once

#include <glad/gl.h>

#include <string_view>
#include <utility>
#include <vector>

#include "inkvis/core/vec.hpp"

namespace inkvis::gl {

enum class Kind { buffer, texture, renderbuffer, framebuffer, vertex_array, program, query };

class Object {
 public:
  Object() = default;
  /// `target` is for textures and queries.
  explicit Object(Kind kind, GLenum target = 0);
  Object(Object&& other) noexcept : kind_(other.kind_), id_(std::exchange(other.id_, 0)) {}
  Object& operator=(Object&& other) noexcept {
    std::swap(kind_, other.kind_);
    std::swap(id_, other.id_);
    return *this;
  }
  ~Object();

  operator GLuint() const { return id_; }

 private:
  Kind kind_ = Kind::buffer;
  GLuint id_ = 0;
};

/// Built from files in shaders/.
class Program {
 public:
  Program(std::string_view vertex, std::string_view fragment, std::string_view defines = "");

  void use() const { glUseProgram(program_); }
  GLint operator[](const char* uniform) const { return glGetUniformLocation(program_, uniform); }

 private:
  Object program_{Kind::program};
};

/// Clamps at its edges.
Object make_texture(GLenum format, int width, int height, GLenum filter);

/// Colour and depth. Without multisampling, the colour is a texture.
class Framebuffer {
 public:
  explicit Framebuffer(int samples = 0, GLenum format = GL_RGBA8) : samples_(samples), format_(format) {}

  /// Drops the contents if the size changes.
  void resize(int width, int height);
  /// For drawing and reading, over its whole size.
  void bind() const;
  /// Resolves or scales, but not both at once.
  void copy_to(const Framebuffer& other, GLbitfield what) const;

  int width() const { return width_; }
  int height() const { return height_; }
  GLuint texture() const { return colour_; }
  /// Rows run from the bottom up; red is the lowest byte.
  std::vector<uint32_t> read_colours() const;

 private:
  int samples_;
  GLenum format_;
  int width_ = 0;
  int height_ = 0;
  Object framebuffer_, colour_, depth_;
};

/// Has a query time the commands that are given while it lives.
class Timed {
 public:
  explicit Timed(const Object& query);
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed() { glEndQuery(GL_TIME_ELAPSED); }

  /// Waits for those commands.
  static double milliseconds(const Object& query);
};

/// Throws TooLarge if OpenGL ran out of memory, and Error for any other of its errors.
void check(const char* what);

/// Loads the functions of the current context. Throws Error if it is older than 4.5.
void load(GLADloadfunc lookup);

std::string_view renderer_name();
/// Whether OpenGL runs on the CPU.
bool is_software();

inline void set(GLint uniform, Float3 v) { glUniform3f(uniform, v.x, v.y, v.z); }
inline void set(GLint uniform, Int3 v) { glUniform3i(uniform, v.x, v.y, v.z); }

}  // namespace inkvis::gl

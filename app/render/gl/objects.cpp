#include "render/gl/objects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "inkvis/core/error.hpp"
#include "render/embedded.hpp"

namespace inkvis::gl {

Object::Object(Kind kind, GLenum target) : kind_(kind) {
  switch (kind) {
    case Kind::buffer: glCreateBuffers(1, &id_); break;
    case Kind::texture: glCreateTextures(target, 1, &id_); break;
    case Kind::renderbuffer: glCreateRenderbuffers(1, &id_); break;
    case Kind::framebuffer: glCreateFramebuffers(1, &id_); break;
    case Kind::vertex_array: glCreateVertexArrays(1, &id_); break;
    case Kind::program: id_ = glCreateProgram(); break;
    case Kind::query: glCreateQueries(target, 1, &id_); break;
  }
}

Object::~Object() {
  if (id_ == 0) return;
  switch (kind_) {
    case Kind::buffer: glDeleteBuffers(1, &id_); break;
    case Kind::texture: glDeleteTextures(1, &id_); break;
    case Kind::renderbuffer: glDeleteRenderbuffers(1, &id_); break;
    case Kind::framebuffer: glDeleteFramebuffers(1, &id_); break;
    case Kind::vertex_array: glDeleteVertexArrays(1, &id_); break;
    case Kind::program: glDeleteProgram(id_); break;
    case Kind::query: glDeleteQueries(1, &id_); break;
  }
}

Program::Program(std::string_view vertex, std::string_view fragment, std::string_view defines) {
  std::array<char, 2048> log{};
  for (const auto& [stage, name] : {std::pair(GL_VERTEX_SHADER, vertex), std::pair(GL_FRAGMENT_SHADER, fragment)}) {
    const std::string source = fmt::format("#version 450 core\n{}\n#line 1\n{}", defines, embedded_file(name));
    const char* text = source.c_str();
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    glAttachShader(program_, shader);
    glDeleteShader(shader);
    if (compiled == 0) throw Error(fmt::format("the OpenGL driver cannot compile {}: {}", name, log.data()));
  }
  glLinkProgram(program_);
  GLint linked = 0;
  glGetProgramiv(program_, GL_LINK_STATUS, &linked);
  glGetProgramInfoLog(program_, log.size(), nullptr, log.data());
  if (linked == 0) throw Error(fmt::format("the OpenGL driver cannot link {}: {}", fragment, log.data()));
}

Object make_texture(GLenum format, int width, int height, GLenum filter) {
  Object texture(Kind::texture, GL_TEXTURE_2D);
  glTextureStorage2D(texture, 1, format, width, height);
  for (const GLenum name : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTextureParameteri(texture, name, static_cast<GLint>(filter));
  for (const GLenum name : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T}) glTextureParameteri(texture, name, GL_CLAMP_TO_EDGE);
  return texture;
}

void Framebuffer::resize(int width, int height) {
  if (width == width_ && height == height_) return;
  width_ = height_ = 0;
  GLint most_samples = 0;
  glGetIntegerv(GL_MAX_SAMPLES, &most_samples);
  framebuffer_ = Object(Kind::framebuffer);
  const auto attach_renderbuffer = [&](GLenum attachment, GLenum format) {
    Object buffer(Kind::renderbuffer);
    glNamedRenderbufferStorageMultisample(buffer, std::min(samples_, most_samples), format, width, height);
    glNamedFramebufferRenderbuffer(framebuffer_, attachment, GL_RENDERBUFFER, buffer);
    return buffer;
  };
  depth_ = attach_renderbuffer(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24);
  if (samples_ > 0) {
    colour_ = attach_renderbuffer(GL_COLOR_ATTACHMENT0, format_);
  } else {
    colour_ = make_texture(format_, width, height, GL_LINEAR);
    glNamedFramebufferTexture(framebuffer_, GL_COLOR_ATTACHMENT0, colour_, 0);
  }
  check("making a picture");
  width_ = width;
  height_ = height;
}

void Framebuffer::bind() const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glViewport(0, 0, width_, height_);
}

void Framebuffer::copy_to(const Framebuffer& other, GLbitfield what) const {
  glBlitNamedFramebuffer(framebuffer_, other.framebuffer_, 0, 0, width_, height_, 0, 0, other.width_, other.height_,
                         what, GL_NEAREST);
}

std::vector<uint32_t> Framebuffer::read_colours() const {
  std::vector<uint32_t> colours(static_cast<size_t>(width_) * height_);
  bind();
  glReadPixels(0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, colours.data());
  return colours;
}

Timed::Timed(const Object& query) {
  glBeginQuery(GL_TIME_ELAPSED, query);
  // Its clock starts only when the device has the command, and should count a sort that comes before the next.
  glFlush();
}

double Timed::milliseconds(const Object& query) {
  GLuint64 nanoseconds = 0;
  glGetQueryObjectui64v(query, GL_QUERY_RESULT, &nanoseconds);
  return 1e-6 * static_cast<double>(nanoseconds);
}

void check(const char* what) {
  // One failure, such as a refused allocation, often causes more. They must not be blamed on later work.
  const GLenum error = glGetError();
  for (int kinds = 0; error != GL_NO_ERROR && kinds < 8; ++kinds) glGetError();
  if (error == GL_OUT_OF_MEMORY)
    throw TooLarge(fmt::format("OpenGL ran out of memory {}; try a smaller picture or volume", what));
  if (error != GL_NO_ERROR)
    throw Error(fmt::format("OpenGL failed {} (error {:#x}); try --host-copy, or update the driver", what, error));
}

void load(GLADloadfunc lookup) {
  if (gladLoadGL(lookup) < GLAD_MAKE_VERSION(4, 5)) throw Error("OpenGL 4.5 is needed; update the graphics driver");
}

std::string_view renderer_name() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

bool is_software() {
  const std::string_view name = renderer_name();
  return name.find("llvmpipe") != std::string_view::npos || name.find("softpipe") != std::string_view::npos;
}

}  // namespace inkvis::gl

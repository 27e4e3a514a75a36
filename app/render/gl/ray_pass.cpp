#include "render/gl/passes.hpp"

namespace inkvis {
namespace {

/// The image holds all colours, and then all depths.
enum Slot { image, limits };

}  // namespace

RayReport RayPass::trace(const RayRequest& request, const Volume& volume, const gl::Framebuffer* limit_depths) {
  const size_t pixels = static_cast<size_t>(request.width) * request.height;
  const size_t bytes = pixels * sizeof(float);
  if (request.width != width_ || request.height != height_) {
    width_ = height_ = 0;
    colours_ = gl::make_texture(GL_RGBA8, request.width, request.height, GL_LINEAR);
    depths_ = gl::make_texture(GL_R32F, request.width, request.height, GL_NEAREST);
    gl::check("making a picture");
    width_ = request.width;
    height_ = request.height;
  }
  buffers_.reserve(image, 2 * bytes);
  if (limit_depths != nullptr) {
    buffers_.reserve(limits, bytes);
    limit_depths->bind();
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffers_.id(limits));
    glReadPixels(0, 0, width_, height_, GL_DEPTH_COMPONENT, GL_FLOAT, nullptr);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  }

  const bool has_depths = request.mode == RayMode::surfaces;
  RayReport report;
  {
    const SharedBuffers::Access access(buffers_);
    if (limit_depths != nullptr) access.receive(limits, bytes);
    const RayImage target{access.data<uint32_t>(image), access.data<float>(image) + pixels,
                          limit_depths != nullptr ? access.data<float>(limits) : nullptr, width_, height_};
    report = renderer_.render(volume.view(), volume.index(device_), volume.info.geometry, request, target);
    if (request.rows < request.height - request.first_row) return report;
    access.publish(image, has_depths ? 2 * bytes : bytes);
  }
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffers_.id(image));
  glTextureSubImage2D(colours_, 0, 0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  if (has_depths) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer.
    glTextureSubImage2D(depths_, 0, 0, 0, width_, height_, GL_RED, GL_FLOAT, reinterpret_cast<const void*>(bytes));
  }
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  return report;
}

void RayPass::draw(bool write_depth, const Projection& view) {
  if (!program_) program_.emplace("screen.vert", "rays.frag");
  program_->use();
  glBindVertexArray(layout_);
  glBindTextureUnit(0, colours_);
  glBindTextureUnit(1, depths_);
  glUniformMatrix4fv((*program_)["projection"], 1, GL_FALSE, view.projection(1).data());
  glDepthFunc(GL_ALWAYS);
  glDepthMask(write_depth ? GL_TRUE : GL_FALSE);
  glDrawArrays(GL_TRIANGLES, 0, 3);
  glDepthMask(GL_TRUE);
  glDepthFunc(GL_LESS);
}

}  // namespace inkvis

#include "render/passes.hpp"

namespace inkvis {

void OutlinePass::draw(const BoxCorners& corners, Edges which, Float3 colour, float opacity, float width,
                       const Projection& view) const {
  program_.use();
  glBindVertexArray(layout_);
  glUniformMatrix4fv(program_["projection"], 1, GL_FALSE, view.projection().data());
  glUniform2f(program_["half_width"], width / static_cast<float>(view.width), width / static_cast<float>(view.height));
  glUniform4f(program_["colour"], colour.x * opacity, colour.y * opacity, colour.z * opacity, opacity);
  glDepthMask(GL_FALSE);

  // Whether the face at `corner` that lies across `axis` is seen from outside.
  const auto faces_eye = [&](int corner, int axis) {
    const auto edge = [&](int along) { return corners[corner ^ 1 << along % 3] - corners[corner]; };
    const Double3 normal = cross(edge(axis + 1), edge(axis + 2));
    const Double3 to_eye = view.camera.orthographic ? -view.camera.forward : view.camera.position - corners[corner];
    return dot(normal, to_eye) * dot(normal, edge(axis)) < 0;
  };
  const double near = -1.001 * view.camera.near / view.camera.far;
  for (int axis = 0; axis < 3; ++axis) {
    for (int corner = 0; corner < 8; ++corner) {
      if ((corner >> axis & 1) != 0) continue;
      if ((faces_eye(corner, axis + 1) || faces_eye(corner, axis + 2)) != (which == Edges::in_front)) continue;
      Double3 a = view.from_world(corners[corner]);
      Double3 b = view.from_world(corners[corner | 1 << axis]);
      if (a.z > b.z) std::swap(a, b);
      if (a.z > near) continue;
      if (b.z > near) b = a + (b - a) * ((near - a.z) / (b.z - a.z));
      const Float3 ends[] = {a.as<float>(), b.as<float>()};
      glUniform3fv(program_["ends"], 2, &ends[0].x);
      glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }
  }
  glDepthMask(GL_TRUE);
}

}  // namespace inkvis

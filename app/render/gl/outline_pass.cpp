#include "render/gl/passes.hpp"

namespace inkvis {

void OutlinePass::draw(const Shot& shot, bool in_front) const {
  const Projection& view = shot.view;
  const float width = shot.options.line_width;
  constexpr Colour kColour = Shot::kOutlineColour;
  program_.use();
  glBindVertexArray(layout_);
  glUniformMatrix4fv(program_["projection"], 1, GL_FALSE, view.projection().data());
  glUniform2f(program_["half_width"], width / static_cast<float>(view.width), width / static_cast<float>(view.height));
  glUniform4f(program_["colour"], kColour.rgb.x, kColour.rgb.y, kColour.rgb.z, kColour.alpha);
  for (const Shot::Edge& edge : shot.outline()) {
    if (edge.in_front != in_front) continue;
    const Float3 ends[] = {edge.from.as<float>(), edge.to.as<float>()};
    glUniform3fv(program_["ends"], 2, &ends[0].x);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  }
}

}  // namespace inkvis

// Annotations, drawn into the current ImGui window.
#pragma once

#include "render/canvas.hpp"
#include "ui/widgets.hpp"

namespace inkvis::ui {

/// All that is drawn while it lives is cut to its area.
class WindowCanvas final : public Canvas {
 public:
  /// `font` is for plain text.
  explicit WindowCanvas(ImRect area, ImFont* font = plain_font());
  WindowCanvas(const WindowCanvas&) = delete;
  WindowCanvas& operator=(const WindowCanvas&) = delete;
  ~WindowCanvas() override { draw_.PopClipRect(); }

  void rectangle(Rect area, Float3 colour, float opacity) override;
  void disc(Point middle, float radius, Float3 colour) override;
  void text(Point at, float align, const std::string& words, Float3 colour, Lettering lettering) override;
  float width_of(const std::string& words, Lettering lettering) const override;

  ImVec2 on_screen(Point at) const { return corner_ + ImVec2{at.x, at.y}; }

 private:
  void stroke(Point from, Point to, float thickness, Float3 colour, float opacity) override;

  ImDrawList& draw_;
  ImVec2 corner_;
  ImFont* font_;
};

}  // namespace inkvis::ui

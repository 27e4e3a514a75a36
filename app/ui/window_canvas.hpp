// Annotations, drawn into the current ImGui window.
#pragma once

#include "render/annotations.hpp"
#include "ui/widgets.hpp"

namespace inkvis::ui {

class WindowCanvas final : public Canvas {
 public:
  explicit WindowCanvas(ImRect area) : corner_(area.Min) {
    width = area.GetWidth();
    height = area.GetHeight();
    line = em();
  }

  void rectangle(float left, float top, float right, float bottom, Float3 colour, float opacity) override {
    ImGui::GetWindowDrawList()->AddRectFilled(corner_ + ImVec2{left, top}, corner_ + ImVec2{right, bottom},
                                              ImGui::GetColorU32({colour.x, colour.y, colour.z, opacity}));
  }

  void text(float x, float y, float align, const std::string& words, Float3 colour) override {
    draw_text(corner_ + ImVec2{x, y}, {align, 0.5F}, colour_of(colour), words);
  }

 private:
  ImVec2 corner_;
};

}  // namespace inkvis::ui

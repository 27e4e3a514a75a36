#include "ui/window_canvas.hpp"

namespace inkvis::ui {

WindowCanvas::WindowCanvas(ImRect area, ImFont* font)
    : draw_(*ImGui::GetWindowDrawList()), corner_(area.Min), font_(font) {
  width = area.GetWidth();
  height = area.GetHeight();
  push_font(font);
  line = ImGui::GetFontSize();
  ImGui::PopFont();
  draw_.PushClipRect(area.Min, area.Max, true);
}

void WindowCanvas::rectangle(Rect area, Float3 colour, float opacity) {
  draw_.AddRectFilled(on_screen({area.left, area.top}), on_screen({area.right, area.bottom}),
                      colour_of(colour, opacity));
}

void WindowCanvas::disc(Point middle, float radius, Float3 colour) {
  draw_.AddCircleFilled(on_screen(middle), radius, colour_of(colour));
}

void WindowCanvas::stroke(Point from, Point to, float thickness, Float3 colour, float opacity) {
  // ImGui takes a line's ends to be the corners of pixels, and moves them to the middles.
  const Point half{0.5F, 0.5F};
  draw_.AddLine(on_screen(from - half), on_screen(to - half), colour_of(colour, opacity), thickness);
}

void WindowCanvas::text(Point at, float align, const std::string& words, Float3 colour, Lettering lettering) {
  push_font(lettering == Lettering::title ? title_font() : font_);
  draw_text(on_screen(at), {align, 0.5F}, colour_of(colour), words);
  ImGui::PopFont();
}

float WindowCanvas::width_of(const std::string& words, Lettering lettering) const {
  push_font(lettering == Lettering::title ? title_font() : font_);
  const float size = ImGui::CalcTextSize(words.c_str()).x;
  ImGui::PopFont();
  return size;
}

}  // namespace inkvis::ui

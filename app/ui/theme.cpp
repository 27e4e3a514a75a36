#include "ui/theme.hpp"

#include "render/embedded.hpp"

namespace inkvis::ui {
namespace {

constexpr float kTextSize = 16;
/// In window units, whatever font is pushed.
float text_height = kTextSize;

void add_font(std::string_view name, float pixels) {
  // Latin, Greek, Cyrillic, punctuation, and a few signs.
  static constexpr ImWchar kRanges[] = {0x20, 0x17f, 0x370, 0x4ff, 0x2010, 0x2027, 0x2190, 0x2193, 0x2212, 0x2212, 0};
  const std::string_view file = embedded_file(name);
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.OversampleH = 2;
  config.SizePixels = std::round(pixels);
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  if (file.empty()) {
    config.FontDataOwnedByAtlas = true;
    atlas.AddFontDefault(&config);
  } else {
    atlas.AddFontFromMemoryTTF(const_cast<char*>(file.data()), static_cast<int>(file.size()), config.SizePixels,
                               &config, kRanges);
  }
}

void set_colours(ImGuiStyle& style) {
  const auto set = [&](ImU32 colour, std::initializer_list<ImGuiCol> uses) {
    for (const ImGuiCol use : uses) style.Colors[use] = ImGui::ColorConvertU32ToFloat4(colour);
  };
  set(kText, {ImGuiCol_Text, ImGuiCol_CheckMark});
  set(kMuted, {ImGuiCol_TextDisabled});
  set(kPanel, {ImGuiCol_WindowBg, ImGuiCol_MenuBarBg});
  set(hex(0x262b35), {ImGuiCol_PopupBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive});
  set(kLine, {ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_ScrollbarGrab, ImGuiCol_Header, ImGuiCol_TableBorderLight});
  set(kControl, {ImGuiCol_FrameBg, ImGuiCol_Button});
  set(hex(0x3a4250), {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered});
  set(kAccent, {ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_PlotHistogram});
  // The value is written across the handle, and must stay readable there.
  set(hex(0x3f7fdc, 150), {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
  set(0, {ImGuiCol_ScrollbarBg, ImGuiCol_ChildBg, ImGuiCol_TableHeaderBg, ImGuiCol_TableBorderStrong});
  set(hex(0x000000, 140), {ImGuiCol_ModalWindowDimBg});
}

}  // namespace

void apply_theme(float scale, float density) {
  text_height = kTextSize * scale;
  ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
  style.WindowPadding = {14, 12};
  style.FramePadding = {8, 5};
  style.ItemSpacing = {8, 7};
  style.CellPadding = {5, 2};
  style.FrameRounding = style.GrabRounding = style.ChildRounding = 4;
  style.PopupRounding = 6;
  style.ScrollbarSize = 11;
  style.GrabMinSize = 8;
  style.WindowBorderSize = 0;
  style.ScaleAllSizes(scale);
  set_colours(style);

  ImGui::GetIO().Fonts->Clear();
  add_font("regular-font", font_pixels(kTextSize * scale, density));
  add_font("bold-font", font_pixels(kTextSize * scale, density));
  add_font("regular-font", font_pixels(14 * scale, density));
  rebuild_fonts(density);
}

ImFont* bold_font() { return ImGui::GetIO().Fonts->Fonts[1]; }
ImFont* small_font() { return ImGui::GetIO().Fonts->Fonts[2]; }

float em(float count) { return count * text_height; }

}  // namespace inkvis::ui

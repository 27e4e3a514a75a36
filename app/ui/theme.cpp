#include "ui/theme.hpp"

#include "render/canvas.hpp"
#include "render/embedded.hpp"

namespace inkvis::ui {
namespace {

constexpr float kTextSize = 16, kSmallSize = 14;
/// In window units, whatever font is pushed.
float text_height = kTextSize;

void add_font(std::string_view name, float pixels) {
  // Latin, Greek, Cyrillic, punctuation, raised and lowered digits, arrows, and the signs of mathematics.
  static constexpr ImWchar kRanges[] = {0x20,   0x17f,  0x370,  0x4ff,  0x2010, 0x2044, 0x2070, 0x208e,
                                        0x2122, 0x212b, 0x2190, 0x2194, 0x2200, 0x2265, 0};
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
  set(0, {ImGuiCol_ScrollbarBg, ImGuiCol_ChildBg, ImGuiCol_TableHeaderBg, ImGuiCol_TableBorderStrong});
  set(hex(0x000000, 140), {ImGuiCol_ModalWindowDimBg});
}

}  // namespace

void apply_theme(float scale, float density) {
  text_height = kTextSize * scale;
  ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
  style.WindowPadding = {12, 10};
  style.FramePadding = {8, 4};
  style.ItemSpacing = {8, 6};
  style.CellPadding = {5, 2};
  style.FrameRounding = style.GrabRounding = style.ChildRounding = 4;
  style.PopupRounding = 6;
  style.ScrollbarSize = 11;
  style.WindowBorderSize = 0;
  style.ScaleAllSizes(scale);
  set_colours(style);

  ImGui::GetIO().Fonts->Clear();
  add_font("regular-font", font_pixels(kTextSize * scale, density));
  add_font("bold-font", font_pixels(kTextSize * scale, density));
  add_font("regular-font", font_pixels(kSmallSize * scale, density));
  add_font("bold-font", font_pixels(kTitleSize * kSmallSize * scale, density));
  rebuild_fonts(density);
}

ImFont* plain_font() { return ImGui::GetIO().Fonts->Fonts[0]; }
ImFont* title_font() { return ImGui::GetIO().Fonts->Fonts[3]; }
ImFont* bold_font() { return ImGui::GetIO().Fonts->Fonts[1]; }
ImFont* small_font() { return ImGui::GetIO().Fonts->Fonts[2]; }

float em(float count) { return count * text_height; }

}  // namespace inkvis::ui

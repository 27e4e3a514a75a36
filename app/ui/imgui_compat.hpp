// The only place that knows how Dear ImGui differs between 1.86 and 1.92.
#pragma once

#define IMGUI_DEFINE_MATH_OPERATORS
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <cstdint>
#include <functional>

namespace inkvis::ui {

inline ImTextureID texture_id(unsigned texture) {
  return (ImTextureID) static_cast<uintptr_t>(texture);  // NOLINT: a pointer or an integer, by version.
}

/// At the size that it was loaded with.
inline void push_font(ImFont* font) {
#if IMGUI_VERSION_NUM >= 19200
  ImGui::PushFont(font, font->LegacySize);
#else
  ImGui::PushFont(font);
#endif
}

/// Call after changing the fonts. `density` is framebuffer pixels per window unit.
inline void rebuild_fonts([[maybe_unused]] float density) {
#if IMGUI_VERSION_NUM < 19200
  ImGui::GetIO().FontGlobalScale = 1 / density;
  // Only the texture is replaced: 1.86 remembers the sizes of buffers that it has destroyed, and then draws nothing.
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplOpenGL3_DestroyFontsTexture();
  ImGui_ImplOpenGL3_CreateFontsTexture();
#endif
}

/// The size to load a font at, for it to be `units` high. Newer versions follow the density by themselves.
inline float font_pixels(float units, [[maybe_unused]] float density) {
#if IMGUI_VERSION_NUM >= 19200
  return units;
#else
  return units * density;
#endif
}

/// These three go between the back end's NewFrame and ImGui's, and overrule what the back end has found.
inline void set_pointer(ImVec2 position) {
#if IMGUI_VERSION_NUM >= 18700
  ImGui::GetIO().AddMousePosEvent(position.x, position.y);
#else
  ImGui::GetIO().MousePos = position;
#endif
}

inline void set_button(int button, bool is_down) {
#if IMGUI_VERSION_NUM >= 18700
  ImGui::GetIO().AddMouseButtonEvent(button, is_down);
#else
  ImGui::GetIO().MouseDown[button] = is_down;
#endif
}

/// Newer back ends ask which of them are down now, and not which were at the event.
inline void set_modifiers(bool control, bool shift) {
#if IMGUI_VERSION_NUM >= 18900
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, control);
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Shift, shift);
#elif IMGUI_VERSION_NUM >= 18700
  ImGui::GetIO().AddKeyEvent(ImGuiKey_ModCtrl, control);
  ImGui::GetIO().AddKeyEvent(ImGuiKey_ModShift, shift);
#else
  ImGui::GetIO().KeyCtrl = control;
  ImGui::GetIO().KeyShift = shift;
#endif
}

/// These three are for a screen that has none of ImGui's back ends.
inline void set_key(ImGuiKey key, bool is_down) {
#if IMGUI_VERSION_NUM >= 18700
  ImGui::GetIO().AddKeyEvent(key, is_down);
#else
  ImGui::GetIO().KeyMap[key] = key;
  ImGui::GetIO().KeysDown[key] = is_down;
#endif
}

inline void turn_wheel(float notches) {
#if IMGUI_VERSION_NUM >= 18700
  ImGui::GetIO().AddMouseWheelEvent(0, notches);
#else
  ImGui::GetIO().MouseWheel += notches;
#endif
}

inline void send_copied_text_to(std::function<void(const char*)> take) {
  static std::function<void(const char*)> taker;
  taker = std::move(take);
#if IMGUI_VERSION_NUM >= 19110
  ImGui::GetPlatformIO().Platform_SetClipboardTextFn = [](ImGuiContext* /*context*/, const char* text) { taker(text); };
#else
  ImGui::GetIO().SetClipboardTextFn = [](void* /*data*/, const char* text) { taker(text); };
#endif
}

/// Newer versions would otherwise spread a frame's events over several.
inline void take_input_at_once() {
#if IMGUI_VERSION_NUM >= 18700
  ImGui::GetIO().ConfigInputTrickleEventQueue = false;
#endif
}

/// Keeps the wheel over the last item from scrolling its window.
inline void keep_wheel() {
#if IMGUI_VERSION_NUM >= 18902
  ImGui::SetItemKeyOwner(ImGuiKey_MouseWheelY);
#else
  ImGui::SetItemUsingMouseWheel();
#endif
}

/// Lets later items take the mouse from the one that `submit` adds.
template <class Submit>
void overlappable(Submit submit) {
#if IMGUI_VERSION_NUM >= 18970
  ImGui::SetNextItemAllowOverlap();
  submit();
#else
  submit();
  ImGui::SetItemAllowOverlap();
#endif
}

}  // namespace inkvis::ui

// The only place that knows how Dear ImGui differs between 1.86 and 1.92.
#pragma once

#define IMGUI_DEFINE_MATH_OPERATORS
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <cstdint>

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

/// Older versions only ask where the pointer is, and which buttons are down.
inline constexpr bool kImGuiQueuesButtons = IMGUI_VERSION_NUM >= 18700;

/// Newer versions spread a burst of events over several frames.
inline bool input_pending() {
#if IMGUI_VERSION_NUM >= 18700
  return !ImGui::GetCurrentContext()->InputEventsQueue.empty();
#else
  return false;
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

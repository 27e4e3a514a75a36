// Colours, fonts and spacing.
#pragma once

#include "inkvis/core/vec.hpp"
#include "ui/imgui_compat.hpp"

namespace inkvis::ui {

constexpr ImU32 hex(uint32_t rgb, uint32_t alpha = 255) {
  return IM_COL32(rgb >> 16, rgb >> 8 & 255, rgb & 255, alpha);
}

inline constexpr ImU32 kPanel = hex(0x1e222a);
inline constexpr ImU32 kWell = hex(0x14171c);
inline constexpr ImU32 kControl = hex(0x2c323d);
inline constexpr ImU32 kLine = hex(0x353c49);
inline constexpr ImU32 kText = hex(0xe4e7ec);
inline constexpr ImU32 kMuted = hex(0x939bab);
inline constexpr ImU32 kAccent = hex(0x3d7fe0);
inline constexpr ImU32 kGood = hex(0x5fcf98);
inline constexpr ImU32 kWarning = hex(0xf0b95a);
inline constexpr ImU32 kBad = hex(0xf07a72);

inline ImU32 colour_of(Float3 rgb, float alpha = 1) {
  return ImGui::ColorConvertFloat4ToU32({rgb.x, rgb.y, rgb.z, alpha});
}

/// `scale` is window units per design unit, and `density` framebuffer pixels per window unit. Call between frames.
void apply_theme(float scale, float density);

ImFont* plain_font();
/// It goes with the small one.
ImFont* title_font();
ImFont* bold_font();
ImFont* small_font();

/// The unit of all layout: the height of ordinary text.
float em(float count = 1);

}  // namespace inkvis::ui

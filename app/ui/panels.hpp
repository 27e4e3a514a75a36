// The panels that edit a part of the scene. Each is given that part and what it shows, and draws into the current
// ImGui window.
#pragma once

#include "engine/volume.hpp"
#include "ui/own_presets.hpp"
#include "ui/setting_controls.hpp"

namespace inkvis::ui {

struct TransferEditing {
  /// The one that was touched last.
  size_t point = 0;
  /// The values across the editor.
  Range range;
  bool is_zoomed = false;
};

/// `chosen` is the surface that was touched last. A level that was typed for
/// that surface is returned and not set, since it may take long to work out.
std::optional<Level> level_panel(Layer& layer, size_t& chosen, const Volume& volume);
/// These two return whether the user has asked to choose by pictures: a preset, or a series.
bool transfer_panel(Layer& layer, TransferEditing& editing, const Volume& volume, const OwnPresets& own_presets);
bool data_panel(Scene& scene, size_t number, const VolumeInfo& info);
void crop_panel(std::optional<Box>& box, View& view, const Volume& volume);

/// The histogram's bars on a log scale, across `range`.
void draw_histogram(const Plot& plot, const Histogram& histogram, Range range, ImU32 colour);

}  // namespace inkvis::ui

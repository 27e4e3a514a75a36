// The panels that edit a part of the scene. Each is given that part and what it shows, and draws into the current
// ImGui window.
#pragma once

#include "engine/volume.hpp"
#include "ui/widgets.hpp"

namespace inkvis::ui {

/// `chosen` is the surface, or the point of the transfer function, that was touched last. A level that was typed for
/// that surface is returned and not set, since it may take long to work out.
std::optional<Level> level_panel(Layer& layer, size_t& chosen, const Volume& volume);
void transfer_panel(Layer& layer, size_t& chosen, const Volume& volume);
void data_panel(Scene& scene, size_t number, const VolumeInfo& info);
void crop_panel(std::optional<Box>& box, View& view, const Volume& volume);

/// The histogram's bars on a log scale, across `range`.
void draw_histogram(const Plot& plot, const Histogram& histogram, Range range, ImU32 colour);

}  // namespace inkvis::ui

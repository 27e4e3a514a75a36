// Pictures of a plane through a label map: a slice, or what the clip plane cuts.
#pragma once

#include <optional>
#include <span>

#include "inkvis/core/geometry.hpp"
#include "inkvis/film/camera.hpp"
#include "inkvis/film/film.hpp"
#include "inkvis/labels/shells.hpp"

namespace inkvis {

struct LabelSection {
  RayCamera camera;
  /// It hides a part of a slice.
  std::optional<ClipPlane> clip;
  /// Shows the clip plane itself, lit, and with its depths. Otherwise the plane is that of an orthographic camera.
  bool is_cut = false;
  Box box;
  /// By label, in the device's memory: bytes of red, green and blue from the lowest, and 0 for one that is hidden.
  const uint32_t* colours = nullptr;
  /// The opacity of a label's inside. An outline is opaque.
  float fill = 1;
  bool outlines = false;
  /// In pixels.
  int outline_width = 1;
  /// Set to show this plane from either side, unlit, and with its depths.
  std::optional<ClipPlane> plane;
  /// For a cut: the labels' surfaces in the device's memory, or null. It then follows those, and the voxels only where
  /// they overlap.
  const Shells* shells = nullptr;
};

/// `planes` are maps on one grid, in the device's memory, and the later ones lie on top. It waits.
void draw_section(Device& device, std::span<const VolumeView> planes, const Geometry& geometry,
                  const LabelSection& section, const Film& film);

}  // namespace inkvis

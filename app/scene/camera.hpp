// From the scene's orbit camera to positions and directions in the world.
#pragma once

#include <array>
#include <span>

#include "inkvis/rays/request.hpp"
#include "scene/scene.hpp"

namespace inkvis {

/// The world positions of a box of samples' corners; corner c is at the high end of axis a if bit a is set.
using BoxCorners = std::array<Double3, 8>;
BoxCorners corners_of(const Geometry& geometry, Box box);
/// The least one round those whose edges run along the world's axes.
BoxCorners upright_box_round(std::span<const Double3> points);
Double3 centre_of(const BoxCorners& corners);
/// Of a ball round the centre that holds the box; never zero.
double radius_of(const BoxCorners& corners);

/// Sets the focus and radius, where they are unset, so that the box fills the picture.
void fit_camera(Camera& camera, const BoxCorners& corners, Space space);
/// The same for an object that has these points, of which there is at least one.
void fit_camera_round(Camera& camera, std::span<const Double3> points, Space space);

/// For a fitted camera and a picture `aspect` times as wide as it is high. Its depth range holds `corners`.
RayCamera view_of(const Camera& camera, const BoxCorners& corners, Space space, double aspect);

/// x and y from -1 to 1 across the picture, and z the depth along the view.
Double3 project(const RayCamera& view, Double3 world);
Double3 unproject(const RayCamera& view, Double3 projected);

struct NamedView {
  std::string_view name;
  double azimuth;
  double elevation;
};

/// For anatomical data, the side of the patient that is seen.
inline constexpr NamedView kNamedViews[] = {{"front", 0, 0},   {"back", 180, 0}, {"left", 90, 0},
                                            {"right", -90, 0}, {"top", 0, 90},   {"bottom", 0, -90}};

/// What a world direction is called: L, R, A, P, S or I in an anatomical space, or else as "+x".
std::string direction_name(Double3 direction, Space space);

}  // namespace inkvis

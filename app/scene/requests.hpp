// From a scene and its dataset to what the back ends are asked for.
#pragma once

#include "scene/camera.hpp"
#include "scene/levels.hpp"

namespace inkvis {

/// Fills in whatever the scene leaves to the data: levels become values, and the camera, ranges and positions are
/// set. They then hold while time steps change. All functions below need a settled scene.
void settle(Scene& scene, Backend& backend, const Dataset& dataset);

/// Hands back to the data the choices that were made for another grid, other values, or another colour array.
void forget_choices(Scene& scene, bool grid, bool values, bool colours);

/// The samples that are shown.
Box shown_box(const Shape& shape, const Dataset& dataset);
/// The other way: a box of the dataset's samples, as `Shape::box` holds it.
Box box_setting(Box shown, const Dataset& dataset);

/// `wanted` if the back end has it, or else its nearest counterpart there.
std::string_view strategy_on(const Backend& backend, std::string_view wanted);

SurfaceRequest surface_request(const Shape& shape, size_t surface, const Backend& backend, const Dataset& dataset);
/// Extracts, and leaves out the dataset's hidden cells.
SurfaceReport extract_shown(Backend& backend, const Dataset& dataset, const SurfaceRequest& request,
                            MeshTarget& target);

RayCamera view_of(const Scene& scene, const Dataset& dataset, double aspect);
std::optional<ClipPlane> clip_plane(const Look& look);

/// The caller sets the picture's size and camera.
RayRequest ray_request(const Scene& scene, RayMode mode, const Backend& backend, const Dataset& dataset);

}  // namespace inkvis

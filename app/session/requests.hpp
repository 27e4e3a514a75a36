// From a scene and its volume to what the device is asked for. The scene has its defaults resolved.
#pragma once

#include "engine/volume.hpp"
#include "scene/camera.hpp"
#include "scene/strategies.hpp"

namespace inkvis {

/// The samples that are shown.
Box shown_box(const Layer& layer, const Volume& volume);
/// The other way: a box of the volume's samples, as `Layer::box` holds it.
Box box_setting(Box shown, const Volume& volume);

SurfaceRequest surface_request(const Scene& scene, size_t surface, const Device& device, const Volume& volume);

RayCamera view_of(const Camera& camera, const Volume& volume, double aspect);
inline RayCamera view_of(const Scene& scene, const Volume& volume, double aspect) {
  return view_of(scene.view.camera, volume, aspect);
}
std::optional<ClipPlane> clip_plane(const View& view);

/// The caller sets the picture's size and camera.
RayRequest ray_request(const Scene& scene, RayMode mode, const Device& device, const Volume& volume);

}  // namespace inkvis

#include "render/slice_painter.hpp"

#include <algorithm>

#include "inkvis/film/compositor.hpp"
#include "inkvis/film/overlay.hpp"
#include "inkvis/labels/sections.hpp"
#include "scene/layers.hpp"
#include "session/finer_data.hpp"
#include "session/requests.hpp"

namespace inkvis {
namespace {

/// Moved out by a hair, or rounding would cut away some pixels of a slice that lies on it.
std::optional<ClipPlane> clip_for_slices(const View& view, const Geometry& geometry) {
  std::optional<ClipPlane> clip = clip_plane(view);
  if (clip) clip->point = clip->point + clip->normal * (5e-3 * length(geometry.spacing()));
  return clip;
}

}  // namespace

Film SlicePainter::paint(const Scene& scene, const Contents& contents, const FrameOptions& frame,
                         std::optional<Double3> normal) {
  const auto [camera, width, height] = frame.view();
  const SliceLook& look = scene.view.slice;
  const Double3 crosshair = scene.view.crosshair.value();
  const std::optional<ClipPlane> plane = normal ? std::optional(ClipPlane{crosshair, *normal}) : std::nullopt;
  std::vector<size_t> drawn = drawn_layers(scene, contents);
  std::ranges::stable_partition(drawn, [&](size_t i) { return !contents[i].volume->labels; });
  const Film film = film_.reserve(width, height, {});
  if (drawn.empty()) clear(device_, film);
  for (const size_t i : drawn) {
    const Layer& layer = scene.layers[i];
    const Volume& volume = *volume_for_slice(contents[i], crosshair, normal.value_or(camera.forward));
    const Film own = i == drawn[0] ? film : layer_film_.reserve(width, height, {});
    const auto opacity = static_cast<float>(slice_opacity_of(scene, i));
    const std::optional<ClipPlane> clip = clip_for_slices(scene.view, volume.info.geometry);
    if (volume.labels) {
      looks_[i].follow(volume.labels, layer.look);
      draw_section(device_, volume.planes(), volume.info.geometry,
                   {camera, clip, false, shown_box(layer, volume), colours_.hold(looks_[i]->packed()), opacity,
                    layer.look.slice_outlines, frame.silhouette_radius(), plane},
                   own);
    } else {
      RayRequest request = ray_request(scene.only(i), RayMode::slice, device_, volume);
      // A section has been cut to the box already.
      if (&volume != contents[i].volume.get()) request.crop = Box::whole(volume.info.extent);
      request.width = width;
      request.height = height;
      request.camera = camera;
      request.clip = clip;
      request.slice_opacity = opacity;
      request.slice = {plane, look.sampling == Sampling::nearest, look.slab, look.slab_mode == SlabMode::max,
                       frame.line_width};
      renderer_.start(volume.view(), volume.index(device_), volume.info.geometry, request, own);
    }
    if (i != drawn[0]) lay_over(device_, own, layer.look.blend == Blend::add, film);
  }
  return film;
}

}  // namespace inkvis

#include "render/slice_painter.hpp"

#include <algorithm>

#include "inkvis/film/compositor.hpp"
#include "inkvis/film/overlay.hpp"
#include "inkvis/labels/sections.hpp"
#include "scene/layers.hpp"
#include "session/finer_data.hpp"
#include "session/requests.hpp"

namespace inkvis {

const LabelLooks& SlicePainter::looks_of(const Scene& scene, const Contents& contents, size_t layer) {
  looks_[layer].follow(contents[layer].volume->labels, scene.layers[layer].look);
  return *looks_[layer];
}

Film SlicePainter::paint(const Scene& scene, const Contents& contents, const RayCamera& camera, int width, int height) {
  std::vector<size_t> drawn = drawn_layers(scene, contents);
  std::ranges::stable_partition(drawn, [&](size_t i) { return !contents[i].volume->labels; });
  const Film film = film_.reserve(width, height, {});
  if (drawn.empty()) clear(device_, film);
  for (const size_t i : drawn) {
    const Layer& layer = scene.layers[i];
    const Volume& volume = *volume_for_slice(contents[i], *scene.view.crosshair, camera.forward);
    const Film own = i == drawn[0] ? film : layer_film_.reserve(width, height, {});
    const auto opacity = static_cast<float>(slice_opacity_of(scene, i));
    if (volume.labels) {
      draw_section(device_, volume.planes(), volume.info.geometry,
                   {camera, clip_plane(scene.view), false, shown_box(layer, volume),
                    colours_.hold(looks_of(scene, contents, i).packed()), opacity, layer.look.slice_outlines},
                   own);
    } else {
      RayRequest request = ray_request(scene.only(i), RayMode::slice, device_, volume);
      // A section has been cut to the box already.
      if (&volume != contents[i].volume.get()) request.crop = Box::whole(volume.info.extent);
      request.width = width;
      request.height = height;
      request.camera = camera;
      request.slice_opacity = opacity;
      renderer_.start(volume.view(), volume.index(device_), volume.info.geometry, request, own);
    }
    if (i != drawn[0]) lay_over(device_, own, layer.look.blend == Blend::add, film);
  }
  return film;
}

}  // namespace inkvis

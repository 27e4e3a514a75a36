#include "render/gl/slice_renderer.hpp"

#include "session/label_picking.hpp"
#include "session/requests.hpp"

namespace inkvis {

GLuint SliceRenderer::texture(int number, const Scene& scene, const Contents& contents, const RayCamera& camera,
                              int width, int height) {
  Slice& slice = slices_.at(number);
  Scene wanted = scene;
  wanted.view.camera = {};
  if (slice.scene != wanted || slice.contents != SeenContents(contents) || slice.size != std::pair(width, height)) {
    slice.scene = std::move(wanted);
    slice.contents = SeenContents(contents);
    has_news_ = true;
    slice.size = {width, height};
    if (!slice.picture) slice.picture.emplace(interop_);
    try {
      const Film film = painter_.paint(scene, contents, camera, width, height);
      auto* bytes = bytes_.reserve_for<uint32_t>(film.pixels());
      compositor_.compose({.width = width, .height = height, .traced = film}, bytes);
      slice.picture->fill(bytes, width, height);
      slice.fitted = true;
    } catch (const TooLarge&) {
      slice.fitted = false;
    }
  }
  return slice.fitted ? slice.picture->framebuffer().texture() : 0;
}

double SliceRenderer::value_at(const SharedVolume& volume, Int3 at) {
  std::erase_if(probes_, [&](const Probe& probe) {
    return probe.volume.expired() || (probe.volume.lock() == volume && probe.at != at);
  });
  for (const Probe& probe : probes_) {
    if (probe.volume.lock() == volume) return probe.value;
  }
  const double sample = visit_type(volume->info.type, [&]<class T>(T) -> double {
    return interop_.device().download(Samples<T>(volume->view()).address(at), 1)[0];
  });
  probes_.push_back({volume, at, volume->info.rescale.to_value(sample)});
  return probes_.back().value;
}

const Label* SliceRenderer::label_at(const Scene& scene, const Contents& contents, size_t layer, Double3 point) {
  const Volume& map = *contents[layer].volume;
  const uint32_t number = label_in_voxel(interop_.device(), map, shown_box(scene.layers[layer], map),
                                         painter_.looks_of(scene, contents, layer), point);
  return number != 0 ? &(*map.labels)[number] : nullptr;
}

}  // namespace inkvis

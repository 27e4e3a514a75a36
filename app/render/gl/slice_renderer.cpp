#include "render/gl/slice_renderer.hpp"

#include "session/requests.hpp"

namespace inkvis {

GLuint SliceRenderer::texture(int number, const Scene& scene, const SharedVolume& volume, const RayCamera& camera,
                              int width, int height) {
  Slice& slice = slices_.at(number);
  Scene wanted = scene;
  wanted.view.camera = {};
  if (slice.scene != wanted || slice.volume.lock() != volume || slice.size != std::pair(width, height)) {
    slice.scene = std::move(wanted);
    slice.volume = volume;
    has_news_ = true;
    slice.size = {width, height};
    RayRequest request = ray_request(scene, RayMode::slice, interop_.device(), *volume);
    request.width = width;
    request.height = height;
    request.camera = camera;
    if (!slice.picture) slice.picture.emplace(interop_);
    try {
      const Film film = film_.reserve(width, height, {});
      auto* bytes = bytes_.reserve_for<uint32_t>(film.pixels());
      renderer_.start(volume->view(), volume->index(interop_.device()), volume->info.geometry, request, film);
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
  if (probed_.lock() == volume && probed_at_ == at) return probed_value_;
  const double sample = visit_type(volume->info.type, [&]<class T>(T) -> double {
    return interop_.device().download(Samples<T>(volume->view()).address(at), 1)[0];
  });
  probed_ = volume;
  probed_at_ = at;
  return probed_value_ = volume->info.rescale.to_value(sample);
}

}  // namespace inkvis

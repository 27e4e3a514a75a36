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
    slice.size = {width, height};
    RayRequest request = ray_request(scene, RayMode::slice, interop_.device(), *volume);
    request.width = width;
    request.height = height;
    request.camera = camera;
    if (!slice.pass) slice.pass.emplace(interop_);
    try {
      slice.pass->trace(request, *volume);
      slice.fitted = true;
    } catch (const TooLarge&) {
      slice.fitted = false;
    }
  }
  return slice.fitted ? slice.pass->texture() : 0;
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

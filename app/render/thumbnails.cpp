#include "render/thumbnails.hpp"

#include "engine/load.hpp"
#include "render/figure.hpp"
#include "session/defaults.hpp"

namespace inkvis {

Image thumbnail_of(Renderer& renderer, Scene scene, const Contents& contents, int width, int height,
                   Progress& progress) {
  const View given = scene.view;
  scene.view = {.camera = {given.camera.azimuth, given.camera.elevation},
                .shadows = false,
                .step = 1,
                .clip = given.clip,
                .clip_point = given.clip_point,
                .clip_normal = given.clip_normal,
                .outline = false};
  scene.view.camera.fit = Camera::Fit::object;
  resolve_defaults(scene, renderer.device(), contents);
  Figure figure(renderer, scene, contents, {width, height, 2, 1});
  while (figure.advance()) progress.report(figure.share());
  return figure.image();
}

Image middle_slice_of(Device& device, Input input, int slices, int side, Progress& progress) {
  input.load.crop = Box{{0, 0, slices / 2}, {kMaxAxis, kMaxAxis, slices / 2}};
  const SharedVolume volume = load_volume(device, open_input(input, progress), progress);
  const Range window = volume->survey(device, progress).bulk;
  const Extent extent = volume->info.extent;
  const Double3 spacing = volume->info.geometry.spacing();
  const double per_pixel = std::max(extent.x * spacing.x, extent.y * spacing.y) / side;
  Image image{side, side, std::vector<uint32_t>(static_cast<size_t>(side) * side, 0xff000000)};
  visit_type(volume->info.type, [&]<class T>(T) {
    const std::vector<T> samples =
        device.download(Samples<T>(volume->view()).data, sample_count({extent.x, extent.y, 1}));
    for (int i = 0; i < side * side; ++i) {
      const auto index = [&](int pixel, int axis) {
        return static_cast<int64_t>(
            std::floor((pixel + 0.5 - side / 2.0) * per_pixel / spacing[axis] + extent[axis] / 2.0));
      };
      const int64_t x = index(i % side, 0), y = index(i / side, 1);
      if (x < 0 || y < 0 || x >= extent.x || y >= extent.y) continue;
      const auto grey = static_cast<float>(window.share_of(volume->info.rescale.to_value(samples[y * extent.x + x])));
      image.pixels[i] = Colour{{grey, grey, grey}, 1}.to_bytes();
    }
  });
  return image;
}

}  // namespace inkvis

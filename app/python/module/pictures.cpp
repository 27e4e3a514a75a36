#include "python/pictures.hpp"

#include "python/module/bindings.hpp"

namespace inkvis::python {
namespace {

using Pixels = nb::ndarray<const uint8_t, nb::shape<-1, -1, 4>, nb::c_contig, nb::device::cpu>;

/// Each of `given` is a source or a path, and its keywords.
nb::ndarray<nb::numpy, uint8_t> render_layers(Lease& lease, const nb::list& given, int width, int height,
                                              int supersample, int samples) {
  std::vector<PictureLayer> layers;
  bool reads_files = false;
  for (const nb::handle layer : given) {
    const nb::object data = layer[0];
    const bool is_path = nb::isinstance<nb::str>(data);
    layers.push_back({is_path ? nullptr : nb::cast<const Source*>(data), is_path ? from_python(data) : "",
                      keywords_from(nb::cast<nb::dict>(layer[1]))});
    reads_files |= is_path;
  }
  auto image = std::make_unique<Image>(lease.run(true, [&](Worker& worker, Progress& progress) {
    const auto draw = [&] {
      return picture_of(worker, layers, {width, height, supersample, samples}, lease.notes, progress);
    };
    return reads_files ? blaming_system(draw) : draw();
  }));
  Image& made = *image;
  const nb::capsule owner(image.release(), [](void* held) noexcept { delete static_cast<Image*>(held); });
  return {made.pixels.data(), {static_cast<size_t>(made.height), static_cast<size_t>(made.width), 4}, owner};
}

Image image_of(const Pixels& pixels) {
  Image image{static_cast<int>(pixels.shape(1)), static_cast<int>(pixels.shape(0)),
              std::vector<uint32_t>(pixels.size() / 4)};
  memcpy(image.pixels.data(), pixels.data(), pixels.size());
  return image;
}

}  // namespace

void bind_pictures(nb::module_& module, nb::class_<Lease>& lease) {
  lease.def("render", render_layers);
  module.attr("max_figure_side") = kMaxFigureSide;
  module.def("check_layers", [](const nb::list& layers) {
    std::vector<std::pair<std::string, Keywords>> files;
    for (const nb::handle layer : layers)
      files.emplace_back(from_python(layer[0]), keywords_from(nb::cast<nb::dict>(layer[1])));
    const Scene scene = scene_from(files);
    nb::list left_to_header;
    for (const Layer& layer : scene.layers) {
      if (layer.wishes.follows_header) left_to_header.append(to_python(layer.input.file));
    }
    return left_to_header;
  });
  module.def("encode_png", [](const Pixels& pixels) {
    const std::string bytes = [&] {
      const Unlocked unlocked;
      return png_of(image_of(pixels), "Picture");
    }();
    return nb::bytes(bytes.data(), bytes.size());
  });
  module.def("write_png", [](const Pixels& pixels, nb::handle path) {
    const std::string file = from_python(path);
    const Unlocked unlocked;
    blaming_system([&] { write_png(image_of(pixels), file); });
  });
}

}  // namespace inkvis::python

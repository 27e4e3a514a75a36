#include "render/image.hpp"

#include <png.h>

#include "base/output_file.hpp"
#include "inkvis/core/buffer.hpp"
#include "inkvis/core/error.hpp"

namespace inkvis {

std::string png_of(const Image& image, const std::string& name) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = image.width;
  png.height = image.height;
  png.format = PNG_FORMAT_RGBA;
  png.flags = PNG_IMAGE_FLAG_FAST;
  // Pages that the encoder does not reach cost nothing.
  const Buffer encoded(image.pixels.size() * 5 + 4096);
  png_alloc_size_t bytes = encoded.size();
  if (png_image_write_to_memory(&png, encoded.data(), &bytes, 0, image.pixels.data(), 0, nullptr) == 0) {
    throw Error(name + ": cannot encode the picture (" + png.message + "); choose a smaller size");
  }
  return {encoded.as<char>(), bytes};
}

void write_png(const Image& image, const std::filesystem::path& path) {
  write_text_file(path, png_of(image, path.string()));
}

}  // namespace inkvis

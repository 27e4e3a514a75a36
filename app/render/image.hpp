// A picture in host memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace inkvis {

/// Rows run from the top down. sRGB, not premultiplied; red is the lowest byte.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<uint32_t> pixels;
};

inline uint32_t channel(uint32_t pixel, int number) { return pixel >> (8 * number) & 255; }

/// The bytes of its PNG file. Throws Error, which starts with `name`.
std::string png_of(const Image& image, const std::string& name);
void write_png(const Image& image, const std::filesystem::path& path);

}  // namespace inkvis

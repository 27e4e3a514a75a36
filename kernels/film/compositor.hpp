// The last step of a picture: lays its parts over each other, and rounds to bytes.
#pragma once

#include "inkvis/device/device.hpp"
#include "inkvis/film/film.hpp"

namespace inkvis {

/// In pixels from the lower left. It lies either behind or in front of everything else.
struct ScreenLine {
  float from_x, from_y, to_x, to_y;
  bool in_front;
};

struct Composition {
  static constexpr size_t kMaxLines = 12;

  int width = 0;
  int height = 0;
  Colour background;
  /// Of the picture's size, or all null.
  Film film;
  /// A traced picture in bytes, which is stretched over the whole one. May be null.
  const uint32_t* traced = nullptr;
  int traced_width = 0;
  int traced_height = 0;
  std::vector<ScreenLine> lines;
  Colour line_colour;
  /// In pixels.
  float line_width = 1;
};

class Compositor {
 public:
  explicit Compositor(Device& device) : device_(device) {}

  /// Writes premultiplied bytes, from the bottom row up. On a GPU it only enqueues that.
  void compose(const Composition& composition, uint32_t* picture);

 private:
  Device& device_;
  Buffer tile_lines_{device_.overhead_memory()};
};

}  // namespace inkvis

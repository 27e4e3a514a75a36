// What every pass leaves for each pixel, whether it rasterises or traces.
#pragma once

#include "inkvis/device/device.hpp"
#include "inkvis/film/colour.hpp"

namespace inkvis {

/// A layer's translucent surfaces, each pixel's from near to far, so that other layers can go between them. A sheet's
/// colour is dimmed by those in front of it already.
struct Sheets {
  /// Any further ones are added to the last.
  static constexpr int kMost = 8;

  /// One picture's worth for each sheet.
  Colour* colours = nullptr;
  float* depths = nullptr;
  /// Null for no sheets at all.
  uint8_t* counts = nullptr;
};

/// In the device's memory; rows run from the bottom up.
struct Film {
  static constexpr uint8_t kNoSurface = 0xff;

  int width = 0;
  int height = 0;
  /// Linear light, summed over `exposures`. Null for no film at all.
  Colour* colours = nullptr;
  /// May be null. Translucent triangles are kept apart here, so that a traced volume can go between them and the opaque
  /// ones without their being drawn again. `colours` then has what shows through them.
  Colour* front = nullptr;
  /// These three are of the nearest opaque surface, at one point of the pixel. A depth is a world length along the
  /// view, and is infinite where there is none.
  float* depths = nullptr;
  /// Packed, in view space, and facing the eye. Like `ids`, it is null unless something will read it.
  uint32_t* normals = nullptr;
  /// The surface's place in the request.
  uint8_t* ids = nullptr;
  int exposures = 1;
  /// May be null. Otherwise it is set on the device if a pass ran out of room, and so left something out.
  const uint32_t* is_spoiled = nullptr;

  /// Set where it is to be blended with the films of other layers. Translucent surfaces then go into `sheets`, a depth
  /// is the nearest in its pixel, and each exposure replaces the one before.
  bool is_layer = false;
  Sheets sheets;

  /// The colour of a pixel's sheet, to be added to. `count` says how many the pixel has so far, and may go up by one.
  INKVIS_HD Colour& sheet(size_t pixel, int number, float depth, uint8_t& count) const {
    number = lesser(number, Sheets::kMost - 1);
    const size_t place = number * pixels() + pixel;
    if (number == count) {
      sheets.colours[place] = {};
      sheets.depths[place] = depth;
      ++count;
    }
    return sheets.colours[place];
  }

  INKVIS_HD size_t pixels() const { return static_cast<size_t>(width) * height; }
};

/// Owns a film of 20 bytes a pixel, with 16 more for a front, or 161 for a layer's sheets, and 5 for normals and ids.
class FilmBuffer {
 public:
  struct Parts {
    /// For a layer, these are its sheets.
    bool front = false;
    bool normals_and_ids = false;
    bool is_layer = false;
  };

  explicit FilmBuffer(Device& device) : buffer_(device.overhead_memory()) {}

  /// It keeps its contents while the arguments stay the same. Throws TooLarge.
  Film reserve(int width, int height, Parts parts) {
    Film film{width, height};
    film.is_layer = parts.is_layer;
    const size_t pixels = film.pixels(), sheets = parts.front && parts.is_layer ? Sheets::kMost : 0;
    const size_t fronts = parts.front && !parts.is_layer ? 1 : 0, marks = parts.normals_and_ids ? 1 : 0;
    buffer_.reserve(pixels * ((1 + fronts + sheets) * sizeof(Colour) + (1 + sheets + marks) * sizeof(float) + marks +
                              (sheets > 0 ? 1 : 0)));
    std::byte* next = buffer_.data();
    const auto take = [&]<class T>(T*& part, size_t each) {
      if (each > 0) part = reinterpret_cast<T*>(std::exchange(next, next + each * pixels * sizeof(T)));
    };
    take(film.colours, 1);
    take(film.front, fronts);
    take(film.sheets.colours, sheets);
    take(film.depths, 1);
    take(film.sheets.depths, sheets);
    take(film.normals, marks);
    take(film.ids, marks);
    take(film.sheets.counts, sheets > 0 ? 1 : 0);
    return film;
  }

 private:
  Buffer buffer_;
};

}  // namespace inkvis

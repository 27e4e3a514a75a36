// What every pass leaves for each pixel, whether it rasterises or traces.
#pragma once

#include "inkvis/device/device.hpp"
#include "inkvis/film/colour.hpp"

namespace inkvis {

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

  INKVIS_HD size_t pixels() const { return static_cast<size_t>(width) * height; }
};

/// Owns a film of 20 bytes a pixel, with 16 more for a front and 5 for normals and ids.
class FilmBuffer {
 public:
  struct Parts {
    bool front = false;
    bool normals_and_ids = false;
  };

  explicit FilmBuffer(Device& device) : buffer_(device.overhead_memory()) {}

  /// It keeps its contents while the arguments stay the same. Throws TooLarge.
  Film reserve(int width, int height, Parts parts) {
    Film film{width, height};
    const size_t pixels = film.pixels();
    buffer_.reserve(pixels * ((parts.front ? 2 : 1) * sizeof(Colour) + sizeof(float) +
                              (parts.normals_and_ids ? sizeof(uint32_t) + sizeof(uint8_t) : 0)));
    film.colours = buffer_.as<Colour>();
    if (parts.front) film.front = film.colours + pixels;
    film.depths = reinterpret_cast<float*>(film.colours + (parts.front ? 2 : 1) * pixels);
    if (!parts.normals_and_ids) return film;
    film.normals = reinterpret_cast<uint32_t*>(film.depths + pixels);
    film.ids = reinterpret_cast<uint8_t*>(film.normals + pixels);
    return film;
  }

 private:
  Buffer buffer_;
};

}  // namespace inkvis

// What the rasteriser leaves for each pixel.
#pragma once

#include "inkvis/film/colour.hpp"

namespace inkvis {

/// In the device's memory; rows run from the bottom up. Colours are means over a pixel's samples. They are kept in two
/// parts, so that a traced volume can go between them without the triangles being drawn again.
struct Film {
  /// The translucent surfaces. Null if there are none.
  Colour* front = nullptr;
  /// What shows of the opaque surfaces through those.
  Colour* back = nullptr;
  /// A depth buffer of the opaque surfaces at each pixel's first sample, which is 1 where there is none.
  float* depths = nullptr;
};

}  // namespace inkvis

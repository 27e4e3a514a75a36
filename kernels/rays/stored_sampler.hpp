// Reads the field and its gradient for volume rendering, from the volume's own samples.
#pragma once

#include "inkvis/rays/grid.hpp"

namespace inkvis::rays {

/// `T` is their type, or void for any. `kPlain` promises that the grid is plain.
template <class T, bool kPlain>
struct StoredSampler {
  static constexpr bool kIsPlain = kPlain;
  static constexpr bool kHasTextures = false;
  /// Steps that give more of a pixel than this are lit with the smooth gradient, which takes six more cells.
  static constexpr float kSmoothWeight = 0.015F;

  /// The other two take their points from this.
  INKVIS_HD static Ray shifted(const Ray& ray) { return ray; }

  INKVIS_HD float value(const Grid& grid, Float3 point) const {
    const Place place = grid.place_of(point);
    return grid.unless_hidden(place.cell, grid.corners_of<T>(place.cell)).value(place.within);
  }

  /// In world space, times `scale`. `weight` is the point's share of its pixel.
  INKVIS_HD Float3 gradient(const Grid& grid, Float3 point, float weight, float scale) const {
    const Place place = grid.place_of(point);
    return grid.world_normal(weight > kSmoothWeight ? grid.smooth_gradient<T>(place)
                                                    : grid.corners_of<T>(place.cell).gradient(place.within)) *
           scale;
  }
};

}  // namespace inkvis::rays

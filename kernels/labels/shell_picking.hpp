// Which label's shell a ray meets first.
#pragma once

#include <limits>
#include <span>

#include "inkvis/core/geometry.hpp"
#include "inkvis/labels/shells.hpp"

namespace inkvis {

struct ShellHit {
  /// The triangle's own, and the one on its other side. 0 for none.
  uint32_t label = 0, neighbour = 0;
  /// Whether the ray leaves the label there. Of a wall that two share, that side counts.
  bool leaves = false;
  /// In lengths of the ray's way.
  double distance = std::numeric_limits<double>::infinity();

  /// The nearer.
  INKVIS_HD ShellHit operator+(const ShellHit& other) const { return other.distance < distance ? other : *this; }
};

/// Tries every triangle of `labels`, and no others. The ray is in the world.
ShellHit first_hit(Device& device, const Shells& shells, std::span<const uint32_t> labels, const Geometry& geometry,
                   Double3 from, Double3 way);

}  // namespace inkvis

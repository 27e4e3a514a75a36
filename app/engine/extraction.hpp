// What to extract from a volume, and what to do with it, as plain values.
#pragma once

#include <optional>
#include <vector>

#include "inkvis/core/level.hpp"

namespace inkvis {

struct Level {
  enum class Kind { automatic, value, sigma, percent, otsu };

  Kind kind = Kind::automatic;
  double amount = 0;

  static Level of(double value) { return {Kind::value, value}; }
  bool operator==(const Level&) const = default;
};

struct Range {
  double low = 0;
  double high = 1;

  double at(double share) const { return low + share * (high - low); }
  double share_of(double value) const { return (value - low) / (high - low); }
  /// Whether it reaches about as far below zero as above.
  bool is_about_zero() const { return -low > high / 2 && high > -low / 2; }
  bool operator==(const Range&) const = default;
};

struct Isosurface {
  Level level;
  Inside inside = Inside::above;

  bool operator==(const Isosurface&) const = default;
};

/// Which pieces to keep. Quick enough to follow a drag.
struct PieceFilter {
  bool largest = false;
  std::optional<Double3> nearest_to;
  int min_triangles = 0;

  bool operator==(const PieceFilter&) const = default;
};

/// Slow steps, which the window runs in the background.
struct Finish {
  int smooth = 0;
  int triangles = 0;

  bool operator==(const Finish&) const = default;
};

/// Equal extractions from one volume give equal meshes.
struct Extraction {
  /// At least one.
  std::vector<Isosurface> surfaces{{}};
  bool cap = false;
  /// In the volume's sample indices.
  std::optional<Box> box;
  PieceFilter pieces;
  Finish finish;

  bool operator==(const Extraction&) const = default;
};

}  // namespace inkvis

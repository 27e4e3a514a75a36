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

/// A world position that picks a piece, as `piece_at` says.
struct Seed {
  Double3 point;
  /// From 0. Unset, it picks a piece of every surface.
  std::optional<size_t> surface;

  bool operator==(const Seed&) const = default;
};

enum class Cavities {
  /// The wall of each is a piece like any other.
  separate,
  /// Each stays or goes with the piece round it.
  keep,
  /// All go, with whatever lies in them.
  fill
};

/// Which pieces to keep. Quick enough to follow a drag. A number that is zero sets no limit.
struct PieceFilter {
  /// The first of these three that is set chooses among the pieces that the others leave.
  std::vector<Seed> kept;
  int most = 0;
  bool largest = false;

  std::vector<Seed> dropped;
  bool drops_border = false;
  /// In world units. They do not apply to open pieces.
  double min_volume = 0;
  double max_volume = 0;
  Cavities cavities = Cavities::separate;
  /// It applies last.
  int min_triangles = 0;

  bool bounds_volume() const { return min_volume > 0 || max_volume > 0; }

  /// Without the seeds of other surfaces.
  PieceFilter of_surface(size_t surface) const {
    PieceFilter own = *this;
    for (std::vector<Seed>* seeds : {&own.kept, &own.dropped})
      std::erase_if(*seeds, [&](const Seed& seed) { return seed.surface.value_or(surface) != surface; });
    return own;
  }

  bool operator==(const PieceFilter&) const = default;
};

/// Slower steps, which the window runs in the background. Zero leaves one out.
struct Finish {
  int smooth = 0;
  /// For all the surfaces together.
  int triangles = 0;
  /// In world units.
  double tolerance = 0;

  bool simplifies() const { return triangles > 0 || tolerance > 0; }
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

// Everything that is shown or exported, as plain values. settings.cpp names and describes each one.
//
// The parts compare equal while nothing in them has changed, which is how their users tell what is stale.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inkvis/analysis/filters.hpp"
#include "inkvis/compaction/strategy.hpp"
#include "inkvis/core/level.hpp"
#include "volume/load_options.hpp"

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

/// What to load. A change here means loading again.
struct Source {
  std::string file;
  LoadOptions load;
  Space space = Space::none;
  Derived derive = Derived::none;
  double denoise = 0;
  std::string colour_by;

  bool operator==(const Source&) const = default;
};

struct SurfaceShape {
  Level level;
  Inside inside = Inside::above;

  bool operator==(const SurfaceShape&) const = default;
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

/// What to extract. A change here means extracting again.
struct Shape {
  /// At least one.
  std::vector<SurfaceShape> surfaces{{}};
  bool cap = false;
  /// In the loaded volume's sample indices.
  std::optional<Box> box;
  std::string strategy{kDefaultStrategy};
  PieceFilter pieces;
  Finish finish;

  bool operator==(const Shape&) const = default;
};

/// Orbits its focus, with the world's z axis upward.
struct Camera {
  /// In degrees. Zero looks at the front, or along +y where there is no anatomical space.
  double azimuth = 30;
  double elevation = 20;
  /// Unset: the middle of the volume.
  std::optional<Double3> focus;
  /// Half the world length seen across the picture's shorter side, at the focus. Zero: fit the volume.
  double radius = 0;
  double zoom = 1;
  bool orthographic = false;

  bool operator==(const Camera&) const = default;
};

struct TransferPoint {
  double value = 0;
  /// Per voxel of path.
  float opacity = 0;
  Float3 colour;

  bool operator==(const TransferPoint&) const = default;
};

enum class Mode { mesh, rays, volume, mip };
enum class Tracer { single_kernel, multi_kernel };

/// How it is drawn.
struct Look {
  Mode mode = Mode::mesh;
  /// By surface; where a list is too short, defaults stand in.
  std::vector<Float3> colours;
  std::vector<float> opacities;
  bool show_order = false;
  std::string colour_map = "viridis";
  std::optional<Range> colour_range;

  Tracer tracer = Tracer::single_kernel;
  bool shadows = true;
  bool occlusion = true;

  std::string preset = "auto";
  /// The ends of the data, as presets take them. It is set for a time series, so that they hold from step to step.
  std::optional<Range> preset_range;
  /// By rising value. Empty: the preset's.
  std::vector<TransferPoint> transfer;
  double density = 1;
  double step = 0.5;
  bool lighting = true;
  bool with_surfaces = false;
  /// For slices and maximum intensity.
  std::optional<Range> window;

  bool clip = false;
  /// Unset: the middle of the volume.
  std::optional<Double3> clip_point;
  Double3 clip_normal{0, -1, 0};

  Float3 background{22 / 255.0F, 25 / 255.0F, 31 / 255.0F};
  bool transparent = false;
  bool outline = true;
  bool scale_bar = false;
  bool slices = false;
  std::optional<Double3> crosshair;

  /// Whether the mode draws triangles. Only they can be cleaned, or coloured by an array.
  bool shows_meshes() const { return mode == Mode::mesh || (mode != Mode::rays && with_surfaces); }
  Float3 colour_of(size_t surface) const;
  float opacity_of(size_t surface) const { return surface < opacities.size() ? opacities[surface] : 1; }
  bool operator==(const Look&) const = default;
};

struct Scene {
  Source source;
  Shape shape;
  Look look;
  Camera camera;

  bool has_surfaces_of(const Scene& other) const { return source == other.source && shape == other.shape; }
  bool operator==(const Scene&) const = default;
};

}  // namespace inkvis

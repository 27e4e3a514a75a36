// What picture to make from the samples, and what came of it.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "inkvis/compaction/strategy.hpp"
#include "inkvis/core/bit_grid.hpp"
#include "inkvis/core/geometry.hpp"
#include "inkvis/core/level.hpp"
#include "inkvis/film/camera.hpp"
#include "inkvis/film/lighting.hpp"

namespace inkvis {

enum class RayMode { surfaces, volume, mip, slice };

/// Colours are sRGB, from 0 to 1.
struct RaySurface {
  double level = 0;
  Inside inside = Inside::above;
  Float3 colour{1, 1, 1};
  float opacity = 1;
};

/// Colour, and opacity per voxel of path, in equal bins of rescaled value. The end bins reach outward for ever.
struct TransferTable {
  struct Entry {
    Float3 colour;
    float opacity;
  };

  double low = 0;
  double high = 1;
  std::vector<Entry> bins;
};

struct SliceRequest {
  /// Set to show this plane in any camera, with its depths. Its normal has unit length.
  std::optional<ClipPlane> plane;
  bool is_nearest = false;
  /// Of a slab round the plane, as a world length. It shows the mean, or else the maximum.
  double thickness = 0;
  bool takes_maximum = false;
  /// In pixels.
  float contour_width = 1;
};

struct RayRequest {
  RayMode mode = RayMode::surfaces;
  int width = 0;
  int height = 0;
  /// A slice is the plane through the position of an orthographic camera.
  RayCamera camera;
  std::optional<Box> crop;
  std::optional<ClipPlane> clip;
  /// Cells that show nothing, in the device's memory. Its words are null if there are none.
  BitGridView hidden;
  /// Traced, or drawn as contours on a slice.
  std::vector<RaySurface> surfaces;
  /// Whether the inside of the surfaces is drawn solid on the faces of the box, and on the clip plane.
  bool cap = false;
  bool solid_cut = false;
  Lighting lighting;
  Material material;
  /// Maximum intensity and slices use its colours alone.
  TransferTable transfer;
  /// Of a slice's values. Its contours are opaque.
  float slice_opacity = 1;
  bool lit = true;
  /// In voxels.
  float step = 0.5F;
  /// Sample 0 starts a picture, through the pixels' centres. Each later one is added to the film, and may trace these.
  int sample = 0;
  bool shadows = false;
  bool occlusion = false;
  /// Empty: one kernel traces each ray to its end. Otherwise the passes hand on lists made by this strategy.
  std::string_view strategy;
  /// Only so many rows from `first_row` are traced, so that a slow sample can be made in pieces. Both are multiples of
  /// kRayRowStep, unless the rows reach the top.
  int first_row = 0;
  int rows = INT32_MAX;
  SliceRequest slice;
};

inline constexpr int kRayRowStep = 4;

struct RayReport {
  struct Pass {
    std::string_view name;
    uint64_t live_rays;
  };

  double milliseconds = 0;
  /// The length of each list that was handed on.
  std::vector<Pass> passes;
  int launches = 0;
  int host_waits = 0;
  uint64_t queue_bytes = 0;
  /// Whether there was an optional copy to make it faster: textures for a volume, or brick planes for surfaces.
  bool used_copy = false;
};

}  // namespace inkvis

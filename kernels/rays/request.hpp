// What picture to make from the samples, and what came of it.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "inkvis/compaction/strategy.hpp"
#include "inkvis/core/bit_grid.hpp"
#include "inkvis/core/geometry.hpp"
#include "inkvis/core/level.hpp"

namespace inkvis {

enum class RayMode { surfaces, volume, mip, slice };

/// All in world space. At x and y from -1 to 1 across the picture, y upward, a ray passes through
/// `position + forward + x * right + y * up`: along `forward` if orthographic, or else from `position`.
struct RayCamera {
  Double3 position;
  /// Of unit length.
  Double3 forward{0, 0, -1};
  Double3 right{1, 0, 0};
  Double3 up{0, 1, 0};
  bool orthographic = false;
  /// The depths along `forward` that a depth buffer's 0 and 1 stand for. Rays start at `near`.
  double near = 0;
  double far = 1;
  /// The picture shows only x and y within `part_size` of `part_centre`, so that a large one can be made in tiles.
  double part_centre[2] = {0, 0};
  double part_size[2] = {1, 1};
};

/// Colours are sRGB, from 0 to 1.
struct RaySurface {
  double level = 0;
  Inside inside = Inside::above;
  Float3 colour{1, 1, 1};
  float opacity = 1;
};

inline constexpr int kMaxSurfaces = 8;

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

/// Cuts away the side that `normal` points to. In world space.
struct ClipPlane {
  Double3 point;
  Double3 normal;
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
  bool cap = false;
  /// Maximum intensity and slices use its colours alone.
  TransferTable transfer;
  bool lit = true;
  /// In voxels.
  float step = 0.5F;
  /// Sample 0 starts a picture, through the pixels' centres. Each later one is averaged in, and may trace these.
  int sample = 0;
  bool shadows = false;
  bool occlusion = false;
  /// Empty: one kernel traces each ray to its end. Otherwise the passes hand on lists made by this strategy.
  std::string_view strategy;
};

/// In the device's memory; rows run from the bottom up.
struct RayImage {
  /// sRGB with premultiplied alpha; red is the lowest byte.
  uint32_t* colours = nullptr;
  /// Along the view, of the first opaque surface; infinite where there is none.
  float* depths = nullptr;
  /// May be null. An OpenGL depth buffer at which volume rendering stops.
  const float* limits = nullptr;
};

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
};

}  // namespace inkvis

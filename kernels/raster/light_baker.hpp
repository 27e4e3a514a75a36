// Works out ambient occlusion and shadows at the vertices of meshes, a little at a time.
#pragma once

#include "inkvis/core/geometry.hpp"
#include "inkvis/device/resident_table.hpp"
#include "inkvis/raster/request.hpp"

namespace inkvis {

/// It looks at the meshes from many directions, each time through a small depth map. Occlusion does not depend on the
/// camera, and so is kept while that moves. The key light moves with the camera, and its shadows are made again.
class LightBaker {
 public:
  /// What the vertices hold, or are wanted to.
  struct Parts {
    bool occlusion = false;
    bool shadows = false;

    bool operator==(const Parts&) const = default;
  };

  explicit LightBaker(Device& device) : device_(device) {}

  /// Call it when the meshes, or their `light` arrays, have changed.
  void forget() { subject_.reset(); }

  /// Which of `wanted` the `light` arrays hold for this request. `box` is round the meshes.
  Parts ready(const RasterRequest& request, Box box, Parts wanted) const;

  /// Works on what is not ready for about so long, or for one piece if that takes longer. Every surface has a `light`
  /// array, and a size that the host knows. Throws TooLarge.
  void advance(const Geometry& geometry, const RasterRequest& request, Box box, Parts wanted, double milliseconds);

 private:
  /// All that the light depends on, but for the meshes and the camera.
  struct Subject {
    Box box;
    std::optional<ClipPlane> clip;
    /// A bit for each surface.
    uint32_t casting = 0;
    uint32_t receiving = 0;

    bool operator==(const Subject&) const = default;
  };

  /// The first two run once, and the others once for each direction.
  enum class Stage { clear_vertices, survey, clear_map, draw_vertices, draw_triangles, look_up };

  /// Where the next piece starts.
  struct Cursor {
    Stage stage = Stage::clear_vertices;
    size_t surface = 0;
    uint64_t first = 0;
  };

  static Subject subject_of(const RasterRequest& request, Box box);
  void run_piece(const Geometry& geometry, const RasterRequest& request);
  void end_stage();

  Device& device_;
  ResidentTable tables_{device_};
  Buffer map_{device_.overhead_memory()};
  Buffer has_large_{device_.overhead_memory()};
  std::optional<Subject> subject_;
  Cursor cursor_;
  bool draws_triangles_ = false;
  int all_sky_directions_ = 0;
  /// How many directions of each kind the vertices have, and which kind the cursor is at.
  int sky_directions_ = 0;
  int sun_directions_ = 0;
  bool is_at_sun_ = false;
  Double3 to_sun_;
};

}  // namespace inkvis

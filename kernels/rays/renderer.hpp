// Makes pictures straight from the samples, on either back end.
#pragma once

#include "inkvis/device/resident_table.hpp"
#include "inkvis/device/timer.hpp"
#include "inkvis/film/cut.hpp"
#include "inkvis/film/film.hpp"
#include "inkvis/film/grid_space.hpp"
#include "inkvis/rays/brick_planes.hpp"
#include "inkvis/rays/lister.hpp"
#include "inkvis/rays/request.hpp"

namespace inkvis {

namespace rays {
struct Grid;
struct Frame;
struct Transfer;
class TextureCopy;
}  // namespace rays

/// What a mesh has in common with the samples that it was extracted from.
enum class MeshFit {
  /// It is their whole surface, where it was extracted.
  exact,
  /// It has been smoothed or simplified.
  moved,
  /// Some of its pieces have been left out.
  partial
};

/// Owns the ray queues, and the optional copies of a volume.
class RayRenderer {
 public:
  /// Without `rivals`, the multi-kernel tracer has only the two ink strategies.
  explicit RayRenderer(Device& device, rays::MakeLister rivals = nullptr) : device_(device), rivals_(rivals) {}

  /// Writes every pixel of `film` in the request's rows, and returns when that is done. The film has the request's
  /// size. Volume rendering stops at the depths of `behind`, which is of the same view and may have any size.
  RayReport render(const VolumeView& volume, const BrickIndex& index, const Geometry& geometry,
                   const RayRequest& request, const Film& film, const Film& behind = {}) {
    start(volume, index, geometry, request, film, behind);
    return finish();
  }

  /// The same in two halves. On a GPU, `start` only enqueues the work, and `finish` waits for it. The samples, the
  /// index and the films must last until then.
  void start(const VolumeView& volume, const BrickIndex& index, const Geometry& geometry, const RayRequest& request,
             const Film& film, const Film& behind = {});
  RayReport finish();

  /// Enqueues a look at the samples on the request's clip plane, for meshes of its surfaces. The result holds until the
  /// next call.
  Cut find_cut(const VolumeView& volume, const Geometry& geometry, const RayRequest& request, MeshFit fit);

 private:
  friend class Blender;

  /// Its box has no cells if there is nothing to see.
  rays::Grid make_grid(const VolumeView& volume, const Geometry& geometry, const GridSpace& space,
                       const RayRequest& request);
  static rays::Frame make_frame(const RayRequest& request, const GridSpace& space);
  rays::Transfer make_transfer(const rays::Grid& grid, const TransferTable& given);
  void trace_surfaces(const rays::Grid& grid, const rays::Frame& frame, const RayRequest& request);
  void march_volume(const rays::Grid& grid, const BrickIndex& index, const rays::Frame& frame,
                    const RayRequest& request);
  void draw_slice(const rays::Grid& grid, const rays::Frame& frame, const RayRequest& request);
  /// Enqueues `work` as what the report times.
  void timed(const std::function<void()>& work);

  Device& device_;
  rays::MakeLister rivals_;
  std::unique_ptr<rays::Lister> lister_;
  std::string lister_name_;
  rays::BrickPlanes planes_{device_};
  /// Null until a GPU renders a volume.
  std::shared_ptr<rays::TextureCopy> textures_;
  ResidentTable tables_{device_};
  ResidentTable transfer_{device_};
  Buffer cut_{device_.overhead_memory()};
  Buffer states_{device_.overhead_memory()};
  Buffer pixels_{device_.overhead_memory()};
  Buffer lists_{device_.overhead_memory()};
  Buffer counts_{device_.overhead_memory()};
  Buffer host_counts_{device_.staging_memory()};
  Timer timer_{device_};
  /// Of the picture that was started last.
  RayReport report_;
  bool is_timed_ = false;
};

/// How many pixels of two equally large pictures differ by more than rounding in some channel.
uint64_t differing_pixels(const std::vector<uint32_t>& a, const std::vector<uint32_t>& b);

}  // namespace inkvis

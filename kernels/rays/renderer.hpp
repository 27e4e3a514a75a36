// Makes pictures straight from the samples, on either back end.
#pragma once

#include "inkvis/rays/brick_planes.hpp"
#include "inkvis/rays/lister.hpp"
#include "inkvis/rays/request.hpp"

namespace inkvis {

namespace rays {
struct Grid;
struct Frame;
class TextureCopy;
}  // namespace rays

/// Owns the ray queues and the running mean of one picture.
class RayRenderer {
 public:
  /// Without `rivals`, the multi-kernel tracer has only the two ink strategies.
  explicit RayRenderer(Device& device, rays::MakeLister rivals = nullptr) : device_(device), rivals_(rivals) {}

  /// Writes every pixel of `image` in the request's rows, and returns when that is done.
  RayReport render(const VolumeView& volume, const BrickIndex& index, const Geometry& geometry,
                   const RayRequest& request, const RayImage& image);

 private:
  void trace_surfaces(const rays::Grid& grid, const rays::Frame& frame, const RayRequest& request, RayReport& report);
  void march_volume(const rays::Grid& grid, const BrickIndex& index, const rays::Frame& frame,
                    const RayRequest& request, RayReport& report);

  Device& device_;
  rays::MakeLister rivals_;
  std::unique_ptr<rays::Lister> lister_;
  std::string lister_name_;
  rays::BrickPlanes planes_{device_};
  /// Null until a GPU renders a volume.
  std::shared_ptr<rays::TextureCopy> textures_;
  Buffer tables_{device_.overhead_memory()};
  Buffer transfer_{device_.overhead_memory()};
  Buffer means_{device_.overhead_memory()};
  Buffer states_{device_.overhead_memory()};
  Buffer pixels_{device_.overhead_memory()};
  Buffer lists_{device_.overhead_memory()};
  Buffer counts_{device_.overhead_memory()};
};

/// How many pixels of two equally large pictures differ by more than rounding in some channel.
uint64_t differing_pixels(const std::vector<uint32_t>& a, const std::vector<uint32_t>& b);

}  // namespace inkvis

// Makes pictures straight from the samples, on either back end.
#pragma once

#include "inkvis/backend/backend.hpp"
#include "inkvis/rays/request.hpp"

namespace inkvis {

namespace rays {
struct Grid;
struct Frame;
}  // namespace rays

/// Owns the ray queues and the running mean of one picture.
class RayRenderer {
 public:
  explicit RayRenderer(Backend& backend) : backend_(backend) {}

  /// Writes every pixel of `image`, and returns when that is done.
  RayReport render(const VolumeView& volume, const BrickIndex& index, const Geometry& geometry,
                   const RayRequest& request, const RayImage& image);

 private:
  void trace_surfaces(const rays::Grid& grid, const rays::Frame& frame, const RayRequest& request, RayReport& report);
  void march_volume(const rays::Grid& grid, const rays::Frame& frame, const RayRequest& request, RayReport& report);

  Backend& backend_;
  Buffer tables_{backend_.memory()};
  Buffer transfer_{backend_.memory()};
  Buffer means_{backend_.memory()};
  Buffer states_{backend_.memory()};
  Buffer pixels_{backend_.memory()};
  Buffer lists_{backend_.memory()};
  Buffer counts_{backend_.memory()};
};

/// How many pixels of two equally large pictures differ by more than rounding in some channel.
uint64_t differing_pixels(const std::vector<uint32_t>& a, const std::vector<uint32_t>& b);

}  // namespace inkvis

// How much of a picture one frame can take on, by the times of earlier ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "inkvis/device/device.hpp"
#include "inkvis/rays/request.hpp"

namespace inkvis {

class Pace {
 public:
  static constexpr double kFrameMilliseconds = 15;

  /// Until it is told better, it expects a frame's time to do for so many pixels.
  explicit Pace(double pixels) : per_pixel_(kFrameMilliseconds / pixels) {}
  explicit Pace(const Device& device) : Pace(device.on_gpu() ? 4e6 : 60000) {}

  /// For a moving picture: along each side, one in so many of its `pixels` is worked out, leaving at least `fewest`.
  double coarseness(double pixels, double fewest) {
    const double halvings = std::log2(per_pixel_ * pixels / kFrameMilliseconds);
    // Between two steps it keeps to the one that it has, so that the picture does not flicker.
    if (std::abs(halvings - halvings_) > 0.7) halvings_ = std::max(std::round(halvings), 0.0);
    return std::sqrt(std::clamp(pixels / fewest, 1.0, std::exp2(halvings_)));
  }

  /// Of a whole picture, coarse or not.
  void record(double milliseconds, double pixels) {
    per_pixel_ = std::max(milliseconds, kLeastMilliseconds) / pixels;
    slowest_before_ = per_pixel_;
    slowest_ = 0;
  }

  /// For a piece of a picture at rest. It takes about half of a frame's time where the picture is slowest.
  int rows(int width, int most) const {
    const double rows = kFrameMilliseconds / 2 / (std::max(slowest_, slowest_before_) * width);
    return rows >= most ? most : std::min(most, std::max(static_cast<int>(rows) / kRayRowStep, 1) * kRayRowStep);
  }

  void record_piece(double milliseconds, double pixels, bool is_last) {
    slowest_ = std::max(slowest_, std::max(milliseconds, kLeastMilliseconds) / pixels);
    if (is_last) slowest_before_ = std::exchange(slowest_, 0);
  }

 private:
  /// An empty picture reports no time at all.
  static constexpr double kLeastMilliseconds = 0.001;

  /// These three are in milliseconds per pixel: of the last whole picture, and of the slowest piece in this sample and
  /// in the one before.
  double per_pixel_;
  double slowest_ = 0;
  double slowest_before_ = per_pixel_;
  /// Of the number of pixels.
  double halvings_ = 0;
};

}  // namespace inkvis

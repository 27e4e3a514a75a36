// Which of two painters is faster on this machine for what is being shown, found by timing the frames themselves.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

namespace inkvis {

/// It starts with the usual painter. Whenever frames are slow, and their time has doubled or halved since the last
/// trial, the other painter draws a few, and the faster of the two stays.
class PainterChoice {
 public:
  /// Frames this quick leave nothing to gain.
  static constexpr double kQuickMilliseconds = 4;
  /// On a weak OpenGL device, a trial with more could freeze the window, or get the context reset.
  static constexpr uint64_t kMostTriedTriangles = 4'000'000;

  bool is_rival() const { return is_rival_; }
  void return_to_usual() { *this = {}; }

  /// Of a frame that the present painter drew.
  void record(double milliseconds, uint64_t triangles) {
    if (triangles > kMostTriedTriangles) return return_to_usual();
    // The better of two frames leaves out allocating, compiling and passing disturbances.
    const std::optional<double> last = std::exchange(last_, milliseconds);
    if (!last) return;
    milliseconds = std::min(milliseconds, *last);
    if (const std::optional<double> to_beat = std::exchange(to_beat_, std::nullopt)) {
      settled_ = std::min(milliseconds, *to_beat);
      if (*to_beat <= milliseconds) change();
    } else if (milliseconds > kQuickMilliseconds && (milliseconds > 2 * settled_ || milliseconds < settled_ / 2)) {
      to_beat_ = milliseconds;
      change();
    }
  }

 private:
  void change() {
    is_rival_ = !is_rival_;
    last_.reset();
  }

  bool is_rival_ = false;
  std::optional<double> last_;
  /// Set during a trial.
  std::optional<double> to_beat_;
  /// The winner's time in the last trial.
  double settled_ = 0;
};

}  // namespace inkvis

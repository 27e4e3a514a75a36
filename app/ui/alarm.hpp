// What changes at a known time, such as a notice that goes, lets the window sleep until then.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "ui/imgui_compat.hpp"

namespace inkvis::ui {

class Alarm {
 public:
  /// Whether ImGui's clock has yet to reach `time`. If so, the window draws again when it does.
  static bool is_before(double time) {
    const double left = time - ImGui::GetTime();
    if (left > 0) seconds_ = std::min(seconds_.value_or(left), left);
    return left > 0;
  }

  /// The seconds from this frame to the first time that it waits for. Each frame sets them afresh.
  static std::optional<double> take() { return std::exchange(seconds_, std::nullopt); }

 private:
  static inline std::optional<double> seconds_;
};

}  // namespace inkvis::ui

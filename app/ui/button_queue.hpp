// ImGui before 1.87 only asks where the pointer is and which buttons are down. It would merge the clicks that come
// during one slow frame, and put them where the pointer has gone since.
#pragma once

#include <array>
#include <chrono>
#include <deque>
#include <optional>

#include "ui/imgui_compat.hpp"

namespace inkvis::ui {

/// Hands ImGui each press and release in a frame of its own, at the place where it happened.
class ButtonQueue {
 public:
  using Clock = std::chrono::steady_clock;

  void move_to(ImVec2 position) { position_ = position; }
  void add(int button, bool is_down);
  /// Events carry no time. Those that `poll` adds have waited, and may have come at any time from `since` until now.
  void catch_up(Clock::time_point since, void (*poll)());
  /// Call it between the back end's NewFrame and ImGui's.
  void feed(ImGuiIO& io);
  bool is_empty() const { return changes_.empty(); }

 private:
  struct Change {
    int button;
    bool is_down;
    /// Whether it may have come soon enough after the last press to make a double click.
    bool is_quick;
    std::optional<ImVec2> position;
  };

  std::deque<Change> changes_;
  std::array<bool, ImGuiMouseButton_COUNT> is_down_{};
  std::optional<ImVec2> position_;
  ImVec2 fed_position_;
  Clock::time_point last_press_;
  std::optional<Clock::time_point> waiting_since_;
};

}  // namespace inkvis::ui

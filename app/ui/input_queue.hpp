// ImGui takes in a frame's input all at once. After a slow frame, it would merge two clicks, put them where the pointer
// has gone since, and drop what was typed for a dialog that has yet to open.
#pragma once

#include <array>
#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <set>

#include "ui/imgui_compat.hpp"

namespace inkvis::ui {

/// Hands events to ImGui in their order, over as many frames as it needs to see each.
class InputQueue {
 public:
  using Clock = std::chrono::steady_clock;
  /// Gives one event to ImGui's back end.
  using Delivery = std::function<void()>;

  void move_to(ImVec2 position) { position_ = position; }
  /// Numbers are GLFW's.
  void add_button(int button, bool is_down);
  void add_key(int key, int action, int modifiers, Delivery deliver);
  void add_character(Delivery deliver) { events_.push_back({.deliver = std::move(deliver), .needs_focus = true}); }
  void add_wheel(Delivery deliver) { events_.push_back({.deliver = std::move(deliver)}); }
  /// Events carry no time. Those that `poll` adds have waited, and may have come at any time from `since` until now.
  void catch_up(Clock::time_point since, const std::function<void()>& poll);

  /// Call it between the back end's NewFrame and ImGui's.
  void feed();
  bool is_empty() const { return events_.empty(); }
  size_t size() const { return events_.size(); }
  /// Where the pointer went last.
  std::optional<ImVec2> position() const { return position_; }

 private:
  struct Event {
    Delivery deliver;
    /// Whether it has a frame to itself.
    bool is_alone = false;
    /// One that needs the keyboard's focus waits for a few frames after one that may have moved it.
    bool moves_focus = false, needs_focus = false;
    /// Where the pointer must be.
    std::optional<ImVec2> position;
  };

  std::deque<Event> events_;
  int frames_until_focus_ = 0;
  std::array<bool, ImGuiMouseButton_COUNT> is_down_{};
  /// Those keys that are down.
  std::set<int> modifiers_;
  std::optional<ImVec2> position_;
  ImVec2 fed_position_;
  bool is_pinned_ = false;
  Clock::time_point last_press_;
  std::optional<Clock::time_point> waiting_since_;
};

}  // namespace inkvis::ui

#include "ui/input_queue.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace inkvis::ui {
namespace {

constexpr std::chrono::milliseconds kDoubleClickTime{300};
/// For a dialog to open, and for its text field to become active.
constexpr int kFramesToFocus = 4;

}  // namespace

void InputQueue::add_button(int button, bool is_down) {
  if (button < 0 || button >= ImGuiMouseButton_COUNT) return;
  const Clock::time_point now = Clock::now();
  const bool is_quick = waiting_since_.value_or(now) - last_press_ < kDoubleClickTime;
  if (is_down) last_press_ = now;
  const auto deliver = [this, button, is_down, is_quick] {
    is_down_[button] = is_down;
    ImGui::GetIO().MouseDoubleClickTime = is_quick ? std::numeric_limits<float>::infinity() : 0;
  };
  events_.push_back({.deliver = deliver, .is_alone = true, .moves_focus = true, .position = position_});
}

void InputQueue::add_key(int key, int action, int modifiers, Delivery deliver) {
  if (key >= GLFW_KEY_LEFT_SHIFT && key <= GLFW_KEY_RIGHT_SUPER) {
    const auto note_and_deliver = [this, key, action, pass_on = std::move(deliver)] {
      action == GLFW_RELEASE ? void(modifiers_.erase(key)) : void(modifiers_.insert(key));
      pass_on();
    };
    return events_.push_back({.deliver = note_and_deliver, .is_alone = action != GLFW_REPEAT});
  }
  // A release does not wait for the focus, since ImGui repeats a key that seems to be held.
  if (action == GLFW_RELEASE) return events_.push_back({.deliver = std::move(deliver)});
  const bool is_command = (modifiers & GLFW_MOD_CONTROL) != 0 || key == GLFW_KEY_ENTER || key == GLFW_KEY_KP_ENTER ||
                          key == GLFW_KEY_TAB || key == GLFW_KEY_ESCAPE;
  // Repeats may come faster than frames do, and must not pile up.
  const bool is_press = action == GLFW_PRESS;
  events_.push_back({.deliver = std::move(deliver),
                     .is_alone = is_press && (is_command || key > GLFW_KEY_ESCAPE),
                     .moves_focus = is_press && is_command,
                     .needs_focus = true});
}

void InputQueue::catch_up(Clock::time_point since, const std::function<void()>& poll) {
  waiting_since_ = since;
  poll();
  waiting_since_.reset();
}

void InputQueue::feed() {
  std::optional<ImVec2> pinned;
  frames_until_focus_ = std::max(frames_until_focus_ - 1, 0);
  for (bool is_first = true; !events_.empty(); is_first = false) {
    const Event& next = events_.front();
    pinned = next.position;
    // The pointer arrives a frame earlier, so that a press finds what it is on, and a drag reaches its end.
    const bool has_moved = next.position && ImLengthSqr(*next.position - fed_position_) > 0;
    if (has_moved || (next.is_alone && !is_first) || (next.needs_focus && frames_until_focus_ > 0)) break;
    next.deliver();
    if (next.moves_focus) frames_until_focus_ = kFramesToFocus;
    const bool ends_frame = next.is_alone;
    events_.pop_front();
    if (ends_frame) break;
  }
  fed_position_ = pinned.value_or(position_.value_or(fed_position_));
  // It is set once more to let it go. After that the back end knows better, since the pointer may leave the window.
  if (std::exchange(is_pinned_, pinned.has_value()) || pinned) set_pointer(fed_position_);
  for (int button = 0; button < ImGuiMouseButton_COUNT; ++button) set_button(button, is_down_[button]);
  set_modifiers(modifiers_.contains(GLFW_KEY_LEFT_CONTROL) || modifiers_.contains(GLFW_KEY_RIGHT_CONTROL),
                modifiers_.contains(GLFW_KEY_LEFT_SHIFT) || modifiers_.contains(GLFW_KEY_RIGHT_SHIFT));
}

}  // namespace inkvis::ui

#include "ui/input_queue.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>
#include <limits>

namespace inkvis::ui {
namespace {

constexpr std::chrono::milliseconds kDoubleClickTime{300};
/// For a dialog to open, and for its text field to become active.
constexpr int kFramesToFocus = 4;

}  // namespace

void InputQueue::add_button(int button, bool is_down) {
  if (kImGuiQueuesButtons || button < 0 || button >= ImGuiMouseButton_COUNT) return;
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
  // A release never waits for long, since ImGui repeats a key that seems to be held.
  if (action == GLFW_RELEASE || key >= GLFW_KEY_LEFT_SHIFT) return events_.push_back({.deliver = std::move(deliver)});
  const bool is_command = (modifiers & GLFW_MOD_CONTROL) != 0 || key == GLFW_KEY_ENTER || key == GLFW_KEY_KP_ENTER ||
                          key == GLFW_KEY_TAB || key == GLFW_KEY_ESCAPE;
  // Repeats may come faster than frames do, and must not pile up.
  const bool is_first = action == GLFW_PRESS;
  events_.push_back({.deliver = std::move(deliver),
                     .is_alone = is_first && (is_command || key > GLFW_KEY_ESCAPE),
                     .moves_focus = is_first && is_command,
                     .needs_focus = true});
}

void InputQueue::catch_up(Clock::time_point since, void (*poll)()) {
  waiting_since_ = since;
  poll();
  waiting_since_.reset();
}

void InputQueue::feed() {
  ImGuiIO& io = ImGui::GetIO();
  frames_until_focus_ = std::max(frames_until_focus_ - 1, 0);
  for (bool is_first = true; !events_.empty(); is_first = false) {
    const Event& next = events_.front();
    io.MousePos = next.position.value_or(io.MousePos);
    // The pointer arrives a frame earlier, so that a press finds what it is on, and a drag reaches its end.
    const bool has_moved = next.position && ImLengthSqr(*next.position - fed_position_) > 0;
    if (has_moved || (next.is_alone && !is_first) || (next.needs_focus && frames_until_focus_ > 0)) break;
    next.deliver();
    if (next.moves_focus) frames_until_focus_ = kFramesToFocus;
    const bool ends_frame = next.is_alone;
    events_.pop_front();
    if (ends_frame) break;
  }
  fed_position_ = io.MousePos;
  if (!kImGuiQueuesButtons) std::ranges::copy(is_down_, io.MouseDown);
}

}  // namespace inkvis::ui

#include "ui/button_queue.hpp"

#include <algorithm>
#include <limits>

namespace inkvis::ui {
namespace {

constexpr std::chrono::milliseconds kDoubleClickTime{300};

}  // namespace

void ButtonQueue::add(int button, bool is_down) {
  if (kImGuiQueuesInput || button < 0 || button >= ImGuiMouseButton_COUNT) return;
  const Clock::time_point now = Clock::now();
  changes_.push_back({button, is_down, waiting_since_.value_or(now) - last_press_ < kDoubleClickTime, position_});
  if (is_down) last_press_ = now;
}

void ButtonQueue::catch_up(Clock::time_point since, void (*poll)()) {
  waiting_since_ = since;
  poll();
  waiting_since_.reset();
}

void ButtonQueue::feed(ImGuiIO& io) {
  if (kImGuiQueuesInput) return;
  if (!changes_.empty()) {
    const Change next = changes_.front();
    io.MousePos = next.position.value_or(io.MousePos);
    // The pointer arrives a frame earlier, so that a press finds what it is on, and a drag reaches its end.
    if (io.MousePos.x == fed_position_.x && io.MousePos.y == fed_position_.y) {
      is_down_[next.button] = next.is_down;
      io.MouseDoubleClickTime = next.is_quick ? std::numeric_limits<float>::infinity() : 0;
      changes_.pop_front();
    }
  }
  fed_position_ = io.MousePos;
  std::ranges::copy(is_down_, io.MouseDown);
}

}  // namespace inkvis::ui

// Carries what happens on the network, and wishes to wake, to the application's thread.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "serve/messages.hpp"

namespace inkvis::serve {

struct Event {
  /// A page has taken the session, left it, or sent a message; a signal has come; the program that started this one has
  /// gone; or some work has ended.
  enum class Kind { came, went, message, interrupted, abandoned, woken } kind;
  /// Pages count from 1, in the order of their connections.
  uint64_t page = 0;
  Message message;
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
};

/// For any thread.
class Inbox {
 public:
  /// A page that gets further ahead of the application than this is dropped.
  static constexpr size_t kMostEvents = 4096;

  /// Returns false, and does nothing, if it is a message and there is no room.
  bool put(Event event) {
    const std::lock_guard lock(mutex_);
    if (event.kind == Event::Kind::woken && !events_.empty() && events_.back().kind == event.kind) return true;
    if (event.kind == Event::Kind::message && events_.size() >= kMostEvents) return false;
    events_.push_back(std::move(event));
    changed_.notify_one();
    return true;
  }

  /// All that has come. If there is nothing, it waits for something until `deadline`.
  std::vector<Event> take(std::optional<std::chrono::steady_clock::time_point> deadline) {
    std::unique_lock lock(mutex_);
    const auto has_any = [&] { return !events_.empty(); };
    deadline ? void(changed_.wait_until(lock, *deadline, has_any)) : changed_.wait(lock, has_any);
    return std::exchange(events_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Event> events_;
};

}  // namespace inkvis::serve

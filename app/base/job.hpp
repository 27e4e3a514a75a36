// Slow work on a thread of its own.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <thread>

#include "inkvis/core/progress.hpp"

namespace inkvis {

/// How long a step of slow work may keep a window waiting.
inline constexpr std::chrono::milliseconds kMoment{15};

/// Destroying it cancels the work and waits for it to stop.
template <class Result>
class Job {
 public:
  /// `on_done` is called on the job's thread once `ready` is true.
  explicit Job(
      std::function<Result(Progress&)> work, std::function<void()> on_done = [] {})
      : task_(std::move(work)), result_(task_.get_future()), thread_([this, on_done = std::move(on_done)] {
          task_(progress_);
          on_done();
        }) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() {
    cancel();
    thread_.join();
  }

  bool ready(std::chrono::milliseconds patience = {}) const {
    return result_.wait_for(patience) == std::future_status::ready;
  }
  double share() const { return progress_.share(); }
  void cancel() { progress_.cancel(); }
  bool cancelled() const { return progress_.cancelled(); }
  /// Waits, and rethrows what the work threw. Call it once.
  Result take() { return result_.get(); }

 private:
  Progress progress_;
  /// Kept here, so that what it captured or threw is freed by the owner and never by the job's thread.
  std::packaged_task<Result(Progress&)> task_;
  std::future<Result> result_;
  std::thread thread_;
};

}  // namespace inkvis

// Lets go of the interpreter's lock, in a way that is safe while the interpreter ends.
//
// Python ends a daemon thread when it asks for the lock again, by unwinding that C++ does not allow here. The process's
// destructors would also pull the engine from under one that still works. So such threads stop, and sleep for good.
#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <thread>

namespace inkvis::python {

class Unlocked {
 public:
  Unlocked() {
    ++count_;
    state_ = PyEval_SaveThread();
    sleep_if_ending();
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    sleep_if_ending();
    PyEval_RestoreThread(state_);
    --count_;
  }

  /// Runs `work` with the lock, for a moment.
  template <class Work>
  auto locked(Work work) {
    PyEval_RestoreThread(state_);
    const auto result = work();
    state_ = PyEval_SaveThread();
    return result;
  }

  /// Whether this thread is to stop its work.
  static bool is_ending() {
    const std::thread::id last = last_thread_;
    return last != std::thread::id() && last != std::this_thread::get_id();
  }

  /// For `atexit`. It returns when no other thread works in the engine.
  static void stop_other_threads() {
    last_thread_ = std::this_thread::get_id();
    while (count_ != 0) {
      const nanobind::gil_scoped_release unlocked;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  /// A forked child has none of the other threads.
  static void forget_other_threads() { count_ = 0; }

 private:
  static void sleep_if_ending() {
    if (!is_ending()) return;
    --count_;
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }

  static inline std::atomic<int> count_ = 0;
  static inline std::atomic<std::thread::id> last_thread_;
  PyThreadState* state_;
};

}  // namespace inkvis::python

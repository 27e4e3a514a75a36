// How slow work tells another thread how far it is, and learns that it should stop.
#pragma once

#include <atomic>

#include "inkvis/core/error.hpp"

namespace inkvis {

/// Every member may be called from any thread.
class Progress {
 public:
  /// Records the share done, from 0 to 1. Throws Cancelled once `cancel` has been called.
  void report(double share) {
    share_.store(share, std::memory_order_relaxed);
    if (cancelled()) throw Cancelled();
  }
  double share() const { return share_.load(std::memory_order_relaxed); }

  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }
  bool cancelled() const { return cancelled_.load(std::memory_order_relaxed); }

 private:
  std::atomic<double> share_{0};
  std::atomic<bool> cancelled_{false};
};

}  // namespace inkvis

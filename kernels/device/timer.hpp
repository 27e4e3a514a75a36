// Times a device's work without waiting for it.
#pragma once

#include "inkvis/device/device.hpp"

namespace inkvis {

/// By events on a GPU, and by the wall clock on the CPU.
class Timer {
 public:
  explicit Timer(Device& device);
  ~Timer();

  void start();
  void stop();
  /// Of the work that was enqueued between the two. It waits for that work.
  double milliseconds() const;

 private:
  struct Marks;

  Device& device_;
  std::unique_ptr<Marks> marks_;
};

}  // namespace inkvis

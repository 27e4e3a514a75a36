#include "inkvis/device/timer.hpp"

#include "inkvis/core/stopwatch.hpp"

#if INKVIS_WITH_CUDA
#include "inkvis/core/cuda.hpp"
#endif

namespace inkvis {

struct Timer::Marks {
  Stopwatch stopwatch;
  double milliseconds = 0;
#if INKVIS_WITH_CUDA
  std::optional<cuda::Event> start, end;
#endif
};

Timer::Timer(Device& device) : device_(device), marks_(std::make_unique<Marks>()) {}

Timer::~Timer() = default;

void Timer::start() {
  device_.enter_thread();
  marks_->stopwatch = {};
#if INKVIS_WITH_CUDA
  if (device_.on_gpu()) (marks_->start ? *marks_->start : marks_->start.emplace()).record(*device_.queue());
#endif
}

void Timer::stop() {
  marks_->milliseconds = marks_->stopwatch.milliseconds();
#if INKVIS_WITH_CUDA
  if (device_.on_gpu()) (marks_->end ? *marks_->end : marks_->end.emplace()).record(*device_.queue());
#endif
}

double Timer::milliseconds() const {
#if INKVIS_WITH_CUDA
  if (marks_->start && marks_->end) return marks_->end->milliseconds_since(*marks_->start);
#endif
  return marks_->milliseconds;
}

}  // namespace inkvis

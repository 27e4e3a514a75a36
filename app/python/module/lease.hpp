// One Python call's hold on a worker, which runs work without the interpreter's lock.
#pragma once

#include <nanobind/nanobind.h>

#include "base/job.hpp"
#include "python/keywords.hpp"
#include "python/module/unlocked.hpp"
#include "python/worker.hpp"

namespace inkvis::python {

namespace nb = nanobind;

/// Becomes OSError, where any other Error becomes ValueError.
class SystemFailure : public Error {
 public:
  using Error::Error;
};

/// Runs `work`, whose plain errors are then the fault of a file or a device.
template <class Work>
auto blaming_system(Work work) try {
  return work();
} catch (const Error& error) {
  if (typeid(error) != typeid(Error)) throw;
  throw SystemFailure(error.what());
}

/// Only for a thread that has the lock.
class Lease {
 public:
  Lease(int ordinal, int threads)
      : context_(keep_current_device(ordinal)), worker_(take_idle_worker(ordinal, threads)) {
    if (!worker_) {
      const Unlocked unlocked;
      worker_ = blaming_system([&] { return std::make_unique<Worker>(ordinal, threads); });
    }
    worker_->device().enter_thread();
  }

  Worker& worker() const {
    if (!worker_) throw std::logic_error("the lease has ended");
    return *worker_;
  }

  /// Returns what `work(worker, progress)` does. If it is slow, it gets a thread of its own, and this one watches for
  /// Ctrl-C.
  template <class Work>
  auto run(bool is_slow, Work work) {
    std::optional<decltype(work(worker(), std::declval<Progress&>()))> result;
    const auto on_its_threads = [&, &own = worker()](Progress& progress) {
      own.cpu().on_threads([&] { result.emplace(work(own, progress)); });
      return true;
    };
    is_sound_ = false;
    is_slow ? watch(on_its_threads) : run_here(on_its_threads);
    is_sound_ = true;
    return std::move(result).value();
  }

  /// The same for work that returns nothing.
  template <class Work>
  void perform(bool is_slow, Work work) {
    run(is_slow, [&](Worker& own, Progress& progress) { return work(own, progress), true; });
  }

  /// A worker whose work has failed may have kernels under way, or have lost its device, so it is not kept.
  void end() {
    if (worker_ && is_sound_) keep_idle(std::move(worker_));
    worker_.reset();
    context_.reset();
  }

  Notes notes;

 private:
  static void run_here(const std::function<bool(Progress&)>& work) {
    const Unlocked unlocked;
    Progress progress;
    work(progress);
  }

  static void watch(const std::function<bool(Progress&)>& work) {
    {
      Unlocked unlocked;
      Job<bool> job(work);
      const auto is_interrupted = [] { return PyErr_CheckSignals() != 0; };
      while (!job.cancelled() && !job.ready(kMoment)) {
        if (Unlocked::is_ending() || unlocked.locked(is_interrupted)) job.cancel();
      }
      if (!job.cancelled()) return static_cast<void>(job.take());
    }
    throw nb::python_error();
  }

  std::shared_ptr<void> context_;
  std::unique_ptr<Worker> worker_;
  bool is_sound_ = true;
};

}  // namespace inkvis::python

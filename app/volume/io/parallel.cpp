#include "volume/io/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace inkvis::io {
namespace {

std::atomic<size_t> core_limit{SIZE_MAX};

}  // namespace

void limit_cores(size_t most) { core_limit = most; }

size_t usable_cores() {
  cpu_set_t cores;
  const size_t count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : SIZE_MAX;
  return std::min<size_t>({count, 16, core_limit});
}

void run_tasks(size_t tasks, size_t workers, const std::function<void(size_t, size_t)>& run) {
  std::atomic<size_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  const auto work = [&](size_t worker) {
    try {
      for (size_t task = next++; task < tasks && !failed; task = next++) run(task, worker);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (size_t worker = 1; worker < std::min(workers, tasks); ++worker) threads.emplace_back(work, worker);
    work(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace inkvis::io

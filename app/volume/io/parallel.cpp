#include "volume/io/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace inkvis::io {

size_t usable_cores() {
  return std::min<size_t>({16, static_cast<size_t>(tbb::this_task_arena::max_concurrency()),
                           tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)});
}

void run_tasks(size_t tasks, size_t workers, const std::function<void(size_t, size_t)>& run) {
  // Tasks are drawn from a counter, where TBB would steal them, since a worker's readers only go forward.
  std::atomic<size_t> next{0};
  // A task may hold a library's lock while it runs tasks of its own, and must not take up another outer one meanwhile.
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    const auto work = [&](size_t worker) {
      for (size_t task = next++; task < tasks && !context.is_group_execution_cancelled(); task = next++)
        run(task, worker);
    };
    tbb::parallel_for(size_t{0}, std::min(workers, tasks), work, tbb::simple_partitioner(), context);
  });
}

void run_waiting_tasks(size_t tasks, size_t workers, const std::function<void(size_t, size_t)>& run) {
  std::atomic<size_t> next{0};
  const auto work = [&](size_t worker) {
    try {
      for (size_t task = next++; task < tasks; task = next++) run(task, worker);
    } catch (...) {
      next = tasks;
      throw;
    }
  };
  std::vector<std::future<void>> threads(std::min(workers, tasks));
  for (size_t worker = 0; worker < threads.size(); ++worker)
    threads[worker] = std::async(std::launch::async, work, worker);
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace inkvis::io

// Spreads numbered tasks over TBB's threads.
#pragma once

#include <cstddef>
#include <functional>

namespace inkvis::io {

/// The cores that this process may use, up to 16 and to any limit on TBB's threads.
size_t usable_cores();

/// Calls `run(task, worker)` for each task below `tasks`. Each worker, numbered below `workers`, is one thread
/// and takes its tasks in rising order. The first exception stops the rest, and is rethrown here.
void run_tasks(size_t tasks, size_t workers, const std::function<void(size_t task, size_t worker)>& run);

/// The same on threads of their own, however few the cores, for tasks that mostly wait.
void run_waiting_tasks(size_t tasks, size_t workers, const std::function<void(size_t task, size_t worker)>& run);

}  // namespace inkvis::io

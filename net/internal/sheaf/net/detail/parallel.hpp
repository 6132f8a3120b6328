#pragma once

#include <sheaf/net/task_system.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>

namespace sheaf::detail {

/// How many workers `parallel_for` may use. Null stands for the calling thread alone.
inline std::size_t worker_count(const TaskSystem* tasks) {
    return tasks != nullptr ? tasks->concurrency() : 1;
}

/// Calls `visit(worker, first, end)` for batches of at most `batch_size` that cover 0 to `count`. Each worker takes
/// the next batch when it is free, so a thread that starts late delays nobody. No two calls with the same `worker`
/// overlap. The first exception is rethrown on the calling thread, once all workers have stopped.
template <class Visit>
void parallel_for(TaskSystem* tasks, std::size_t count, std::size_t batch_size, const Visit& visit) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&](std::size_t worker) {
        for (std::size_t first = 0; (first = next.fetch_add(batch_size)) < count;)
            visit(worker, first, std::min(first + batch_size, count));
    };
    const std::size_t workers = std::min(worker_count(tasks), (count + batch_size - 1) / batch_size);
    if (workers <= 1) return work(0);

    std::atomic_flag has_failed;
    std::exception_ptr failure;
    const auto task = [&](std::size_t worker) {
        try {
            work(worker);
        } catch (...) {
            if (!has_failed.test_and_set()) failure = std::current_exception();
        }
    };
    // A `std::function` holds a reference without allocating.
    tasks->run(workers, std::cref(task));
    if (failure) std::rethrow_exception(failure);
}

}  // namespace sheaf::detail

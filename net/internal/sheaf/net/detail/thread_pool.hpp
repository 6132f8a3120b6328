#pragma once

#include <sheaf/net/export.hpp>
#include <sheaf/net/task_system.hpp>

#include <cstddef>
#include <memory>

namespace sheaf::detail {

/// The built-in task system. It starts `concurrency - 1` threads, since the caller of `run` takes tasks too. They
/// sleep between runs, and take none of the process's signals. One thread at a time may call `run`.
/// Throws `std::system_error` if the system cannot start them.
[[nodiscard]] SHEAF_NET_API std::unique_ptr<TaskSystem> make_thread_pool(std::size_t concurrency);

}  // namespace sheaf::detail

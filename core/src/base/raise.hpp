#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace sheaf::detail {

/// Throws with a formatted message. Use it for a programmer's mistake, never for bad input from a peer or a file.
template <class Error = std::invalid_argument, class... Args>
[[noreturn]] void raise(fmt::format_string<Args...> format, Args&&... args) {
    throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace sheaf::detail

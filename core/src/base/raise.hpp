#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace sheaf::detail {

/// Reports a programmer's mistake.
template <class Error = std::invalid_argument, class... Args>
[[noreturn]] void raise(fmt::format_string<Args...> format, Args&&... args) {
    throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace sheaf::detail

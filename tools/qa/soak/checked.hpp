#pragma once

#include <cerrno>
#include <system_error>

namespace sheaf::soak {

/// Throws `std::system_error` for a system call's -1.
inline int checked(int result, const char* what) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), what);
    return result;
}

}  // namespace sheaf::soak

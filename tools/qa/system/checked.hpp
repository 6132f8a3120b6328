#pragma once

#include <cerrno>
#include <string>
#include <system_error>

namespace sheaf::qa {

/// Returns the result of a system call. If that is negative, throws `std::system_error` with "cannot ACTION".
inline int checked(int result, const char* action) {
    const int error = errno;
    if (result < 0) throw std::system_error(error, std::generic_category(), std::string("cannot ") + action);
    return result;
}

}  // namespace sheaf::qa

#include "transport/address_errors.hpp"

#include <algorithm>

namespace sheaf::detail {

std::string quoted_address(std::string_view text) {
    std::string quoted = "'" + std::string(text) + "'";
    std::ranges::replace_if(quoted, [](unsigned char letter) { return letter < ' '; }, '?');
    return quoted;
}

std::string explain_socket_error(std::error_code error) {
    if (error == std::errc::address_in_use) return "the port is already in use";
    if (error == std::errc::address_not_available) return "the address does not belong to this machine";
    if (error == std::errc::permission_denied) return "permission denied (ports below 1024 need privileges)";
    return error.message();
}

}  // namespace sheaf::detail

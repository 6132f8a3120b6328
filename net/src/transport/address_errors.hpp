#pragma once

#include <sheaf/net/export.hpp>

#include <string>
#include <string_view>
#include <system_error>

namespace sheaf::detail {

/// What a user typed as an address, for an error message, which must stay one line.
std::string quoted_address(std::string_view text);

/// Why a socket could not be opened or bound.
SHEAF_NET_API std::string explain_socket_error(std::error_code error);

}  // namespace sheaf::detail

#pragma once

#include <sheaf/net/export.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf::detail {

struct HostAndPort {
    std::string host;  ///< An IPv6 address is without its brackets.
    std::optional<std::uint16_t> port;
};

/// Reads `HOST`, `HOST:PORT`, `[IPV6]` or `[IPV6]:PORT`.
[[nodiscard]] SHEAF_NET_API std::optional<HostAndPort> parse_host_and_port(std::string_view text);

}  // namespace sheaf::detail

#pragma once

#include <sheaf/net/export.hpp>

#include <enet/enet.h>

#include <cstdint>
#include <string>

namespace sheaf::detail {

/// Throws std::runtime_error unless `text` is an IPv4 address or "localhost".
[[nodiscard]] SHEAF_NET_API ENetAddress parse_listen_address(const std::string& text, std::uint16_t port);

/// Throws std::runtime_error if `host` has no IPv4 address or the port is 0.
[[nodiscard]] ENetAddress resolve_server_address(const std::string& host, std::uint16_t port);

[[nodiscard]] bool is_loopback(const ENetAddress& address);

/// As in "127.0.0.1:7777".
[[nodiscard]] std::string address_text(const ENetAddress& address);

}  // namespace sheaf::detail

#pragma once

#include <sheaf/net/transport.hpp>

#include <cstddef>

namespace sheaf::detail {

/// Every transport's `max_packet_bytes` lies between these two, and is nearly always the larger.
inline constexpr std::size_t smallest_packet_limit = Transport::smallest_packet_limit;
inline constexpr std::size_t largest_packet_limit = Transport::largest_packet_limit;

inline constexpr std::size_t max_message_bytes_to_client = std::size_t{1} << 20;
inline constexpr std::size_t max_message_bytes_to_server = Transport::smallest_message_limit;

}  // namespace sheaf::detail

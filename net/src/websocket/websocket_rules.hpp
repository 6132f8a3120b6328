#pragma once

#include "websocket/batches.hpp"

#include <string_view>

// The limits and reasons that the native and the browser's WebSocket transports share.
namespace sheaf::detail {

inline constexpr NetTime opening_timeout{4.9};
/// With so much unwritten, packets are dropped. A sender that heeds `send_room` stays far below.
inline constexpr std::size_t max_queued_packet_bytes = 4 * max_batch_bytes;
/// With so much unwritten, one more message ends the connection.
inline constexpr std::size_t max_queued_bytes = 8 * max_message_bytes_to_client;

inline constexpr const char* unread_reason = "the other side does not read";
inline constexpr const char* oversized_batch_reason = "the other side sent too large a WebSocket message";
inline constexpr const char* malformed_batch_reason = "the other side sent a malformed WebSocket message";

/// The reason in a close frame is not authenticated, so only those that Sheaf gives are passed on.
inline std::string explain_close(std::string_view given) {
    return std::string(given == server_full_reason || given == address_full_reason ? given : closed_by_peer_reason);
}

}  // namespace sheaf::detail

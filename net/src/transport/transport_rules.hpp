#pragma once

#include <sheaf/net/detail/transport.hpp>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

// Helpers that every transport uses.
namespace sheaf::detail {

inline constexpr const char* closed_by_peer_reason = "the other side closed the connection";
inline constexpr const char* timed_out_reason = "the connection timed out";

inline void check_send_size(const char* what, std::size_t bytes, std::size_t limit) {
    if (bytes <= limit) return;
    throw std::length_error(std::string("Transport: a ") + what + " of " + std::to_string(bytes) +
                            " bytes is over the limit of " + std::to_string(limit));
}

[[nodiscard]] inline TransportEvent disconnection(PeerId peer, std::string reason, bool timed_out) {
    return {
        .kind = TransportEvent::Kind::disconnected, .peer = peer, .reason = std::move(reason), .timed_out = timed_out};
}

}  // namespace sheaf::detail

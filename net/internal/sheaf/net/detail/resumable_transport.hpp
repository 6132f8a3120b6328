#pragma once

#include <sheaf/net/detail/transport.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

// Transports that keep one peer across several connections. To their users a lost link is a gap in which packets are
// lost and messages wait. docs/reconnect.md gives the protocol.
namespace sheaf::detail {

/// Starts the messages that these transports keep to themselves. No other message may start with it.
inline constexpr std::uint8_t resume_marker = 0xf0;

/// The most that may wait for one peer's receipt. Past either, the peer is disconnected.
inline constexpr std::size_t max_unconfirmed_messages = 8192;
inline constexpr std::size_t max_unconfirmed_bytes = 4 * max_message_bytes_to_client;

inline constexpr NetTime longest_resume_time{86'400};

/// The server chooses them for both sides. Neither is above `longest_resume_time`.
struct ResumeTimes {
    NetTime link_timeout{};       ///< So long a silence means that the link is lost.
    NetTime reconnect_timeout{};  ///< For so long after that the peer may return. Zero means not at all.
};

/// A peer has lost its link, or has a new one. The two alternate.
struct PresenceChange {
    PeerId peer = 0;
    bool is_away = false;
    std::string reason{};  ///< Why it is away.
};

/// Runs inside `poll`, in order with the events. It must not use the transport, except to ask for an address.
using PresenceSink = std::function<void(const PresenceChange&)>;

/// A connection that turns out to be a returning peer's ends as `disconnected` with an empty reason.
class ResumableListener : public Transport {
public:
    /// From now on this peer's link is watched, and it may return.
    virtual void issue_ticket(PeerId peer) = 0;
    /// For a peer that may be too busy to answer, as while it loads. Past the link time-out it counts as away as
    /// usual, but for `time` from now it keeps its link and its place, and any word from it brings it back. The time
    /// starts again if it returns on a new link. Zero ends this.
    virtual void allow_silence(PeerId peer, NetTime time) = 0;
};

[[nodiscard]] std::unique_ptr<ResumableListener> accept_returns(std::unique_ptr<Transport> inner, ResumeTimes times,
                                                                PresenceSink on_presence);

/// Starts a new connection to the server. May throw `std::runtime_error`.
using Redial = std::function<std::unique_ptr<Transport>()>;

/// A client's side. With an empty `redial` it never returns.
[[nodiscard]] std::unique_ptr<Transport> return_when_lost(std::unique_ptr<Transport> first, Redial redial,
                                                          PresenceSink on_presence);

}  // namespace sheaf::detail

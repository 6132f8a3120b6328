#pragma once

#include <sheaf/net/detail/transport.hpp>
#include <sheaf/net/export.hpp>

// The resume layer keeps a session alive across several connections. To the layer above, a lost connection is only a
// gap in which packets are lost and messages wait. docs/reconnect.md describes the protocol.
namespace sheaf::detail {

/// The first byte of this layer's own messages. No other message may start with it.
inline constexpr std::uint8_t resume_marker = 0xf0;

/// Limits on the messages that are kept for one peer until it acks them. Past either, the peer is disconnected.
inline constexpr std::size_t max_unacked_messages = 8192;
inline constexpr std::size_t max_unacked_bytes = Transport::message_burst_bytes;

inline constexpr NetTime max_resume_timeout{86'400};

/// The server chooses these for both sides. Neither is above `max_resume_timeout`.
struct ResumeTimeouts {
    NetTime link_timeout{};       ///< After this much silence a connection counts as lost.
    NetTime reconnect_timeout{};  ///< How long the session can then be resumed. Zero disables resuming.
};

/// A session has lost its connection, or has resumed. For each peer the two strictly alternate.
struct PresenceChange {
    PeerId peer = 0;
    bool is_away = false;
    std::string reason{};  ///< Why it is away.
};

/// Runs inside `poll`, in order with the events. It must not use the transport, except to ask for an address.
using PresenceSink = std::function<void(const PresenceChange&)>;

/// The server's side. A session keeps the `PeerId` of its first connection. A later connection shows up briefly under
/// its own id: `connected`, then `disconnected` with `was_resume_request` set.
class ResumableListener : public TransportDecorator {
public:
    /// Makes the peer's session resumable, and starts its keep-alives.
    virtual void issue_ticket(PeerId peer) = 0;
    /// For a peer that may be too busy to answer, as while it loads. It still becomes away after `link_timeout`, but
    /// its connection and session stay open for `time` from now, and anything received from it makes it present
    /// again. The time restarts if it resumes on a new connection. Zero ends the allowance.
    virtual void allow_silence(PeerId peer, NetTime time) = 0;

protected:
    using TransportDecorator::TransportDecorator;
};

[[nodiscard]] SHEAF_NET_API std::unique_ptr<ResumableListener> resume_server(std::unique_ptr<Transport> inner,
                                                                             ResumeTimeouts timeouts,
                                                                             PresenceSink on_presence);

/// The client's side. With an empty `reconnect`, a lost connection ends the session.
[[nodiscard]] SHEAF_NET_API std::unique_ptr<Transport> resume_client(std::unique_ptr<Transport> first,
                                                                     TransportFactory reconnect,
                                                                     PresenceSink on_presence);

}  // namespace sheaf::detail

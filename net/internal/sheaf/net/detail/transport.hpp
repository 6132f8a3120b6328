#pragma once

#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/detail/packet_limits.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

namespace sheaf::detail {

/// Names a connection within one transport. Never 0 and never reused.
using PeerId = std::uint32_t;

/// A client's only peer.
inline constexpr PeerId server_peer = 1;

struct TransportEvent {
    enum class Kind : std::uint8_t {
        connected,
        message,       ///< Control bytes: reliable and in order.
        packet,        ///< Game bytes: may be lost, duplicated or reordered, also relative to messages.
        disconnected,  ///< A peer's last event. A client that fails to connect gets only this one.
    };

    Kind kind = Kind::connected;
    PeerId peer = 0;
    std::span<const std::uint8_t> bytes;  ///< Of a message or packet. Valid until the next `poll`.
    std::string reason;                   ///< Of a disconnection: one line for a person to read.
    bool timed_out = false;               ///< Of a disconnection: the other side went silent or never answered.
};

/// Tells whether `bytes` can be the peer's message that comes after `waiting` others which are not yet polled. Of one
/// that `is_early`, some of those have yet to arrive and `waiting` is a guess, so it passes only if it is proven
/// genuine.
using MessageCheck =
    std::function<bool(PeerId peer, std::span<const std::uint8_t> bytes, std::size_t waiting, bool is_early)>;

/// Carries bytes between a server and its clients. One thread at a time may use it.
/// Sending to a peer that is gone does nothing; sending more than the limit throws std::length_error.
/// A connected peer may be silent for any time: the transport's user owns the time-outs.
class Transport {
public:
    static constexpr std::size_t max_events_per_drain = 16384;

    Transport() = default;
    Transport(const Transport&) = delete;
    Transport& operator=(const Transport&) = delete;
    /// Tells the remaining peers if it can, but waits for nothing: to close cleanly, `disconnect` and drain first.
    virtual ~Transport() = default;

    /// The next event. Call it until it gives nothing, every tick, also while loading: this keeps connections alive.
    /// It gives nothing once after `max_events_per_drain` events, so that a flood cannot hold up a tick.
    virtual std::optional<TransportEvent> poll(NetTime now) = 0;

    /// For the handshake and other rare messages. The queue is not paced, so bulk data belongs in packets.
    virtual void send_message(PeerId peer, std::span<const std::uint8_t> bytes) = 0;
    virtual void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) = 0;

    /// Closes once the messages already sent are delivered. On this side the peer is gone at once, and gives no
    /// further event, not even `disconnected`. Keep polling until `idle`.
    virtual void disconnect(PeerId peer) = 0;

    /// A transport into which others can inject datagrams asks `check` before it gives a message its place in the
    /// reliable order, so that a forged one cannot displace the genuine one. `check` runs inside `poll`.
    virtual void set_message_check(const MessageCheck& /*check*/) {}

    /// Puts what was sent on the wire. Call it at the end of each tick.
    virtual void flush(NetTime now) = 0;

    /// Sleeps until there may be something to poll, a signal arrives, or the time is up.
    /// On virtual time it returns at once.
    virtual void wait(NetTime at_most) = 0;

    /// Whether no `disconnect` is still draining.
    [[nodiscard]] virtual bool idle() const = 0;

    /// Fixed for the life of a connection.
    [[nodiscard]] virtual std::size_t max_packet_bytes(PeerId peer) const = 0;
    /// The largest message that this side may send.
    [[nodiscard]] virtual std::size_t max_message_bytes() const = 0;

    /// For logs, such as "127.0.0.1:7777". Empty for a peer that is gone.
    [[nodiscard]] virtual std::string address(PeerId peer) const = 0;
};

}  // namespace sheaf::detail

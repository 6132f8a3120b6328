#pragma once

#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/detail/packet_limits.hpp>
#include <sheaf/net/detail/packet_seal.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

// A host's transport is a stack. From the socket up: UDP (ENet), encryption, resuming, and optionally simulated
// network conditions. Tests replace the lower layers with a `MemoryNetwork`.
namespace sheaf::detail {

/// Identifies a connection within one transport. Never 0 and never reused.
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
    std::span<const std::uint8_t> bytes;  ///< For `message` and `packet`. Valid until the next `poll`.
    std::string reason;                   ///< For `disconnected`: one line for a person to read.
    bool timed_out = false;               ///< For `disconnected`: the peer went silent or never answered.
    /// For `disconnected`: the peer was no new client, but an existing one that asked to resume its session.
    bool was_resume_request = false;
};

/// Returns whether `bytes` may be accepted as the peer's reliable message that follows `queued` unpolled ones.
/// If it `is_out_of_order`, some of those have not arrived and `queued` is an estimate. Such a message must be
/// accepted only if it can be authenticated.
using MessageCheck =
    std::function<bool(PeerId peer, std::span<const std::uint8_t> bytes, std::size_t queued, bool is_out_of_order)>;

/// Carries bytes between a server and its clients. One thread at a time may use it.
/// Sending to a disconnected peer does nothing; sending more than the limit throws std::length_error.
/// A transport never times out a connected peer. That is left to the layer above.
class Transport {
public:
    static constexpr std::size_t max_events_per_drain = 16384;

    Transport() = default;
    Transport(const Transport&) = delete;
    Transport& operator=(const Transport&) = delete;
    /// Notifies the remaining peers without waiting. To close cleanly, `disconnect` and poll until `idle` first.
    virtual ~Transport() = default;

    /// A hint that packets to and from most peers will follow. It starts to load their records into the cache.
    virtual void prefetch_peers() const {}

    /// Returns the next event. Call it until it returns nothing, every tick, to keep the connections alive.
    /// It also returns nothing once after about `max_events_per_drain` events, so that a flood cannot stall a tick.
    virtual std::optional<TransportEvent> poll(NetTime now) = 0;

    /// For the handshake and other rare messages. The queue is not paced, so bulk data belongs in packets.
    virtual void send_message(PeerId peer, std::span<const std::uint8_t> bytes) = 0;
    /// The packet may be queued until `flush`. It leaves after the messages sent before it, and before later ones.
    virtual void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) = 0;
    /// Sends the packet that `seal` makes of `plain`. A transport with a queue overrides it to encrypt at `flush`.
    virtual void seal_and_send_packet(PeerId peer, std::span<const std::uint8_t> plain, const PacketSeal& seal);

    /// Closes the connection once the messages already sent are delivered. The peer produces no further event on
    /// this side, not even `disconnected`. Keep polling until `idle`.
    virtual void disconnect(PeerId peer) = 0;

    /// A transport that is open to spoofed datagrams calls `check` before it gives a message its place in the
    /// reliable order, so that a forged message cannot displace the real one. `check` runs inside `poll`.
    virtual void set_message_check(const MessageCheck& /*check*/) {}

    /// Puts queued data on the wire. Call it at the end of each tick.
    virtual void flush(NetTime now) = 0;

    /// Sleeps until there may be something to poll, a signal arrives, or the time is up.
    /// On virtual time it returns at once.
    virtual void wait(NetTime at_most) = 0;

    /// Whether every `disconnect` has completed.
    [[nodiscard]] virtual bool idle() const = 0;

    /// Fixed for the life of a connection.
    [[nodiscard]] virtual std::size_t max_packet_bytes(PeerId peer) const = 0;
    /// The largest message that this side may send.
    [[nodiscard]] virtual std::size_t max_message_bytes() const = 0;

    /// For logs, such as "127.0.0.1:7777". Empty for a disconnected peer.
    [[nodiscard]] virtual std::string address(PeerId peer) const = 0;
};

/// Base of the layers that wrap another transport. It forwards the calls that most layers leave unchanged.
class TransportDecorator : public Transport {
public:
    void prefetch_peers() const override { inner_->prefetch_peers(); }
    void flush(NetTime now) override { inner_->flush(now); }
    void wait(NetTime at_most) override { inner_->wait(at_most); }
    [[nodiscard]] bool idle() const override { return inner_->idle(); }
    [[nodiscard]] std::size_t max_packet_bytes(PeerId peer) const override { return inner_->max_packet_bytes(peer); }
    [[nodiscard]] std::size_t max_message_bytes() const override { return inner_->max_message_bytes(); }
    [[nodiscard]] std::string address(PeerId peer) const override { return inner_->address(peer); }

protected:
    explicit TransportDecorator(std::unique_ptr<Transport> inner) : inner_(std::move(inner)) {}

    std::unique_ptr<Transport> inner_;
};

/// Starts a new connection to a client's server. May throw `std::runtime_error`.
using Connector = std::function<std::unique_ptr<Transport>()>;

inline constexpr const char* closed_by_peer_reason = "the other side closed the connection";
inline constexpr const char* timed_out_reason = "the connection timed out";

[[noreturn]] void throw_over_send_limit(const char* what, std::size_t bytes, std::size_t limit);

inline void check_send_size(const char* what, std::size_t bytes, std::size_t limit) {
    if (bytes > limit) throw_over_send_limit(what, bytes, limit);
}

[[nodiscard]] inline TransportEvent disconnection(PeerId peer, std::string reason, bool timed_out) {
    return {
        .kind = TransportEvent::Kind::disconnected, .peer = peer, .reason = std::move(reason), .timed_out = timed_out};
}

}  // namespace sheaf::detail

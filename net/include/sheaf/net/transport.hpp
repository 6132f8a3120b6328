#pragma once

#include <sheaf/net/export.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace sheaf {

/// Identifies a connection within one transport. It is never 0, and is not used again before its connection has ended.
using PeerId = std::uint32_t;

/// A client's only peer.
inline constexpr PeerId server_peer = 1;

/// What `Transport::poll` gives. A peer's first event is `connected`, and its last is `disconnected`.
struct TransportEvent {
    enum class Kind : std::uint8_t {
        connected,
        message,       ///< Control bytes: reliable and in order.
        packet,        ///< Game bytes: may be lost, duplicated or reordered, also relative to messages.
        disconnected,  ///< A client that fails to connect gets only this one.
    };

    Kind kind = Kind::connected;
    PeerId peer = 0;
    std::span<const std::uint8_t> bytes{};  ///< For `message` and `packet`. Valid until the next `poll`.
    std::string reason{};                   ///< For `disconnected`: one line for a person to read.
    bool timed_out = false;                 ///< For `disconnected`: the peer went silent or never answered.
    /// Set only by Sheaf's own layers: the peer was no new client, but one that asked to resume its session.
    bool was_resume_request = false;
};

namespace detail {

class PacketSeal;

/// Returns whether `bytes` may be accepted as the peer's reliable message that follows `queued` unpolled ones.
/// If it `is_out_of_order`, some of those have not arrived and `queued` is an estimate. Such a message must be
/// accepted only if it can be authenticated.
using MessageCheck =
    std::function<bool(PeerId peer, std::span<const std::uint8_t> bytes, std::size_t queued, bool is_out_of_order)>;

}  // namespace detail

/// Carries bytes between a server and its clients. Implement it to play over a platform's own sockets. Sheaf adds
/// encryption, join tokens, acks, congestion control and resuming on top, and times out a connected peer that goes
/// silent. An attempt to connect must time out by itself. `sheaf::testing::check_transport` tests an implementation.
///
/// One thread at a time uses it. No function may block, except `wait`. Those that take a peer must accept one that has
/// disconnected, and sending to it does nothing.
class SHEAF_NET_API Transport {
public:
    /// Seconds on a clock that never goes back.
    using Time = std::chrono::duration<double>;

    /// The bounds of `max_packet_bytes`.
    static constexpr std::size_t smallest_packet_limit = 548;
    static constexpr std::size_t largest_packet_limit = 1372;
    /// The least that `max_message_bytes` may be. A client needs no more.
    static constexpr std::size_t smallest_message_limit = 4096;
    static constexpr std::size_t message_burst_bytes = std::size_t{4} << 20U;
    static constexpr std::size_t unlimited_room = std::numeric_limits<std::size_t>::max();

    Transport() = default;
    Transport(const Transport&) = delete;
    Transport& operator=(const Transport&) = delete;
    /// Ends the remaining connections without waiting.
    virtual ~Transport() = default;

    /// Returns the next event. Sheaf calls it at least once a tick, until it returns nothing. It should also return
    /// nothing after some thousands of events, so that a flood cannot stall a tick.
    virtual std::optional<TransportEvent> poll(Time now) = 0;

    /// Copies a message, which must arrive whole, once and in order. Messages are few, except that a goodbye or a
    /// resume may send `message_burst_bytes` at once, whatever `send_room` is. Queue those. Past that you may end the
    /// connection, but must never drop one.
    virtual void send_message(PeerId peer, std::span<const std::uint8_t> bytes) = 0;
    /// Copies a packet, which must arrive whole or not at all. Drop it rather than queue without bound.
    virtual void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) = 0;
    /// Puts what has been sent on the wire. Sheaf calls it at the end of each tick.
    virtual void flush(Time now) = 0;

    /// Back-pressure: about how many bytes of packets would leave without waiting behind earlier ones. Sheaf keeps a
    /// tick within that, give or take a packet and its acks. What it holds back is merged into later updates.
    [[nodiscard]] virtual std::size_t send_room(PeerId /*peer*/) const { return unlimited_room; }

    /// Closes the connection once the messages already sent are delivered. The peer produces no further event on
    /// this side, not even `disconnected`.
    virtual void disconnect(PeerId peer) = 0;
    /// Whether every `disconnect` has completed. Sheaf polls until then, for a few seconds, before it ends.
    [[nodiscard]] virtual bool idle() const = 0;

    /// Sleeps until there may be something to poll, or the time is up.
    virtual void wait(Time at_most) = 0;

    /// Fixed for the life of a connection, and of no meaning after it. Sheaf sends no larger packet.
    [[nodiscard]] virtual std::size_t max_packet_bytes(PeerId peer) const = 0;
    /// The largest message that this side may send. A server's bounds the game's schema, of which 1 MiB is ever used.
    [[nodiscard]] virtual std::size_t max_message_bytes() const = 0;
    /// For logs and `LoginRequest::address`, such as "127.0.0.1:7777". Empty for a disconnected peer.
    [[nodiscard]] virtual std::string address(PeerId peer) const = 0;

    // The rest is for Sheaf's own transports, and may change.

    /// A hint that packets to and from most peers will follow. It starts to load their records into the cache.
    virtual void sheaf_prefetch_peers() const {}
    /// Sends the packet that `seal` makes of `plain`. A transport with a queue overrides it to encrypt at `flush`.
    virtual void sheaf_seal_and_send_packet(PeerId peer, std::span<const std::uint8_t> plain,
                                            const detail::PacketSeal& seal);
    /// A transport that is open to spoofed datagrams calls `check` before it gives a message its place in the
    /// reliable order, so that a forged message cannot displace the real one. `check` runs inside `poll`.
    virtual void sheaf_set_message_check(const detail::MessageCheck& /*check*/) {}
};

/// Starts to listen, or starts a new connection to a client's server. It may throw `std::runtime_error`, with one line
/// that names the cause. When a client reconnects, its old transport is destroyed only after the new one is made.
using TransportFactory = std::function<std::unique_ptr<Transport>()>;

}  // namespace sheaf

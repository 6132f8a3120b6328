#pragma once

#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/detail/packet_limits.hpp>
#include <sheaf/net/detail/packet_seal.hpp>
#include <sheaf/net/export.hpp>
#include <sheaf/net/transport.hpp>

#include <stdexcept>
#include <utility>
#include <vector>

// A host's transport is a stack. From the socket up: UDP, WebSocket or a game's own, several of which a server may
// combine; encryption; resuming; and optionally simulated network conditions. Tests replace the layers below resuming
// with a `MemoryNetwork`. All of Sheaf's own throw `std::length_error` for a send that is over the limit.
namespace sheaf::detail {

using sheaf::PeerId;
using sheaf::server_peer;
using sheaf::Transport;
using sheaf::TransportEvent;
using sheaf::TransportFactory;

/// After about so many events, `poll` returns nothing once.
inline constexpr std::size_t max_events_per_drain = 16384;

/// Base of the layers that wrap another transport. It forwards the calls that most layers leave unchanged.
class TransportDecorator : public Transport {
public:
    void sheaf_prefetch_peers() const override { inner_->sheaf_prefetch_peers(); }
    void flush(NetTime now) override { inner_->flush(now); }
    void wait(NetTime at_most) override { inner_->wait(at_most); }
    [[nodiscard]] std::size_t send_room(PeerId peer) const override { return inner_->send_room(peer); }
    [[nodiscard]] bool idle() const override { return inner_->idle(); }
    [[nodiscard]] std::size_t max_packet_bytes(PeerId peer) const override { return inner_->max_packet_bytes(peer); }
    [[nodiscard]] std::size_t max_message_bytes() const override { return inner_->max_message_bytes(); }
    [[nodiscard]] std::string address(PeerId peer) const override { return inner_->address(peer); }

protected:
    explicit TransportDecorator(std::unique_ptr<Transport> inner) : inner_(std::move(inner)) {}

    std::unique_ptr<Transport> inner_;
};

/// A server's listeners as one. Its peers' ids rise, and are never reused.
[[nodiscard]] SHEAF_NET_API std::unique_ptr<Transport> combine_listeners(
    std::vector<std::unique_ptr<Transport>> listeners);

/// Calls a game's factory. Throws `std::logic_error` if the result breaks the contract in a way that shows at once.
[[nodiscard]] SHEAF_NET_API std::unique_ptr<Transport> open_transport(const TransportFactory& factory);

/// How many connections a listener takes from one address, unless it is bound to loopback.
inline constexpr std::size_t usual_max_per_address = 64;
inline constexpr const char* server_full_reason = "the server is full";
inline constexpr const char* address_full_reason = "the server has too many connections from this address";

inline constexpr const char* closed_by_peer_reason = "the other side closed the connection";
inline constexpr const char* timed_out_reason = "the connection timed out";

[[noreturn]] SHEAF_NET_API void throw_over_send_limit(const char* what, std::size_t bytes, std::size_t limit);

inline void check_send_size(const char* what, std::size_t bytes, std::size_t limit) {
    if (bytes > limit) throw_over_send_limit(what, bytes, limit);
}

[[nodiscard]] inline TransportEvent disconnection(PeerId peer, std::string reason, bool timed_out) {
    return {
        .kind = TransportEvent::Kind::disconnected, .peer = peer, .reason = std::move(reason), .timed_out = timed_out};
}

}  // namespace sheaf::detail

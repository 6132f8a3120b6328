#pragma once

#include <sheaf/net/detail/net_time.hpp>

#include "udp/datagram_filter.hpp"

#include <enet/enet.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace sheaf::detail {

/// Wraps an `ENetHost`, with the limits and workarounds that a game needs. `EnetTransport` tracks the peers' states.
class EnetHost {
public:
    struct Settings {
        ENetAddress local{};
        std::size_t slots = 1;
        std::size_t slots_per_address = 0;  ///< For incoming connections.
        std::size_t max_incoming_message = 0;
        std::string failure;  ///< The start of the error message if the socket cannot be opened.
    };

    /// Throws std::runtime_error. `checks` must outlive the host.
    EnetHost(const Settings& settings, PeerChecks& checks);

    /// Returns the next event, or nothing when the socket is empty or `max_events_per_drain` is reached.
    std::optional<ENetEvent> service();

    void send_reliable(ENetPeer& peer, std::span<const std::uint8_t> bytes);
    /// Sends at once, after flushing any queued messages.
    void send_unsequenced(ENetPeer& peer, std::span<const std::uint8_t> bytes);
    void flush();

    /// Resends sooner to a peer whose round trip is not yet measured.
    static void shorten_first_resend(ENetPeer& peer);
    /// Keeps ENet from giving up on a silent peer, which it would after 5 to 30 s.
    static void disable_time_out(ENetPeer& peer);
    /// ENet doubles the wait after each resend, without end, and mistakes a peer's stall for a long round trip. Call
    /// this often, so that messages flow soon after a long silence.
    static void limit_resend_wait(ENetPeer& peer);
    /// How many messages and fragments were queued after the oldest that is sent and unacked.
    static std::size_t unacked_messages(ENetPeer& peer);

    /// The most that `send_unsequenced` can carry in one datagram.
    [[nodiscard]] static std::size_t unsequenced_limit(const ENetPeer& peer);

    void wait(NetTime at_most);
    [[nodiscard]] std::size_t receive_capacity() const;

    [[nodiscard]] ENetHost* get() const { return host_.get(); }
    [[nodiscard]] std::span<ENetPeer> slots() const { return {host_->peers, host_->peerCount}; }

private:
    struct Destroy {
        void operator()(ENetHost* host) const;
    };

    bool socket_readable(std::uint32_t wait_ms);

    std::unique_ptr<ENetHost, Destroy> host_;
    std::size_t drain_work_ = 0;
    bool has_queued_messages_ = false;
};

}  // namespace sheaf::detail

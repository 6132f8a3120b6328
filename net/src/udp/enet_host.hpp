#pragma once

#include "udp/datagram_filter.hpp"
#include "udp/receive_queue.hpp"

#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/net/export.hpp>
#include <sheaf/os/os.hpp>

#include <enet/enet.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace sheaf::detail {

/// Wraps an `ENetHost`, with the limits and workarounds that a game needs. `EnetTransport` tracks the peers' states.
///
/// ENet carries the handshake and the reliable messages. It would read the socket one datagram at a time, and walk all
/// its slots twice whenever it is asked for an event. So the transport reads the socket, and feeds ENet what is its
/// own.
class SHEAF_NET_API EnetHost {
public:
    struct Settings {
        ENetAddress local{};
        std::size_t slots = 1;
        std::size_t slots_per_address = 0;  ///< For incoming connections.
        std::size_t max_incoming_message = 0;
        std::string failure;  ///< The start of the error message if the socket cannot be opened.
    };

    /// Throws std::runtime_error.
    explicit EnetHost(const Settings& settings);
    EnetHost(const EnetHost&) = delete;
    EnetHost& operator=(const EnetHost&) = delete;

    /// Lets ENet act on a datagram that has passed `filter_datagram`. It sends nothing, and visits no other peer.
    void feed(const os::Datagram& datagram);
    /// Resends what is overdue, and pings silent peers. ENet cannot do that without reading the socket, so a datagram
    /// that it finds there is put into `received`, which must be empty.
    void run_timers(ReceiveQueue& received);
    /// The next event that those two, or a flush, have caused.
    std::optional<ENetEvent> next_event() { return has_event() ? take_event() : std::nullopt; }
    [[nodiscard]] bool has_event() const { return immediate_event_ || !enet_list_empty(&host_->dispatchQueue); }

    /// Returns null if memory is short.
    ENetPeer* connect(const ENetAddress& server);
    void send_reliable(ENetPeer& peer, std::span<const std::uint8_t> bytes);
    /// Disconnects once the queued messages are acked.
    void disconnect(ENetPeer& peer, std::uint32_t data);
    /// Whether ENet may have queued a command or an ack since the last flush.
    [[nodiscard]] bool has_output() const { return has_output_; }
    void flush();

    /// Whether the peer's slot is free, or it is connected and has acked everything. Its timers can then only ping.
    [[nodiscard]] static bool is_quiet(const ENetPeer& peer);
    /// Resends sooner to a peer whose round trip is not yet measured.
    static void shorten_first_resend(ENetPeer& peer);
    /// Keeps ENet from giving up on a silent peer, which it would after 5 to 30 s.
    static void disable_time_out(ENetPeer& peer);
    /// ENet doubles the wait after each resend, without end, and mistakes a peer's stall for a long round trip. Call
    /// this often, so that messages flow soon after a long silence.
    static void limit_resend_wait(ENetPeer& peer);
    /// How many messages and fragments were queued after the oldest that is sent and unacked.
    static std::size_t unacked_messages(ENetPeer& peer);

    /// The largest game packet that fits the peer's MTU.
    [[nodiscard]] static std::size_t packet_limit(const ENetPeer& peer);

    /// Sleeps until the socket is readable, a signal arrives, or the time is up.
    void wait(NetTime at_most);
    [[nodiscard]] std::size_t receive_capacity() const;

    [[nodiscard]] ENetHost* get() const { return host_.get(); }
    [[nodiscard]] std::span<ENetPeer> slots() const { return {host_->peers, host_->peerCount}; }

private:
    struct SHEAF_NET_API Destroy {
        void operator()(ENetHost* host) const;
    };

    /// ENet calls it with each datagram that it has read, before it looks at that.
    static int ENET_CALLBACK intercept(ENetHost* host, ENetEvent* event);
    std::optional<ENetEvent> take_event();

    std::unique_ptr<ENetHost, Destroy> host_;
    std::unique_ptr<os::Doorbell> doorbell_;
    std::size_t slot_count_;
    /// ENet returns a connection or a disconnection from the call that caused it, and queues all other events.
    std::optional<ENetEvent> immediate_event_;
    bool has_output_ = false;
    // For `intercept`. The first is set during `feed`, and the second during `run_timers`.
    const os::Datagram* fed_ = nullptr;
    ReceiveQueue* received_ = nullptr;
};

}  // namespace sheaf::detail

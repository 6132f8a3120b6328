#pragma once

#include <sheaf/net/detail/id_map.hpp>
#include <sheaf/net/detail/udp_transport.hpp>

#include "udp/enet_host.hpp"
#include "udp/receive_queue.hpp"
#include "udp/send_queue.hpp"

#include <array>
#include <vector>

namespace sheaf::detail {

/// The UDP transport. It tracks the state of each ENet peer, and validates addresses.
///
/// ENet's handshake does not validate a client's address. So the server's first message is eight random bytes, the
/// client's first message repeats them, and until then the server reports nothing and sends nothing else.
/// From then on a disconnection counts only if it repeats some of those bytes, so a spoofed one is ignored.
///
/// Game packets pass ENet by, through a `SendQueue` and a `ReceiveQueue`. While nothing else is sent or received, a
/// tick costs one system call for each batch of them, and ENet is not called.
class EnetTransport final : public UdpTransport, private PeerChecks {
public:
    struct Admission {
        std::size_t max_peers = 0;
        std::size_t max_per_address = 0;
    };

    /// A server.
    EnetTransport(const EnetHost::Settings& settings, Admission admission, TaskSystem* tasks);
    /// A client.
    EnetTransport(const EnetHost::Settings& settings, const ENetAddress& server);
    ~EnetTransport() override;

    void sheaf_prefetch_peers() const override;
    std::optional<TransportEvent> poll(NetTime now) override;
    void send_message(PeerId peer, std::span<const std::uint8_t> bytes) override;
    void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) override;
    void sheaf_seal_and_send_packet(PeerId peer, std::span<const std::uint8_t> plain, const PacketSeal& seal) override;
    void disconnect(PeerId peer) override;
    void sheaf_set_message_check(const MessageCheck& check) override { message_check_ = check; }
    void flush(NetTime /*now*/) override { send_queued(); }
    void wait(NetTime at_most) override;
    [[nodiscard]] bool idle() const override;
    [[nodiscard]] std::size_t max_packet_bytes(PeerId peer) const override;
    [[nodiscard]] std::size_t max_message_bytes() const override;
    [[nodiscard]] std::string address(PeerId peer) const override;
    [[nodiscard]] std::uint16_t port() const override { return host_.get()->address.port; }
    [[nodiscard]] std::size_t receive_capacity() const override { return host_.receive_capacity(); }

private:
    /// unused -> half_open (in ENet's handshake; servers only) -> validating -> open -> closing -> unused.
    /// A slot may skip stages, and only `open` has no time limit.
    enum class Stage : std::uint8_t { unused, half_open, validating, open, closing };
    /// Sent in the data of ENet's disconnection, where 0 stands for a time-out.
    enum class CloseCode : std::uint8_t { closed = 1, server_full = 2, address_full = 3 };

    using Challenge = std::array<std::uint8_t, 8>;

    /// All that game packets need of an open peer. It is copied from ENet's much larger record, and never changes
    /// there.
    struct Route {
        ENetAddress address{};
        EnetPacketHeader outgoing;
        std::uint16_t incoming_recipient = 0;
        std::uint16_t max_packet_bytes = 0;
        bool has_received = false;  ///< Since ENet's timers last ran.
    };

    /// What is known of the ENet peer with the same index.
    struct Slot {
        Stage stage = Stage::unused;
        PeerId id = 0;
        std::uint32_t attempt = 0;     // Tells one half-open connection from the next.
        std::optional<NetTime> since;  // When a sweep first saw this stage.
        std::optional<Challenge> challenge{};
        Route route{};
    };

    /// The progress of the polls from one that returned nothing to the next.
    struct Drain {
        std::size_t work = 0;               ///< The datagrams and events so far.
        std::optional<NetTime> emptied_at;  ///< The time of the poll that found the socket empty.
        bool has_run_timers = false;
    };

    struct DestroyPacket {
        void operator()(ENetPacket* packet) const { enet_packet_destroy(packet); }
    };

    [[nodiscard]] bool is_validated(const ENetPeer& peer) const override;
    [[nodiscard]] bool accepts_disconnection(const ENetPeer& peer, std::uint32_t data) const override;
    [[nodiscard]] bool accepts_message(const ENetPeer& peer, std::span<const std::uint8_t> bytes, std::size_t waiting,
                                       bool is_out_of_order) const override;
    /// The data of a disconnection: the close code in the low two bits, and above them bits of the challenge, if any.
    [[nodiscard]] std::uint32_t disconnection_data(const ENetPeer& peer, CloseCode code) const;

    std::optional<TransportEvent> on_datagram(os::Datagram& datagram);
    std::optional<TransportEvent> on_enet_event(const ENetEvent& event);
    void on_connect(ENetPeer& peer);
    std::optional<TransportEvent> on_message(ENetPeer& peer, std::span<const std::uint8_t> bytes);
    std::optional<TransportEvent> on_challenge(ENetPeer& peer, std::span<const std::uint8_t> bytes);
    std::optional<TransportEvent> on_disconnect(ENetPeer& peer, std::uint32_t data);
    void run_enet_timers();
    /// Frees the slots that have spent too long in any stage but `open`, and finds out whether all are quiet.
    std::optional<TransportEvent> sweep(NetTime now);
    void close(ENetPeer& peer, CloseCode code);

    void queue_packet(PeerId peer, std::span<const std::uint8_t> bytes, const PacketSeal* seal);
    /// Sends the queued packets, and then what ENet has queued, which is always newer.
    void send_queued();

    [[nodiscard]] Slot& slot_of(const ENetPeer& peer) { return slots_[peer.incomingPeerID]; }
    [[nodiscard]] const Slot& slot_of(const ENetPeer& peer) const { return slots_[peer.incomingPeerID]; }
    /// Null unless the peer is open.
    [[nodiscard]] ENetPeer* find(PeerId peer) const;

    EnetHost host_;
    std::vector<Slot> slots_;
    IdMap<std::uint16_t> open_;  ///< The index of each open peer's slot.
    ReceiveQueue incoming_;
    SendQueue outgoing_;
    Drain drain_;
    /// Until then ENet's timers and the sweep are skipped. Anything that ENet sends or receives ends this time.
    NetTime quiet_until_ = NetTime::min();
    std::unique_ptr<ENetPacket, DestroyPacket> message_;  ///< Holds the bytes of the last message event.
    MessageCheck message_check_;
    Admission admission_;
    std::string server_address_;
    NetTime next_sweep_ = NetTime::min();
    PeerId next_id_ = server_peer;
    bool is_server_;
};

}  // namespace sheaf::detail

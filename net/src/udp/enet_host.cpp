#include "udp/enet_host.hpp"

#include <sheaf/net/detail/platform.hpp>
#include <sheaf/net/detail/transport.hpp>

#include "udp/udp_address.hpp"

#include <enet/time.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

namespace sheaf::detail {
namespace {

/// ENet's 256 KiB loses most of a burst. The system may grant less than this, so senders still pace themselves.
constexpr int socket_buffer_bytes = 4 << 20;
/// One receive pass can queue 256 full datagrams from a single peer.
constexpr std::size_t waiting_packet_bytes = 512 << 10;
/// A pass that gives no event counts as this many events towards the end of a drain.
constexpr std::size_t empty_pass_work = 64;
/// The wait doubles with each try. ENet's default of 500 ms gives a handshake four tries, and this gives six. More
/// tries would also mean more datagrams sent to a spoofed address.
constexpr enet_uint32 first_resend_ms = 125;
constexpr enet_uint32 longest_resend_ms = 2000;

/// Returns 1 for a datagram that ENet must ignore.
int ENET_CALLBACK intercept_datagram(ENetHost* host, ENetEvent* /*event*/) {
    return filter_datagram(*host, *static_cast<const PeerChecks*>(host->compressor.context)) ? 0 : 1;
}

}  // namespace

void EnetHost::Destroy::operator()(ENetHost* host) const {
    enet_host_destroy(host);
    enet_deinitialize();
}

EnetHost::EnetHost(const Settings& settings, PeerChecks& checks) {
    if (enet_initialize() != 0) throw std::runtime_error(settings.failure + ": ENet did not start");
    // No bandwidth limits: ENet meets them by dropping packets, not by pacing.
    host_.reset(enet_host_create(&settings.local, settings.slots, enet_channel_count, 0, 0));
    if (!host_) {
        const int error = errno;
        enet_deinitialize();
        throw std::runtime_error(settings.failure + ": " + explain_socket_error(error));
    }
    // `ENetHost` has no user-data pointer. This field is free, since no compressor is set.
    host_->compressor.context = &checks;
    host_->intercept = intercept_datagram;
    // Both default to 32 MiB a peer, and one fragment allocates the total that it declares.
    host_->maximumPacketSize = settings.max_incoming_message;
    host_->maximumWaitingData = waiting_packet_bytes + (4 * settings.max_incoming_message);
    // By default one address may take every slot.
    host_->duplicatePeers = settings.slots_per_address;
    enet_socket_set_option(host_->socket, ENET_SOCKOPT_RCVBUF, socket_buffer_bytes);
    enet_socket_set_option(host_->socket, ENET_SOCKOPT_SNDBUF, socket_buffer_bytes);
}

std::optional<ENetEvent> EnetHost::service() {
    while (drain_work_ < Transport::max_events_per_drain) {
        ENetEvent event{};
        if (enet_host_service(host_.get(), &event, 0) > 0) {
            ++drain_work_;
            // ENet pings a peer that has not acked for a while. A peer that sends packets needs no ping.
            if (event.type == ENET_EVENT_TYPE_RECEIVE) event.peer->lastReceiveTime = host_->serviceTime;
            return event;
        }
        // A pass stops after 256 datagrams, and gives -1 for one oversized datagram or one failed send.
        // None of these means that the socket is empty or broken.
        if (!socket_readable(0)) break;
        drain_work_ += empty_pass_work;
    }
    drain_work_ = 0;
    return std::nullopt;
}

void EnetHost::send_reliable(ENetPeer& peer, std::span<const std::uint8_t> bytes) {
    // ENet has one size limit for both directions, and a server sends far more than it accepts.
    const std::size_t incoming_limit = std::exchange(host_->maximumPacketSize, max_message_bytes_to_client);
    ENetPacket* const packet =
        enet_packet_create(bytes.empty() ? nullptr : bytes.data(), bytes.size(), ENET_PACKET_FLAG_RELIABLE);
    if (packet != nullptr && enet_peer_send(&peer, enet_message_channel, packet) != 0) enet_packet_destroy(packet);
    has_queued_messages_ = true;
    host_->maximumPacketSize = incoming_limit;
}

void EnetHost::send_unsequenced(ENetPeer& peer, std::span<const std::uint8_t> bytes) {
    if (peer.state != ENET_PEER_STATE_CONNECTED) return;
    if (has_queued_messages_) flush();
    // This is the datagram that ENet would make, but its queue costs three allocations a packet, and its throttle
    // silently drops packets when the round trip rises. Sequenced packets would stall behind a lost reliable one.
    auto peer_id = ENET_HOST_TO_NET_16(
        static_cast<enet_uint16>(peer.outgoingPeerID | peer.outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT));
    ENetProtocolSendUnsequenced command{.header = {.command = enet_uint8{ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED} |
                                                              enet_uint8{ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED},
                                                   .channelID = enet_packet_channel},
                                        .unsequencedGroup = ENET_HOST_TO_NET_16(++peer.outgoingUnsequencedGroup),
                                        .dataLength = ENET_HOST_TO_NET_16(static_cast<enet_uint16>(bytes.size()))};
    const std::array<ENetBuffer, 3> parts{{{&peer_id, sizeof peer_id},
                                           {&command, sizeof command},
                                           {const_cast<std::uint8_t*>(bytes.data()), bytes.size()}}};
    // A send that fails is a lost packet.
    enet_socket_send(host_->socket, &peer.address, parts.data(), parts.size());
}

void EnetHost::flush() {
    has_queued_messages_ = false;
    enet_host_flush(host_.get());
}

void EnetHost::shorten_first_resend(ENetPeer& peer) {
    peer.roundTripTime = first_resend_ms;
    if (enet_list_empty(&peer.sentReliableCommands)) return;
    auto& sent = *static_cast<ENetOutgoingCommand*>(enet_list_front(&peer.sentReliableCommands));
    sent.roundTripTimeout = first_resend_ms;
    peer.nextTimeout = sent.sentTime + first_resend_ms;
}

void EnetHost::disable_time_out(ENetPeer& peer) {
    constexpr enet_uint32 never = std::numeric_limits<enet_uint32>::max();
    enet_peer_timeout(&peer, 0, never, never);
}

void EnetHost::limit_resend_wait(ENetPeer& peer) {
    ENetList& list = peer.sentReliableCommands;
    for (ENetListIterator at = enet_list_begin(&list); at != enet_list_end(&list); at = enet_list_next(at)) {
        auto& sent = *reinterpret_cast<ENetOutgoingCommand*>(at);
        if (sent.roundTripTimeout <= longest_resend_ms) continue;
        sent.roundTripTimeout = longest_resend_ms;
        const enet_uint32 due = sent.sentTime + longest_resend_ms;
        if (ENET_TIME_LESS(due, peer.nextTimeout)) peer.nextTimeout = due;
    }
}

std::size_t EnetHost::unacked_messages(ENetPeer& peer) {
    std::size_t most = 0;
    ENetList& list = peer.sentReliableCommands;
    for (ENetListIterator at = enet_list_begin(&list); at != enet_list_end(&list); at = enet_list_next(at)) {
        const auto& sent = *reinterpret_cast<const ENetOutgoingCommand*>(at);
        if (sent.command.header.channelID != enet_message_channel) continue;
        const auto later = static_cast<std::uint16_t>(
            peer.channels[enet_message_channel].outgoingReliableSequenceNumber - sent.reliableSequenceNumber);
        most = std::max<std::size_t>(most, later);
    }
    return most;
}

std::size_t EnetHost::unsequenced_limit(const ENetPeer& peer) {
    // Anything larger is fragmented and silently becomes reliable. The client picks the MTU.
    constexpr std::size_t overhead = sizeof(ENetProtocolHeader) + sizeof(ENetProtocolSendFragment);
    static_assert(ENET_PROTOCOL_MINIMUM_MTU - overhead == smallest_packet_limit);
    return std::min(peer.mtu - overhead, largest_packet_limit);
}

void EnetHost::wait(NetTime at_most) {
    const bool has_events = !enet_list_empty(&host_->dispatchQueue);
    if (has_events || !(at_most.count() > 0)) return;
    // Resends and keep-alives happen only in a poll, so never sleep through many of them.
    socket_readable(
        static_cast<std::uint32_t>(std::min<double>(std::ceil(at_most.count() * 1000), ENET_PEER_PING_INTERVAL)));
}

std::size_t EnetHost::receive_capacity() const {
    // Linux charges a datagram for its whole buffer and its bookkeeping.
    constexpr std::size_t charge_per_datagram = 2304;
    return receive_buffer_bytes(host_->socket) / charge_per_datagram;
}

bool EnetHost::socket_readable(std::uint32_t wait_ms) {
    enet_uint32 condition = ENET_SOCKET_WAIT_RECEIVE | ENET_SOCKET_WAIT_INTERRUPT;
    return enet_socket_wait(host_->socket, &condition, wait_ms) == 0 && (condition & ENET_SOCKET_WAIT_RECEIVE) != 0;
}

}  // namespace sheaf::detail

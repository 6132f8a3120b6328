#include "udp/enet_host.hpp"

#include <sheaf/net/detail/packet_limits.hpp>

#include "transport/address_errors.hpp"

#include <enet/time.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

namespace sheaf::detail {
namespace {

/// ENet's 256 KiB loses most of a burst. The system may grant less than this, so senders still pace themselves.
constexpr int socket_buffer_bytes = 4 << 20;
/// Room for the messages that have overtaken a lost one.
constexpr std::size_t waiting_packet_bytes = 512 << 10;
/// The wait doubles with each try. ENet's default of 500 ms gives a handshake four tries, and this gives six. More
/// tries would also mean more datagrams sent to a spoofed address.
constexpr enet_uint32 first_resend_ms = 125;
constexpr enet_uint32 longest_resend_ms = 2000;

}  // namespace

void EnetHost::Destroy::operator()(ENetHost* host) const {
    enet_host_destroy(host);
    enet_deinitialize();
}

EnetHost::EnetHost(const Settings& settings) : slot_count_(settings.slots) {
    if (enet_initialize() != 0) throw std::runtime_error(settings.failure + ": ENet did not start");
    // No bandwidth limits: ENet meets them by dropping packets, not by pacing.
    host_.reset(enet_host_create(&settings.local, settings.slots, enet_channel_count, 0, 0));
    if (!host_) {
        const std::error_code error = os::last_socket_error();
        enet_deinitialize();
        throw std::runtime_error(settings.failure + ": " + explain_socket_error(error));
    }
    doorbell_ = os::Doorbell::open();
    if (!doorbell_) {
        const std::error_code error = os::last_socket_error();
        throw std::runtime_error(settings.failure + ": " + explain_socket_error(error));
    }
    // `ENetHost` has no user-data pointer. This field is free, since no compressor is set.
    host_->compressor.context = this;
    host_->intercept = intercept;
    // Both default to 32 MiB a peer, and one fragment allocates the total that it declares.
    host_->maximumPacketSize = settings.max_incoming_message;
    host_->maximumWaitingData = waiting_packet_bytes + (4 * settings.max_incoming_message);
    // By default one address may take every slot.
    host_->duplicatePeers = settings.slots_per_address;
    enet_socket_set_option(host_->socket, ENET_SOCKOPT_RCVBUF, socket_buffer_bytes);
    enet_socket_set_option(host_->socket, ENET_SOCKOPT_SNDBUF, socket_buffer_bytes);
}

// ENet has no call that takes a datagram, but `intercept` may replace one that it has read. So for one call its socket
// is the doorbell, whose datagram is replaced. That call starts by sending for each slot, so until then it has none.
void EnetHost::feed(const os::Datagram& datagram) {
    assert(!has_event());
    // The datagram is then lost, and its sender will repeat it.
    if (!doorbell_->ring()) return;
    const ENetSocket socket = std::exchange(host_->socket, static_cast<ENetSocket>(doorbell_->socket()));
    host_->peerCount = 0;
    fed_ = &datagram;
    ENetEvent event{};
    enet_host_service(host_.get(), &event, 0);
    fed_ = nullptr;
    host_->peerCount = slot_count_;
    host_->socket = socket;
    if (event.peer != nullptr) immediate_event_ = event;
    has_output_ = true;
}

void EnetHost::run_timers(ReceiveQueue& received) {
    received_ = &received;
    // The result is -1 for one oversized datagram or one failed send, neither of which means that the socket is broken.
    enet_host_service(host_.get(), nullptr, 0);
    received_ = nullptr;
}

int EnetHost::intercept(ENetHost* host, ENetEvent* event) {
    constexpr int act_on_it = 0;
    constexpr int stop_reading = -1;
    const EnetHost& self = *static_cast<const EnetHost*>(host->compressor.context);
    if (self.fed_ == nullptr) {
        self.received_->refill(
            {{host->receivedAddress.host, host->receivedAddress.port}, {host->receivedData, host->receivedDataLength}});
        return stop_reading;
    }
    host->peerCount = self.slot_count_;
    host->receivedAddress = {self.fed_->address.host, self.fed_->address.port};
    host->receivedData = self.fed_->bytes.data();
    host->receivedDataLength = self.fed_->bytes.size();
    // With an event to report, ENet returns right after this datagram. A real event overwrites this one, and has a
    // peer.
    event->type = ENET_EVENT_TYPE_RECEIVE;
    return act_on_it;
}

std::optional<ENetEvent> EnetHost::take_event() {
    if (immediate_event_) return std::exchange(immediate_event_, std::nullopt);
    ENetEvent event{};
    if (enet_host_check_events(host_.get(), &event) <= 0) return std::nullopt;
    return event;
}

ENetPeer* EnetHost::connect(const ENetAddress& server) {
    has_output_ = true;
    return enet_host_connect(host_.get(), &server, enet_channel_count, 0);
}

void EnetHost::send_reliable(ENetPeer& peer, std::span<const std::uint8_t> bytes) {
    // ENet has one size limit for both directions, and a server sends far more than it accepts.
    const std::size_t incoming_limit = std::exchange(host_->maximumPacketSize, max_message_bytes_to_client);
    ENetPacket* const packet =
        enet_packet_create(bytes.empty() ? nullptr : bytes.data(), bytes.size(), ENET_PACKET_FLAG_RELIABLE);
    if (packet != nullptr && enet_peer_send(&peer, enet_message_channel, packet) != 0) enet_packet_destroy(packet);
    has_output_ = true;
    host_->maximumPacketSize = incoming_limit;
}

void EnetHost::disconnect(ENetPeer& peer, std::uint32_t data) {
    // A plain enet_peer_disconnect would discard the queued messages.
    enet_peer_disconnect_later(&peer, data);
    has_output_ = true;
}

void EnetHost::flush() {
    has_output_ = false;
    enet_host_flush(host_.get());
}

bool EnetHost::is_quiet(const ENetPeer& peer) {
    return peer.state == ENET_PEER_STATE_DISCONNECTED ||
           (peer.state == ENET_PEER_STATE_CONNECTED && enet_list_empty(&peer.sentReliableCommands));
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

std::size_t EnetHost::packet_limit(const ENetPeer& peer) {
    // This is the most that ENet itself would send unfragmented. The client picks the MTU.
    constexpr std::size_t overhead = sizeof(ENetProtocolHeader) + sizeof(ENetProtocolSendFragment);
    static_assert(ENET_PROTOCOL_MINIMUM_MTU - overhead == smallest_packet_limit);
    return std::min(peer.mtu - overhead, largest_packet_limit);
}

void EnetHost::wait(NetTime at_most) {
    if (!(at_most.count() > 0)) return;
    // Resends and keep-alives happen only in a poll, so never sleep through many of them.
    const double milliseconds = std::min<double>(std::ceil(at_most.count() * 1000), ENET_PEER_PING_INTERVAL);
    enet_uint32 condition = ENET_SOCKET_WAIT_RECEIVE | ENET_SOCKET_WAIT_INTERRUPT;
    enet_socket_wait(host_->socket, &condition, static_cast<enet_uint32>(milliseconds));
}

std::size_t EnetHost::receive_capacity() const {
    // Linux charges a datagram for its whole buffer and its bookkeeping.
    constexpr std::size_t charge_per_datagram = 2304;
    return os::receive_buffer_bytes(host_->socket) / charge_per_datagram;
}

}  // namespace sheaf::detail

#include "run/bare_host.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace sheaf::bench {
namespace {

ENetAddress enet_loopback(std::uint16_t port) {
    return {ENET_HOST_TO_NET_32(INADDR_LOOPBACK), port};
}

ENetPacket* prebuild_packet(const Flow& flow) {
    // A datagram without a reliable command lacks the header's time.
    constexpr std::size_t framing = offsetof(ENetProtocolHeader, sentTime) + sizeof(ENetProtocolSendUnsequenced);
    constexpr std::size_t unfragmented =
        ENET_HOST_DEFAULT_MTU - sizeof(ENetProtocolHeader) - sizeof(ENetProtocolSendFragment);
    const std::size_t mean = (flow.bytes + flow.datagrams / 2) / std::max<std::uint64_t>(flow.datagrams, 1);
    const std::vector<char> bytes(std::clamp(mean, framing + 1, framing + unfragmented) - framing);
    ENetPacket* const packet = enet_packet_create(bytes.data(), bytes.size(), ENET_PACKET_FLAG_UNSEQUENCED);
    if (packet == nullptr) throw std::bad_alloc();
    ++packet->referenceCount;
    return packet;
}

}  // namespace

BareHost::BareHost(std::size_t peers) {
    const ENetAddress address = enet_loopback(0);
    if (enet_initialize() == 0) host_ = enet_host_create(&address, peers, 1, 0, 0);
    if (host_ == nullptr) throw std::runtime_error("ENet cannot open a socket");
    enet_socket_set_option(host_->socket, ENET_SOCKOPT_RCVBUF, socket_buffer_bytes);
    enet_socket_set_option(host_->socket, ENET_SOCKOPT_SNDBUF, socket_buffer_bytes);
}

void BareHost::connect(std::uint16_t port) {
    const ENetAddress server = enet_loopback(port);
    if (enet_host_connect(host_, &server, 1, 0) == nullptr) throw std::runtime_error("ENet cannot connect");
}

void BareHost::drain() {
    ENetEvent event{};
    while (enet_host_service(host_, &event, 0) > 0) {
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            enet_packet_destroy(event.packet);
        } else if (event.type == ENET_EVENT_TYPE_CONNECT) {
            // The flow that is repeated holds ENet's own messages already, and the throttle would drop a part of it.
            host_->recalculateBandwidthLimits = 0;
            enet_peer_ping_interval(event.peer, std::numeric_limits<enet_uint32>::max());
            event.peer->packetThrottle = ENET_PEER_PACKET_THROTTLE_SCALE;
            event.peer->packetThrottleDeceleration = 0;
            peers_.push_back(event.peer);
        } else {
            throw std::runtime_error("ENet lost a connection");
        }
    }
}

Sender::Sender(const Flow& flow, std::uint32_t ticks)
    : packet_(prebuild_packet(flow)), per_tick_(static_cast<double>(flow.datagrams) / ticks) {}

void Sender::send_until(double ticks, std::span<ENetPeer* const> peers) {
    const auto due = static_cast<std::uint64_t>(ticks * per_tick_);
    while (sent_ < due) {
        // One packet a peer between flushes, or ENet would join small ones into one datagram.
        const std::uint64_t first = sent_;
        const std::uint64_t end = std::min<std::uint64_t>(due, first + peers.size());
        for (; sent_ < end; ++sent_) {
            ENetPeer* const peer = peers[sent_ % peers.size()];
            if (enet_peer_send(peer, 0, packet_) != 0) throw std::runtime_error("ENet refused a packet");
            if (sent_ + 1 == end || peers[(sent_ + 1) % peers.size()]->host != peer->host) enet_host_flush(peer->host);
        }
    }
}

}  // namespace sheaf::bench

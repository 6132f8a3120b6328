#include "udp/enet_transport.hpp"

#include "secure/signing.hpp"
#include "udp/udp_address.hpp"

#include <sheaf/net/detail/prefetch.hpp>
#include <sheaf/net/detail/transport.hpp>
#include <sheaf/net/detail/udp_transport.hpp>

#include <algorithm>
#include <cassert>
#include <random>
#include <stdexcept>
#include <utility>

namespace sheaf::detail {
namespace {

/// Left alone, ENet waits about 30 s for a server that is not there, and as long for a half-open client.
constexpr NetTime handshake_limit{4.9};
constexpr NetTime closing_limit{10.0};
constexpr NetTime sweep_interval{0.05};
/// While all peers are quiet, ENet's timers run only as often as it pings.
constexpr NetTime quiet_interval = std::chrono::milliseconds(ENET_PEER_PING_INTERVAL);
/// A client usually receives a datagram or two at a time, and each place in a batch costs a little on every read.
constexpr std::size_t client_receive_batch = 8;
/// Counts each fragment. It is above what a goodbye and its syncs need at the smallest MTU.
constexpr std::size_t max_unacked_commands = 16384;
constexpr std::uint32_t close_code_mask = 3;

// A full ENet host ignores connection attempts. These spare slots let the server refuse them with a reason.
constexpr std::size_t spare_slots = 32;
constexpr std::size_t spare_slots_per_address = 8;
static_assert(max_udp_peers + spare_slots <= ENET_PROTOCOL_MAXIMUM_PEER_ID);

}  // namespace

EnetTransport::EnetTransport(const EnetHost::Settings& settings, Admission admission, TaskSystem* tasks)
    : host_(settings),
      slots_(settings.slots),
      incoming_(os::max_socket_batch),
      outgoing_(host_.get()->socket, tasks),
      admission_(admission),
      is_server_(true) {}

EnetTransport::EnetTransport(const EnetHost::Settings& settings, const ENetAddress& server)
    : host_(settings),
      slots_(settings.slots),
      incoming_(client_receive_batch),
      outgoing_(host_.get()->socket, nullptr),
      server_address_(address_text(server)),
      is_server_(false) {
    ENetPeer* const peer = host_.connect(server);
    if (peer == nullptr) throw std::runtime_error(settings.failure + ": out of memory");
    EnetHost::shorten_first_resend(*peer);
    slot_of(*peer).stage = Stage::validating;
}

EnetTransport::~EnetTransport() {
    send_queued();
    for (ENetPeer& peer : host_.slots()) enet_peer_disconnect_now(&peer, disconnection_data(peer, CloseCode::closed));
}

bool EnetTransport::is_validated(const ENetPeer& peer) const {
    return slot_of(peer).id != 0;
}

bool EnetTransport::accepts_disconnection(const ENetPeer& peer, std::uint32_t data) const {
    return !is_validated(peer) || data == disconnection_data(peer, CloseCode::closed);
}

bool EnetTransport::accepts_message(const ENetPeer& peer, std::span<const std::uint8_t> bytes, std::size_t waiting,
                                    bool is_out_of_order) const {
    const Slot& slot = slot_of(peer);
    if (slot.stage != Stage::open || !message_check_) return !is_out_of_order;
    return message_check_(slot.id, bytes, waiting, is_out_of_order);
}

std::uint32_t EnetTransport::disconnection_data(const ENetPeer& peer, CloseCode code) const {
    const auto& challenge = slot_of(peer).challenge;
    const auto proof = static_cast<std::uint32_t>(challenge ? load_number(*challenge) : 0);
    return (proof & ~close_code_mask) | static_cast<std::uint32_t>(code);
}

void EnetTransport::sheaf_prefetch_peers() const {
    prefetch_all(open_.ids());
    for (const std::uint16_t index : open_.values()) prefetch(slots_[index]);
}

// Each step is taken only once those above it have nothing left. So a datagram's events are handed over before the next
// datagram is looked at, acks leave after each batch, and nothing is resent while its ack waits in the socket.
std::optional<TransportEvent> EnetTransport::poll(NetTime now) {
    while (true) {
        if (const std::optional<ENetEvent> raw = host_.next_event()) {
            ++drain_.work;
            if (std::optional<TransportEvent> event = on_enet_event(*raw)) return event;
        } else if (std::optional<os::Datagram> datagram = incoming_.pop()) {
            ++drain_.work;
            if (std::optional<TransportEvent> event = on_datagram(*datagram)) return event;
        } else if (host_.has_output()) {
            send_queued();
        } else if (drain_.emptied_at != now && drain_.work < max_events_per_drain) {
            if (!incoming_.refill(host_.get()->socket)) drain_.emptied_at = now;
        } else if (now >= quiet_until_ && !drain_.has_run_timers) {
            drain_.has_run_timers = true;
            run_enet_timers();
        } else {
            drain_ = {};
            return now >= quiet_until_ && now >= next_sweep_ ? sweep(now) : std::nullopt;
        }
    }
}

std::optional<TransportEvent> EnetTransport::on_datagram(os::Datagram& datagram) {
    const std::optional<EnetPacketHeader> header = EnetPacketHeader::read(datagram.bytes);
    if (!header) {
        if (filter_datagram(datagram, *host_.get(), *this)) host_.feed(datagram);
        return std::nullopt;
    }
    if (header->slot() >= slots_.size()) return std::nullopt;
    Slot& slot = slots_[header->slot()];
    Route& route = slot.route;
    if (slot.stage != Stage::open || header->recipient != route.incoming_recipient ||
        datagram.address.host != route.address.host || datagram.address.port != route.address.port) {
        return std::nullopt;
    }
    route.has_received = true;
    return TransportEvent{
        .kind = TransportEvent::Kind::packet, .peer = slot.id, .bytes = datagram.bytes.subspan(EnetPacketHeader::size)};
}

std::optional<TransportEvent> EnetTransport::on_enet_event(const ENetEvent& event) {
    message_.reset(event.packet);
    if (event.type == ENET_EVENT_TYPE_DISCONNECT) return on_disconnect(*event.peer, event.data);
    if (event.type == ENET_EVENT_TYPE_RECEIVE) {
        assert(event.channelID == enet_message_channel);
        return on_message(*event.peer, {message_->data, message_->dataLength});
    }
    on_connect(*event.peer);
    return std::nullopt;
}

void EnetTransport::on_connect(ENetPeer& peer) {
    if (!is_server_) return;
    std::size_t admitted = 0;
    std::size_t from_same_address = 0;
    for (const ENetPeer& other : host_.slots()) {
        if (slot_of(other).stage != Stage::validating && slot_of(other).stage != Stage::open) continue;
        ++admitted;
        if (other.address.host == peer.address.host) ++from_same_address;
    }

    if (admitted >= admission_.max_peers) {
        close(peer, CloseCode::server_full);
    } else if (from_same_address >= admission_.max_per_address) {
        close(peer, CloseCode::address_full);
    } else {
        Slot& slot = slot_of(peer) = {.stage = Stage::validating};
        std::random_device entropy;
        for (std::uint8_t& byte : slot.challenge.emplace()) byte = static_cast<std::uint8_t>(entropy());
        host_.send_reliable(peer, *slot.challenge);
    }
}

std::optional<TransportEvent> EnetTransport::on_message(ENetPeer& peer, std::span<const std::uint8_t> bytes) {
    Slot& slot = slot_of(peer);
    if (slot.stage == Stage::validating) return on_challenge(peer, bytes);
    if (slot.stage != Stage::open) return std::nullopt;
    slot.route.has_received = true;
    return TransportEvent{.kind = TransportEvent::Kind::message, .peer = slot.id, .bytes = bytes};
}

std::optional<TransportEvent> EnetTransport::on_challenge(ENetPeer& peer, std::span<const std::uint8_t> bytes) {
    Slot& slot = slot_of(peer);
    assert(slot.stage == Stage::validating && (slot.challenge || !is_server_));
    if (is_server_ ? !std::ranges::equal(bytes, *slot.challenge) : bytes.size() != Challenge().size()) {
        close(peer, CloseCode::closed);
        if (is_server_) return std::nullopt;
        return disconnection(server_peer, server_address_ + " is not a Sheaf server", false);
    }
    if (!is_server_) {
        std::ranges::copy(bytes, slot.challenge.emplace().begin());
        host_.send_reliable(peer, bytes);
    }
    slot = {.stage = Stage::open, .id = next_id_++, .challenge = slot.challenge};
    slot.route = {
        .address = peer.address,
        .outgoing = {.recipient = EnetPacketHeader::recipient_of(peer.outgoingPeerID, peer.outgoingSessionID)},
        .incoming_recipient = EnetPacketHeader::recipient_of(peer.incomingPeerID, peer.incomingSessionID),
        .max_packet_bytes = static_cast<std::uint16_t>(EnetHost::packet_limit(peer))};
    EnetHost::disable_time_out(peer);
    open_.insert(slot.id, peer.incomingPeerID);
    return TransportEvent{.kind = TransportEvent::Kind::connected, .peer = slot.id};
}

std::optional<TransportEvent> EnetTransport::on_disconnect(ENetPeer& peer, std::uint32_t data) {
    const std::uint32_t code = data & close_code_mask;
    const Slot slot = std::exchange(slot_of(peer), {});
    open_.erase(slot.id);
    const bool was_connecting = !is_server_ && slot.stage == Stage::validating;
    if (slot.stage != Stage::open && !was_connecting) return std::nullopt;

    std::string reason = closed_by_peer_reason;
    if (code == 0) {
        reason = was_connecting ? "no server answered at " + server_address_ : timed_out_reason;
    } else if (was_connecting && code == static_cast<std::uint32_t>(CloseCode::server_full)) {
        reason = server_full_reason;
    } else if (was_connecting && code == static_cast<std::uint32_t>(CloseCode::address_full)) {
        reason = address_full_reason;
    }
    return disconnection(was_connecting ? server_peer : slot.id, std::move(reason), code == 0);
}

void EnetTransport::run_enet_timers() {
    // ENet pings a peer that has not acked for a while. A peer that sends anything else needs no ping.
    const enet_uint32 enet_now = enet_time_get();
    for (const std::uint16_t index : open_.values()) {
        if (std::exchange(slots_[index].route.has_received, false)) host_.slots()[index].lastReceiveTime = enet_now;
    }
    host_.run_timers(incoming_);
}

std::optional<TransportEvent> EnetTransport::sweep(NetTime now) {
    next_sweep_ = now + sweep_interval;
    bool are_all_quiet = true;
    for (ENetPeer& peer : host_.slots()) {
        Slot& slot = slot_of(peer);
        // ENet reports neither the start nor the end of a half-open connection.
        if (peer.state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) {
            if (slot.stage != Stage::half_open || slot.attempt != peer.connectID) {
                slot = {.stage = Stage::half_open, .attempt = peer.connectID};
                EnetHost::shorten_first_resend(peer);
            }
        } else if (slot.stage == Stage::half_open) {
            slot = {};
        }
        if (EnetHost::is_quiet(peer) && (slot.stage == Stage::unused || slot.stage == Stage::open)) continue;
        are_all_quiet = false;
        EnetHost::limit_resend_wait(peer);
        if (slot.stage == Stage::unused) continue;
        if (slot.stage == Stage::open) {
            // A peer that sends packets but acks no message is never timed out above, so its queue is bounded here.
            if (EnetHost::unacked_messages(peer) <= max_unacked_commands) continue;
        } else {
            const NetTime since = slot.since.value_or(now);
            slot.since = since;
            if (now - since < (slot.stage == Stage::closing ? closing_limit : handshake_limit)) continue;
        }
        enet_peer_reset(&peer);
        if (std::optional<TransportEvent> event = on_disconnect(peer, 0)) return event;
    }
    if (are_all_quiet) quiet_until_ = now + quiet_interval;
    return std::nullopt;
}

void EnetTransport::close(ENetPeer& peer, CloseCode code) {
    Slot& slot = slot_of(peer);
    open_.erase(slot.id);
    // ENet flushes by itself if the peer is not yet connected, and its messages must not overtake these packets.
    outgoing_.flush();
    host_.disconnect(peer, disconnection_data(peer, code));
    const bool is_over = peer.state == ENET_PEER_STATE_DISCONNECTED;
    slot = is_over ? Slot{} : Slot{.stage = Stage::closing, .id = slot.id, .challenge = slot.challenge};
}

void EnetTransport::send_message(PeerId peer, std::span<const std::uint8_t> bytes) {
    check_send_size("message", bytes.size(), max_message_bytes());
    if (ENetPeer* const found = find(peer)) host_.send_reliable(*found, bytes);
}

void EnetTransport::send_packet(PeerId peer, std::span<const std::uint8_t> bytes) {
    queue_packet(peer, bytes, nullptr);
}

void EnetTransport::sheaf_seal_and_send_packet(PeerId peer, std::span<const std::uint8_t> plain,
                                               const PacketSeal& seal) {
    queue_packet(peer, plain, &seal);
}

void EnetTransport::queue_packet(PeerId peer, std::span<const std::uint8_t> bytes, const PacketSeal* seal) {
    const std::size_t size = bytes.size() + (seal != nullptr ? PacketSeal::overhead : 0);
    const std::uint16_t* const index = open_.find(peer);
    if (index == nullptr) return check_send_size("packet", size, largest_packet_limit);
    Route& route = slots_[*index].route;
    check_send_size("packet", size, route.max_packet_bytes);
    if (host_.has_output()) send_queued();
    ++route.outgoing.group;
    outgoing_.push(*index, route.address, route.outgoing, bytes, seal);
}

void EnetTransport::send_queued() {
    outgoing_.flush();
    if (!host_.has_output()) return;
    host_.flush();
    quiet_until_ = NetTime::min();
}

void EnetTransport::wait(NetTime at_most) {
    if (incoming_.empty() && !host_.has_event()) host_.wait(at_most);
}

void EnetTransport::disconnect(PeerId peer) {
    if (ENetPeer* const found = find(peer)) {
        close(*found, CloseCode::closed);
    } else if (!is_server_ && peer == server_peer && slots_.front().stage == Stage::validating) {
        close(host_.slots().front(), CloseCode::closed);
    }
}

bool EnetTransport::idle() const {
    return std::ranges::find(slots_, Stage::closing, &Slot::stage) == slots_.end();
}

std::size_t EnetTransport::max_packet_bytes(PeerId peer) const {
    const std::uint16_t* const index = open_.find(peer);
    return index != nullptr ? slots_[*index].route.max_packet_bytes : largest_packet_limit;
}

std::size_t EnetTransport::max_message_bytes() const {
    return is_server_ ? max_message_bytes_to_client : max_message_bytes_to_server;
}

std::string EnetTransport::address(PeerId peer) const {
    const ENetPeer* const found = find(peer);
    return found != nullptr ? address_text(found->address) : std::string();
}

ENetPeer* EnetTransport::find(PeerId peer) const {
    const std::uint16_t* const index = open_.find(peer);
    return index != nullptr ? &host_.slots()[*index] : nullptr;
}

std::unique_ptr<UdpTransport> listen_udp(const std::string& address, std::uint16_t port, std::size_t max_peers,
                                         std::optional<std::size_t> max_per_address, TaskSystem* tasks) {
    const ENetAddress local = parse_listen_address(address, port);
    const std::string failure = "cannot listen on " + address_text(local);
    if (max_peers == 0 || max_peers > max_udp_peers) {
        throw std::runtime_error(failure + ": the number of clients must be from 1 to " +
                                 std::to_string(max_udp_peers));
    }
    const std::size_t per_address =
        std::min(max_per_address.value_or(is_loopback(local) ? max_udp_peers : usual_max_per_address), max_udp_peers);
    return std::make_unique<EnetTransport>(
        EnetHost::Settings{.local = local,
                           .slots = max_peers + spare_slots,
                           .slots_per_address = per_address + spare_slots_per_address,
                           .max_incoming_message = max_message_bytes_to_server,
                           .failure = failure},
        EnetTransport::Admission{.max_peers = max_peers, .max_per_address = per_address}, tasks);
}

std::unique_ptr<UdpTransport> connect_udp(const std::string& host, std::uint16_t port) {
    const ENetAddress server = resolve_server_address(host, port);
    // A client of a local server opens no port to the outside.
    const ENetAddress local = parse_listen_address(is_loopback(server) ? "127.0.0.1" : "0.0.0.0", 0);
    return std::make_unique<EnetTransport>(EnetHost::Settings{.local = local,
                                                              .max_incoming_message = max_message_bytes_to_client,
                                                              .failure = "cannot connect to " + address_text(server)},
                                           server);
}

TransportFactory udp_connector(const std::string& host, std::uint16_t port) {
    const std::string address = address_text(resolve_server_address(host, port));
    return [ip = address.substr(0, address.find(':')), port] { return connect_udp(ip, port); };
}

}  // namespace sheaf::detail

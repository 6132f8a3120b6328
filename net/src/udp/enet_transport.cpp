#include "udp/enet_transport.hpp"

#include "secure/signing.hpp"
#include "udp/udp_address.hpp"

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
/// Counts each fragment. It is above what a goodbye and its syncs need at the smallest MTU.
constexpr std::size_t max_unacked_commands = 16384;
constexpr std::uint32_t close_code_mask = 3;

// A full ENet host ignores connection attempts. These spare slots let the server refuse them with a reason.
constexpr std::size_t spare_slots = 32;
constexpr std::size_t spare_slots_per_address = 8;
static_assert(max_udp_peers + spare_slots <= ENET_PROTOCOL_MAXIMUM_PEER_ID);

constexpr std::size_t usual_max_per_address = 64;

}  // namespace

EnetTransport::EnetTransport(const EnetHost::Settings& settings, Admission admission)
    : host_(settings, *this), slots_(settings.slots), admission_(admission), is_server_(true) {}

EnetTransport::EnetTransport(const EnetHost::Settings& settings, const ENetAddress& server)
    : host_(settings, *this), slots_(settings.slots), server_address_(address_text(server)), is_server_(false) {
    ENetPeer* const peer = enet_host_connect(host_.get(), &server, enet_channel_count, 0);
    if (peer == nullptr) throw std::runtime_error(settings.failure + ": out of memory");
    EnetHost::shorten_first_resend(*peer);
    slot_of(*peer).stage = Stage::validating;
}

EnetTransport::~EnetTransport() {
    host_.flush();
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

std::optional<TransportEvent> EnetTransport::poll(NetTime now) {
    while (const std::optional<ENetEvent> raw = host_.service()) {
        received_.reset(raw->packet);
        std::optional<TransportEvent> event;
        if (raw->type == ENET_EVENT_TYPE_CONNECT) on_connect(*raw->peer);
        if (raw->type == ENET_EVENT_TYPE_RECEIVE) event = on_receive(*raw->peer, raw->channelID);
        if (raw->type == ENET_EVENT_TYPE_DISCONNECT) event = on_disconnect(*raw->peer, raw->data);
        if (event) return event;
    }
    return sweep(now);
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

std::optional<TransportEvent> EnetTransport::on_receive(ENetPeer& peer, std::uint8_t channel) {
    const Slot& slot = slot_of(peer);
    const std::span<const std::uint8_t> bytes(received_->data, received_->dataLength);
    const bool is_message = channel == enet_message_channel;
    if (slot.stage == Stage::validating && is_message) return on_challenge(peer, bytes);
    if (slot.stage != Stage::open) return std::nullopt;
    const auto kind = is_message ? TransportEvent::Kind::message : TransportEvent::Kind::packet;
    return TransportEvent{.kind = kind, .peer = slot.id, .bytes = bytes};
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
    EnetHost::disable_time_out(peer);
    open_[slot.id] = &peer;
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
        reason = "the server is full";
    } else if (was_connecting && code == static_cast<std::uint32_t>(CloseCode::address_full)) {
        reason = "the server has too many connections from this address";
    }
    return disconnection(was_connecting ? server_peer : slot.id, std::move(reason), code == 0);
}

std::optional<TransportEvent> EnetTransport::sweep(NetTime now) {
    if (now < next_sweep_) return std::nullopt;
    next_sweep_ = now + sweep_interval;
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
    return std::nullopt;
}

void EnetTransport::close(ENetPeer& peer, CloseCode code) {
    Slot& slot = slot_of(peer);
    open_.erase(slot.id);
    // A plain enet_peer_disconnect would discard the queued messages.
    enet_peer_disconnect_later(&peer, disconnection_data(peer, code));
    const bool is_over = peer.state == ENET_PEER_STATE_DISCONNECTED;
    slot = is_over ? Slot{} : Slot{.stage = Stage::closing, .id = slot.id, .challenge = slot.challenge};
}

void EnetTransport::send_message(PeerId peer, std::span<const std::uint8_t> bytes) {
    check_send_size("message", bytes.size(), max_message_bytes());
    if (ENetPeer* const found = find(peer)) host_.send_reliable(*found, bytes);
}

void EnetTransport::send_packet(PeerId peer, std::span<const std::uint8_t> bytes) {
    check_send_size("packet", bytes.size(), max_packet_bytes(peer));
    if (ENetPeer* const found = find(peer)) host_.send_unsequenced(*found, bytes);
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
    const ENetPeer* const found = find(peer);
    return found != nullptr ? EnetHost::unsequenced_limit(*found) : largest_packet_limit;
}

std::size_t EnetTransport::max_message_bytes() const {
    return is_server_ ? max_message_bytes_to_client : max_message_bytes_to_server;
}

std::string EnetTransport::address(PeerId peer) const {
    const ENetPeer* const found = find(peer);
    return found != nullptr ? address_text(found->address) : std::string();
}

ENetPeer* EnetTransport::find(PeerId peer) const {
    const auto found = open_.find(peer);
    return found != open_.end() ? found->second : nullptr;
}

std::unique_ptr<UdpTransport> listen_udp(const std::string& address, std::uint16_t port, std::size_t max_peers,
                                         std::optional<std::size_t> max_per_address) {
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
        EnetTransport::Admission{.max_peers = max_peers, .max_per_address = per_address});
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

}  // namespace sheaf::detail

#include "secure/encrypted_transport.hpp"

#include <sheaf/net/detail/prefetch.hpp>
#include <sheaf/net/detail/transport.hpp>

namespace sheaf::detail {

EncryptedTransport::EncryptedTransport(std::unique_ptr<Transport> inner, SecureSettings settings)
    : TransportDecorator(std::move(inner)), settings_(std::move(settings)) {
    if (settings_.counters == nullptr) settings_.counters = &unread_counters_;
    inner_->sheaf_set_message_check(
        [this](PeerId peer, std::span<const std::uint8_t> bytes, std::size_t waiting, bool is_out_of_order) {
            const Cipher* const cipher = ciphers_.find(peer);
            if (cipher == nullptr) return !is_out_of_order;
            if (cipher->is_genuine_message(bytes, waiting)) return true;
            if (!is_out_of_order) count_forgery(peer);
            return false;
        });
}

void EncryptedTransport::sheaf_prefetch_peers() const {
    prefetch_all(ciphers_.ids());
    prefetch_all(ciphers_.values());
    inner_->sheaf_prefetch_peers();
}

std::optional<TransportEvent> EncryptedTransport::poll(NetTime now) {
    while (std::optional<TransportEvent> event = inner_->poll(now)) {
        if (Cipher* const cipher = ciphers_.find(event->peer)) {
            if (decrypt(*event, *cipher)) return event;
        } else if (event->kind != TransportEvent::Kind::packet) {  // A packet that overtook the keys is dropped.
            if (std::optional<TransportEvent> outcome = exchange_keys(*event, now)) return outcome;
        }
    }
    // Time-outs are checked after all events are read, so that a stall on this side does not make the peer late.
    return expire_exchanges(now);
}

bool EncryptedTransport::decrypt(TransportEvent& event, Cipher& cipher) {
    if (event.kind == TransportEvent::Kind::disconnected) {
        ciphers_.erase(event.peer);
        return true;
    }
    const bool is_packet = event.kind == TransportEvent::Kind::packet;
    const Cipher::Opened opened =
        is_packet ? cipher.open_packet(event.bytes, opened_packet_) : cipher.open_message(event.bytes, opened_message_);
    event.bytes = opened.plain;
    if (opened.verdict == Cipher::Verdict::replayed) ++counters().replayed_packets;
    if (opened.verdict != Cipher::Verdict::forged) return opened.verdict == Cipher::Verdict::genuine;

    count_forgery(event.peer);
    if (is_packet) return false;
    // A fragmented message cannot be checked until it is reassembled. By then it has taken the real message's place in
    // the reliable order, so the real one can never arrive and the connection is unusable.
    disconnect(event.peer);
    event = disconnection(event.peer, "a control message was forged or damaged", false);
    return true;
}

void EncryptedTransport::count_forgery(PeerId peer) {
    if (++counters().forged_packets == 1 && settings_.report) {
        settings_.report("dropped a forged or damaged packet from " + address(peer) + "; others go unreported");
    }
}

TransportEvent EncryptedTransport::admit(PeerId peer, const SessionKeys& keys) {
    // The peer may be gone by now, with its last events still to come.
    if (inner_->max_packet_bytes(peer) < smallest_packet_limit && !inner_->address(peer).empty())
        throw std::logic_error("Transport::max_packet_bytes is below Transport::smallest_packet_limit");
    ciphers_.insert(peer, Cipher(keys));
    return {.kind = TransportEvent::Kind::connected, .peer = peer};
}

void EncryptedTransport::send_message(PeerId peer, std::span<const std::uint8_t> bytes) {
    check_send_size("message", bytes.size(), max_message_bytes());
    if (Cipher* const cipher = ciphers_.find(peer))
        inner_->send_message(peer, cipher->seal_message(bytes, sealed_message_));
}

void EncryptedTransport::send_packet(PeerId peer, std::span<const std::uint8_t> bytes) {
    // The inner transport checks the peer's own limit, which may be lower.
    check_send_size("packet", bytes.size(), largest_packet_limit - secure_packet_overhead);
    Cipher* const cipher = ciphers_.find(peer);
    if (cipher == nullptr) return;
    const PacketSeal seal = cipher->next_packet_seal();
    if (cipher->owes_milestone()) {
        std::array<std::uint8_t, secure_message_overhead> milestone{};
        inner_->send_message(peer, cipher->seal_milestone(milestone));
    }
    inner_->sheaf_seal_and_send_packet(peer, bytes, seal);
}

void EncryptedTransport::disconnect(PeerId peer) {
    ciphers_.erase(peer);
    inner_->disconnect(peer);
}

}  // namespace sheaf::detail

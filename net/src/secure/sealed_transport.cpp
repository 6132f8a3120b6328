#include "secure/sealed_transport.hpp"

#include "transport/transport_rules.hpp"

#include <utility>

namespace sheaf::detail {

SealedTransport::SealedTransport(std::unique_ptr<Transport> inner, SecureSettings settings)
    : settings_(std::move(settings)), inner_(std::move(inner)) {
    if (settings_.counters == nullptr) settings_.counters = &unread_counters_;
    inner_->set_message_check(
        [this](PeerId peer, std::span<const std::uint8_t> bytes, std::size_t waiting, bool is_early) {
            const auto found = ciphers_.find(peer);
            if (found == ciphers_.end()) return !is_early;
            if (found->second.is_genuine_message(bytes, waiting)) return true;
            if (!is_early) count_forgery(peer);
            return false;
        });
}

std::optional<TransportEvent> SealedTransport::poll(NetTime now) {
    while (std::optional<TransportEvent> event = inner_->poll(now)) {
        if (const auto found = ciphers_.find(event->peer); found != ciphers_.end()) {
            if (unseal(*event, found->second)) return event;
        } else if (event->kind != TransportEvent::Kind::packet) {  // One that overtook the keys counts as lost.
            if (std::optional<TransportEvent> outcome = exchange_keys(*event, now)) return outcome;
        }
    }
    // Last, so that a pause on this side does not make the other one late.
    return expire_exchanges(now);
}

bool SealedTransport::unseal(TransportEvent& event, Cipher& cipher) {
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
    // One that came in fragments cannot be checked until it is whole. By then it has taken a genuine message's place in
    // the reliable order, so that one can never arrive.
    disconnect(event.peer);
    event = disconnection(event.peer, "a control message was forged or damaged", false);
    return true;
}

void SealedTransport::count_forgery(PeerId peer) {
    if (++counters().forged_packets == 1 && settings_.report) {
        settings_.report("dropped a forged or damaged packet from " + address(peer) + "; others go unreported");
    }
}

TransportEvent SealedTransport::admit(PeerId peer, const SessionKeys& keys) {
    ciphers_.try_emplace(peer, keys);
    return {.kind = TransportEvent::Kind::connected, .peer = peer};
}

void SealedTransport::send_message(PeerId peer, std::span<const std::uint8_t> bytes) {
    check_send_size("message", bytes.size(), max_message_bytes());
    const auto found = ciphers_.find(peer);
    if (found != ciphers_.end()) inner_->send_message(peer, found->second.seal_message(bytes, sealed_message_));
}

void SealedTransport::send_packet(PeerId peer, std::span<const std::uint8_t> bytes) {
    // The inner transport holds a peer to its own limit, which may be lower.
    check_send_size("packet", bytes.size(), sealed_packet_.size() - secure_packet_overhead);
    const auto found = ciphers_.find(peer);
    if (found == ciphers_.end()) return;
    Cipher& cipher = found->second;
    const Cipher::Bytes sealed = cipher.seal_packet(bytes, sealed_packet_);
    if (cipher.owes_milestone()) {
        std::array<std::uint8_t, secure_message_overhead> milestone{};
        inner_->send_message(peer, cipher.seal_milestone(milestone));
    }
    inner_->send_packet(peer, sealed);
}

void SealedTransport::disconnect(PeerId peer) {
    ciphers_.erase(peer);
    inner_->disconnect(peer);
}

}  // namespace sheaf::detail

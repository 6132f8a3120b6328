#include "resume/return_desk.hpp"

#include "secure/signing.hpp"
#include "transport/transport_rules.hpp"

#include <sodium.h>

#include <utility>

// What the user of the desk asks of it. What arrives is in return_desk_events.cpp.
namespace sheaf::detail {

ReturnDesk::ReturnDesk(std::unique_ptr<Transport> inner, ResumeTimes times, PresenceSink on_presence)
    : inner_(std::move(inner)), times_(times), on_presence_(std::move(on_presence)) {
    start_sodium();
    randombytes_buf(&run_, sizeof run_);
}

void ReturnDesk::issue_ticket(PeerId peer) {
    Guest* guest = find(peer);
    if (guest == nullptr || guest->ticket) return;
    ResumeTicket& ticket = guest->ticket.emplace(ResumeTicket{.run = run_, .peer = peer});
    randombytes_buf(ticket.secret.data(), ticket.secret.size());
    send_note(*inner_, guest->link, {ResumeNote::Kind::ticket, guest->conversation.received(), ticket, times_});
}

void ReturnDesk::allow_silence(PeerId peer, NetTime time) {
    Guest* guest = find(peer);
    if (guest == nullptr) return;
    guest->allowed_silence = time;
    guest->silence_allowed_until.reset();
}

void ReturnDesk::send_message(PeerId peer, std::span<const std::uint8_t> bytes) {
    check_send_size("message", bytes.size(), max_message_bytes());
    Guest* guest = find(peer);
    if (guest == nullptr) return;
    if (guest->ticket) {
        guest->conversation.keep(bytes);
    } else {
        guest->conversation.skip();
    }
    if (guest->link != 0) inner_->send_message(guest->link, bytes);
}

void ReturnDesk::send_packet(PeerId peer, std::span<const std::uint8_t> bytes) {
    // Most peers are still on their first link.
    if (const auto found = by_link_.find(peer); found != by_link_.end() && found->second->peer == peer) {
        return inner_->send_packet(peer, bytes);
    }
    check_send_size("packet", bytes.size(), max_packet_bytes(peer));
    if (const Guest* guest = find(peer); guest != nullptr && guest->link != 0) inner_->send_packet(guest->link, bytes);
}

void ReturnDesk::disconnect(PeerId peer) {
    Guest* guest = find(peer);
    if (guest == nullptr) return;
    // Even a link that seems well may be lost already.
    if (const auto& unconfirmed = guest->conversation.unconfirmed(); !unconfirmed.empty()) {
        last_words_.keep(*guest->ticket, unconfirmed.back(), now_ + times_.link_timeout + times_.reconnect_timeout);
    }
    dismiss(*guest, ResumeNote::Kind::closed);
}

void ReturnDesk::dismiss(Guest& guest, ResumeNote::Kind why) {
    if (guest.ticket && guest.link != 0) send_note(*inner_, guest.link, {why});
    close_link(guest);
    const PeerId peer = guest.peer;
    guests_.erase(peer);
}

void ReturnDesk::close_link(Guest& guest) {
    if (by_link_.erase(guest.link) > 0) inner_->disconnect(guest.link);
    guest.link = 0;
}

std::size_t ReturnDesk::max_packet_bytes(PeerId peer) const {
    const Guest* guest = find(peer);
    return guest != nullptr ? guest->max_packet_bytes : largest_packet_limit;
}

std::string ReturnDesk::address(PeerId peer) const {
    const Guest* guest = find(peer);
    return guest != nullptr && guest->link != 0 ? inner_->address(guest->link) : std::string();
}

ReturnDesk::Guest* ReturnDesk::find(PeerId peer) const {
    const auto found = guests_.find(peer);
    return found != guests_.end() ? found->second.get() : nullptr;
}

std::unique_ptr<ResumableListener> accept_returns(std::unique_ptr<Transport> inner, ResumeTimes times,
                                                  PresenceSink on_presence) {
    return std::make_unique<ReturnDesk>(std::move(inner), times, std::move(on_presence));
}

}  // namespace sheaf::detail

#include "resume/return_desk.hpp"
#include "transport/transport_rules.hpp"

#include <algorithm>

namespace sheaf::detail {

std::optional<TransportEvent> ReturnDesk::poll(NetTime now) {
    now_ = now;
    while (std::optional<TransportEvent> event = inner_->poll(now)) {
        if (translate(*event)) return event;
    }
    return now < next_sweep_ ? std::nullopt : sweep();
}

bool ReturnDesk::translate(TransportEvent& event) {
    const PeerId link = event.peer;
    if (event.kind == TransportEvent::Kind::connected) {
        guests_[link] = std::make_unique<Guest>(Guest{link, link, inner_->max_packet_bytes(link)});
        by_link_[link] = guests_[link].get();
        return true;
    }
    const auto found = by_link_.find(link);
    if (found == by_link_.end()) return false;
    Guest& guest = *found->second;
    event.peer = guest.peer;
    if (event.kind != TransportEvent::Kind::disconnected) {
        const bool was_away = guest.conversation.is_away();
        guest.conversation.hear(now_);
        if (was_away) on_presence_({guest.peer, false});
    }
    if (event.kind == TransportEvent::Kind::packet) return true;
    if (event.kind == TransportEvent::Kind::message) return take_message(guest, event);

    // A client that gives up on a link closes it, so only a goodbye or a final note means that it has left.
    by_link_.erase(found);
    guest.link = 0;
    if (guest.ticket && times_.reconnect_timeout > NetTime(0)) {
        mark_away(guest, event.reason);
        return false;
    }
    guests_.erase(event.peer);
    return true;
}

bool ReturnDesk::take_message(Guest& guest, TransportEvent& event) {
    using Kind = ResumeNote::Kind;
    if (const std::optional<ResumeNote> note = read_note(event.bytes)) {
        if (note->kind == Kind::claim && guest.conversation.received() == 0 && !guest.ticket) {
            event = disconnection(guest.peer, "", false);
            judge_claim(guest, *note);
            return true;
        }
        if (guest.ticket && note->kind == Kind::closed) {
            event = ending_of(Kind::closed, guest.peer);
            dismiss(guest, Kind::closed);
            return true;
        }
        const bool is_count = note->kind == Kind::ping || note->kind == Kind::receipt;
        if (guest.ticket && is_count && guest.conversation.confirm(*note)) return false;
    }
    // A note that makes no sense goes on too, to be refused like any other bad message.
    guest.conversation.count_received();
    return true;
}

void ReturnDesk::judge_claim(Guest& newcomer, const ResumeNote& claim) {
    using Kind = ResumeNote::Kind;
    const PeerId link = newcomer.link;
    const auto turn_away = [&](Kind why) {
        send_note(*inner_, link, {why});
        dismiss(newcomer, why);
    };
    if (claim.ticket.run != run_) return turn_away(Kind::other_run);
    Guest* guest = find(claim.ticket.peer);
    if (guest == nullptr || !guest->ticket || !is_same_ticket(*guest->ticket, claim.ticket) ||
        times_.reconnect_timeout == NetTime(0)) {
        const std::vector<std::uint8_t>* goodbye = last_words_.find(claim.ticket);
        if (goodbye != nullptr) inner_->send_message(link, *goodbye);
        return turn_away(goodbye != nullptr ? Kind::closed : Kind::expired);
    }
    // Split bunches and calls were cut to the old size.
    if (newcomer.max_packet_bytes < guest->max_packet_bytes) return turn_away(Kind::smaller_packets);
    // Such as a claim that a later one has overtaken. Its client, if it is there, tries again.
    if (!guest->conversation.confirm(claim)) return dismiss(newcomer, Kind::closed);

    const bool was_away = guest->conversation.is_away();
    close_link(*guest);
    guests_.erase(link);
    by_link_[link] = guest;
    guest->link = link;
    guest->silence_allowed_until.reset();
    send_note(*inner_, link, {Kind::receipt, guest->conversation.received()});
    guest->conversation.regain_link(*inner_, link, now_);
    const PeerId peer = guest->peer;
    if (!was_away) on_presence_({peer, true, "the client gave up on its link"});
    on_presence_({peer, false});
}

std::optional<TransportEvent> ReturnDesk::sweep() {
    for (const auto& [peer, guest] : guests_) {
        if (!guest->ticket) continue;
        std::optional<TransportEvent> ending = watch(*guest);
        if (!ending) continue;
        // The next poll sweeps the rest.
        dismiss(*guest, ResumeNote::Kind::expired);
        return ending;
    }
    last_words_.forget_expired(now_);
    next_sweep_ = now_ + resume_sweep_interval;
    return std::nullopt;
}

std::optional<TransportEvent> ReturnDesk::watch(Guest& guest) {
    Conversation& conversation = guest.conversation;
    if (!guest.silence_allowed_until) guest.silence_allowed_until = now_ + guest.allowed_silence;
    if (guest.link != 0 && !conversation.tend(*inner_, guest.link, now_, times_.link_timeout)) {
        const bool is_excused = now_ < *guest.silence_allowed_until;
        if (!is_excused && times_.reconnect_timeout == NetTime(0)) {
            return disconnection(guest.peer, describe_silence(std::max(times_.link_timeout, guest.allowed_silence)),
                                 true);
        }
        if (!is_excused) close_link(guest);
        mark_away(guest, describe_silence(times_.link_timeout));
    }
    std::optional<TransportEvent> ending = conversation.find_ending(guest.peer, now_, times_);
    const bool may_still_speak = ending && ending->timed_out && guest.link != 0;
    return may_still_speak ? std::nullopt : ending;
}

void ReturnDesk::mark_away(Guest& guest, const std::string& reason) {
    if (guest.conversation.is_away()) return;
    guest.conversation.lose_link(now_, reason);
    on_presence_({guest.peer, true, reason});
}

}  // namespace sheaf::detail

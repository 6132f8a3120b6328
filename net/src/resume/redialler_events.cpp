#include "resume/redialler.hpp"
#include "transport/transport_rules.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace sheaf::detail {
namespace {

constexpr NetTime rest_between_tries{0.25};
/// A server that answers and is the wrong one logs each try, so the rest doubles up to this.
constexpr NetTime longest_rest{2.0};
/// A long link time-out must not let one try use up the time to return.
constexpr NetTime longest_claim{5.0};

}  // namespace

std::optional<TransportEvent> Redialler::poll(NetTime now) {
    now_ = now;
    while (std::optional<TransportEvent> event = link_->poll(now)) {
        if (stage_ == Stage::ended || stage_ == Stage::resting) continue;
        if (stage_ == Stage::linked ? translate_linked(*event) : translate_away(*event)) return event;
    }
    if (now < next_sweep_ || stage_ == Stage::ended) return std::nullopt;
    next_sweep_ = now + resume_sweep_interval;
    return sweep();
}

bool Redialler::translate_linked(TransportEvent& event) {
    using Kind = ResumeNote::Kind;
    conversation_.hear(now_);
    if (event.kind == TransportEvent::Kind::packet) return true;
    if (event.kind == TransportEvent::Kind::connected) {
        max_packet_bytes_ = link_->max_packet_bytes(server_peer);
        return true;
    }
    if (event.kind == TransportEvent::Kind::disconnected) {
        if (may_return()) {
            lose_link(event.reason);
            return false;
        }
        stage_ = Stage::ended;
        return true;
    }

    if (const std::optional<ResumeNote> note = read_note(event.bytes)) {
        if (note->is_final()) {
            // The server is closing the link. If both sides did, one could wait in vain for the other's answer.
            stage_ = Stage::ended;
            event = ending_of(note->kind, server_peer);
            return true;
        }
        const bool is_in_turn = note->kind != Kind::claim && (note->kind == Kind::ticket) != ticket_.has_value();
        if (is_in_turn && conversation_.confirm(*note)) {
            if (!ticket_) {
                ticket_ = note->ticket;
                times_ = note->times;
            }
            return false;
        }
    }
    // A note that makes no sense goes on too, to be refused like any other bad message.
    conversation_.count_received();
    return true;
}

// Anybody can answer a dial, and ENet's handshake, which sets the packet size, is not authenticated. So whatever goes
// wrong costs only this try, unless the server itself, under the keys, says that the place is gone.
bool Redialler::translate_away(TransportEvent& event) {
    using Kind = ResumeNote::Kind;
    if (event.kind == TransportEvent::Kind::disconnected) rest(event.reason, !event.timed_out);
    if (event.kind == TransportEvent::Kind::connected) claim();
    if (event.kind != TransportEvent::Kind::message) return false;

    const std::optional<ResumeNote> note = read_note(event.bytes);
    // A server that does not take the claim may say why in a goodbye.
    if (!note) return true;
    if (note->kind == Kind::smaller_packets) {
        rest(ending_of(note->kind, server_peer).reason, true);
        return false;
    }
    if (note->is_final()) {
        event = end(ending_of(note->kind, server_peer));
        return true;
    }
    if (note->kind != Kind::receipt || !conversation_.confirm(*note)) {
        rest("the server's answer made no sense", true);
        return false;
    }
    stage_ = Stage::linked;
    last_failure_.clear();
    conversation_.regain_link(*link_, server_peer, now_);
    on_presence_({server_peer, false});
    return false;
}

std::optional<TransportEvent> Redialler::sweep() {
    if (std::optional<TransportEvent> ending = conversation_.find_ending(server_peer, now_, times_)) {
        if (!last_failure_.empty()) ending->reason += " (last try: " + last_failure_ + ")";
        return end(*ending);
    }
    if (stage_ == Stage::linked && ticket_ && !conversation_.tend(*link_, server_peer, now_, times_.link_timeout)) {
        const std::string reason = describe_silence(times_.link_timeout);
        if (!may_return()) return end(disconnection(server_peer, reason, true));
        lose_link(reason);
    }
    if (stage_ == Stage::claiming && now_ >= stage_deadline_) rest("the server did not answer", false);
    if (stage_ == Stage::resting && now_ >= stage_deadline_) dial();
    return std::nullopt;
}

void Redialler::lose_link(const std::string& reason) {
    conversation_.lose_link(now_, reason);
    stage_ = Stage::resting;
    stage_deadline_ = now_;
    next_rest_ = rest_between_tries;
    on_presence_({server_peer, true, reason});
}

void Redialler::dial() {
    try {
        link_ = redial_();
        stage_ = Stage::dialling;
    } catch (const std::runtime_error& error) {
        rest(error.what(), false);
    }
}

void Redialler::claim() {
    if (link_->max_packet_bytes(server_peer) < max_packet_bytes_) {
        return rest(ending_of(ResumeNote::Kind::smaller_packets, server_peer).reason, true);
    }
    send_note(*link_, server_peer, {ResumeNote::Kind::claim, conversation_.received(), *ticket_});
    stage_ = Stage::claiming;
    stage_deadline_ = now_ + std::min(times_.link_timeout, longest_claim);
}

void Redialler::rest(std::string failure, bool was_answered) {
    last_failure_ = std::move(failure);
    stage_ = Stage::resting;
    stage_deadline_ = now_ + (was_answered ? next_rest_ : rest_between_tries);
    if (was_answered) next_rest_ = std::min(2 * next_rest_, longest_rest);
}

}  // namespace sheaf::detail

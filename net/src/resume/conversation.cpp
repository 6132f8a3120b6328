#include "resume/conversation.hpp"

#include "transport/transport_rules.hpp"

#include <sstream>
#include <utility>

namespace sheaf::detail {
namespace {

/// The share of the link time-out after which a silent peer is pinged.
constexpr double quiet_share = 0.25;

std::string seconds_text(NetTime time) {
    std::ostringstream text;
    text << time.count() << " s";
    return text.str();
}

}  // namespace

void Conversation::keep(std::span<const std::uint8_t> message) {
    if (unconfirmed_.size() == max_unconfirmed_messages || unconfirmed_bytes_ + message.size() > max_unconfirmed_bytes)
        has_overflowed_ = true;
    if (has_overflowed_) return;
    unconfirmed_.emplace_back(message.begin(), message.end());
    unconfirmed_bytes_ += message.size();
}

bool Conversation::confirm(const ResumeNote& note) {
    if (has_overflowed_ || note.received < confirmed_ || note.received - confirmed_ > unconfirmed_.size()) return false;
    const auto end = unconfirmed_.begin() + static_cast<std::ptrdiff_t>(note.received - confirmed_);
    for (auto each = unconfirmed_.begin(); each != end; ++each) unconfirmed_bytes_ -= each->size();
    unconfirmed_.erase(unconfirmed_.begin(), end);
    confirmed_ = note.received;
    if (note.kind == ResumeNote::Kind::ping) owes_receipt_ = true;
    return true;
}

void Conversation::count_received() {
    ++received_;
    owes_receipt_ = true;
}

bool Conversation::tend(Transport& transport, PeerId link, NetTime now, NetTime link_timeout) {
    // Counted from the ping, so that a stall of this side's own is not held against the peer.
    if (since_ping_ && since_ping_->read(now) >= link_timeout * (1 - quiet_share)) return false;
    const bool must_ping = !since_ping_ && now - heard_at_ >= link_timeout * quiet_share;
    if (must_ping) since_ping_ = Stopwatch{now};
    if (std::exchange(owes_receipt_, false) || must_ping) {
        send_note(transport, link, {must_ping ? ResumeNote::Kind::ping : ResumeNote::Kind::receipt, received_});
    }
    return true;
}

void Conversation::lose_link(NetTime now, std::string reason) {
    since_loss_ = Stopwatch{now};
    loss_reason_ = std::move(reason);
}

void Conversation::regain_link(Transport& transport, PeerId link, NetTime now) {
    hear(now);
    for (const Bytes& message : unconfirmed_) transport.send_message(link, message);
}

std::optional<TransportEvent> Conversation::find_ending(PeerId peer, NetTime now, const ResumeTimes& times) {
    if (has_overflowed_) return disconnection(peer, "too many control messages went unconfirmed", false);
    if (!since_loss_ || since_loss_->read(now) < times.reconnect_timeout) return std::nullopt;
    return disconnection(peer, loss_reason_ + "; no reconnection within " + seconds_text(times.reconnect_timeout),
                         true);
}

std::string describe_silence(NetTime link_timeout) {
    return std::string(timed_out_reason) + " after " + seconds_text(link_timeout) + " of silence";
}

}  // namespace sheaf::detail

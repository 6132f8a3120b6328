#include "resume/resume_state.hpp"

#include <sheaf/net/detail/transport.hpp>

#include <cassert>
#include <sstream>

namespace sheaf::detail {
namespace {

/// The share of `link_timeout` after which a silent peer is pinged.
constexpr double share_before_ping = 0.25;

std::string seconds_text(NetTime time) {
    std::ostringstream text;
    text << time.count() << " s";
    return text.str();
}

}  // namespace

void ResumeState::on_sent(std::span<const std::uint8_t> message) {
    if (unacked_.size() == max_unacked_messages || unacked_bytes_ + message.size() > max_unacked_bytes)
        has_overflowed_ = true;
    if (has_overflowed_) return;
    unacked_.emplace_back(message.begin(), message.end());
    unacked_bytes_ += message.size();
}

void ResumeState::on_sent_before_ticket() {
    assert(unacked_.empty());
    ++acked_;
}

bool ResumeState::on_ack(const ResumeMessage& message) {
    if (has_overflowed_ || message.received < acked_ || message.received - acked_ > unacked_.size()) return false;
    const auto end = unacked_.begin() + static_cast<std::ptrdiff_t>(message.received - acked_);
    for (auto each = unacked_.begin(); each != end; ++each) unacked_bytes_ -= each->size();
    unacked_.erase(unacked_.begin(), end);
    assert(!unacked_.empty() || unacked_bytes_ == 0);
    acked_ = message.received;
    if (message.kind == ResumeMessage::Kind::ping) owes_ack_ = true;
    return true;
}

void ResumeState::on_activity(NetTime now) {
    last_activity_ = now;
    since_ping_.reset();
    since_loss_.reset();
}

bool ResumeState::keep_alive(Transport& transport, PeerId connection, NetTime now, NetTime link_timeout) {
    using Kind = ResumeMessage::Kind;
    // The time-out runs from the ping, so that a stall on this side does not count as the peer's silence.
    if (since_ping_ && since_ping_->read(now) >= link_timeout * (1 - share_before_ping)) return false;
    const bool must_ping = !since_ping_ && now - last_activity_ >= link_timeout * share_before_ping;
    if (must_ping) since_ping_ = Stopwatch{now};
    if (std::exchange(owes_ack_, false) || must_ping)
        send_resume_message(transport, connection, {must_ping ? Kind::ping : Kind::ack, received_});
    return true;
}

void ResumeState::on_connection_lost(NetTime now, std::string reason) {
    assert(!is_away());
    since_loss_ = Stopwatch{now};
    loss_reason_ = std::move(reason);
}

void ResumeState::on_resumed(Transport& transport, PeerId connection, NetTime now) {
    on_activity(now);
    for (const Bytes& message : unacked_) transport.send_message(connection, message);
}

std::optional<TransportEvent> ResumeState::check_expiry(PeerId peer, NetTime now, const ResumeTimeouts& timeouts) {
    if (has_overflowed_) return disconnection(peer, "too many control messages went unconfirmed", false);
    if (!since_loss_ || since_loss_->read(now) < timeouts.reconnect_timeout) return std::nullopt;
    return disconnection(peer, loss_reason_ + "; no reconnection within " + seconds_text(timeouts.reconnect_timeout),
                         true);
}

std::string describe_silence(NetTime link_timeout) {
    return std::string(timed_out_reason) + " after " + seconds_text(link_timeout) + " of silence";
}

}  // namespace sheaf::detail

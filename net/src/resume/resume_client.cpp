#include "resume/resume_state.hpp"

#include <sheaf/net/detail/transport.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

constexpr NetTime initial_backoff{0.25};
/// A wrong server logs every attempt that it answers, so after those the back-off doubles, up to this.
constexpr NetTime max_backoff{2.0};
/// With a long `link_timeout`, one unanswered request would otherwise use up the whole `reconnect_timeout`.
constexpr NetTime max_request_wait{5.0};

/// `inner_` is the current connection. It is never null: a dead connection stays until the next one replaces it.
class ResumeClient final : public TransportDecorator {
public:
    ResumeClient(std::unique_ptr<Transport> first, TransportFactory reconnect, PresenceSink on_presence)
        : TransportDecorator(std::move(first)),
          reconnect_(std::move(reconnect)),
          on_presence_(std::move(on_presence)) {}

    std::optional<TransportEvent> poll(NetTime now) override {
        now_ = now;
        while (std::optional<TransportEvent> event = inner_->poll(now)) {
            if (state_ == State::closed || state_ == State::backing_off) continue;
            if (state_ == State::connected ? filter_while_connected(*event) : filter_while_away(*event)) return event;
        }
        if (now < next_timer_check_ || state_ == State::closed) return std::nullopt;
        next_timer_check_ = now + resume_timer_interval;
        return run_timers();
    }

    void send_message(PeerId peer, std::span<const std::uint8_t> bytes) override {
        check_send_size("message", bytes.size(), max_message_bytes());
        if (peer != server_peer || state_ == State::closed) return;
        resume_.on_sent(bytes);
        if (state_ == State::connected) inner_->send_message(peer, bytes);
    }

    void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) override {
        check_send_size("packet", bytes.size(), max_packet_bytes_);
        if (state_ == State::connected) inner_->send_packet(peer, bytes);
    }

    void disconnect(PeerId peer) override {
        if (peer != server_peer || state_ == State::closed) return;
        if (ticket_ && (state_ == State::connected || state_ == State::requesting))
            send_resume_message(*inner_, peer, {Kind::closed});
        close({});
    }

    [[nodiscard]] std::size_t max_packet_bytes(PeerId /*peer*/) const override { return max_packet_bytes_; }

private:
    using Kind = ResumeMessage::Kind;

    /// connected -> backing_off -> connecting -> requesting -> connected. A failed attempt goes back to `backing_off`.
    /// Any state can lead to `closed`, which is final.
    enum class State : std::uint8_t {
        connected,    ///< Also while the first connection is being made.
        backing_off,  ///< Between two attempts, until `deadline_`.
        connecting,   ///< Until the new connection is established or fails.
        requesting,   ///< Until the server answers the resume request, or `deadline_`.
        closed,
    };

    // Both filters may rewrite the event, and return whether to pass it to the layer above.

    bool filter_while_connected(TransportEvent& event) {
        resume_.on_activity(now_);
        if (event.kind == TransportEvent::Kind::message) return filter_message(event);
        if (event.kind == TransportEvent::Kind::connected) max_packet_bytes_ = inner_->max_packet_bytes(server_peer);
        if (event.kind != TransportEvent::Kind::disconnected) return true;
        if (can_resume()) {
            on_connection_lost(event.reason);
            return false;
        }
        state_ = State::closed;
        return true;
    }

    bool filter_message(TransportEvent& event) {
        const std::optional<ResumeMessage> message = read_resume_message(event.bytes);
        if (message && message->is_final()) {
            // The server closes the connection. If this side did too, each could wait for the other's ack in vain.
            state_ = State::closed;
            event = disconnection_for(message->kind, server_peer);
            return true;
        }
        const bool is_expected =
            message && message->kind != Kind::request && (message->kind == Kind::ticket) != ticket_.has_value();
        if (!is_expected || !resume_.on_ack(*message)) {
            // An invalid resume message is passed up too, where it is rejected like any other malformed message.
            resume_.on_received();
            return true;
        }
        if (!ticket_) {
            ticket_ = message->ticket;
            timeouts_ = message->timeouts;
        }
        return false;
    }

    /// Anybody can answer a connection attempt, and ENet's handshake, which sets the packet size, is not authenticated.
    /// So a failure ends only this attempt, unless an encrypted message from the server says that the session is over.
    bool filter_while_away(TransportEvent& event) {
        assert(resume_.is_away());
        if (event.kind == TransportEvent::Kind::disconnected) back_off(event.reason, !event.timed_out);
        if (event.kind == TransportEvent::Kind::connected) send_request();
        if (event.kind != TransportEvent::Kind::message) return false;

        const std::optional<ResumeMessage> message = read_resume_message(event.bytes);
        // A server that rejects the request may first send the upper layer's goodbye, which holds the reason.
        if (!message) return true;
        if (message->kind == Kind::smaller_packets) {
            back_off(disconnection_for(message->kind, server_peer).reason, true);
        } else if (message->is_final()) {
            event = close(disconnection_for(message->kind, server_peer));
            return true;
        } else if (message->kind != Kind::ack || !resume_.on_ack(*message)) {
            back_off("the server's answer made no sense", true);
        } else {
            state_ = State::connected;
            last_failure_.reset();
            resume_.on_resumed(*inner_, server_peer, now_);
            on_presence_({server_peer, false});
        }
        return false;
    }

    std::optional<TransportEvent> run_timers() {
        if (std::optional<TransportEvent> expiry = resume_.check_expiry(server_peer, now_, timeouts_)) {
            if (last_failure_) expiry->reason += " (last try: " + *last_failure_ + ")";
            return close(*expiry);
        }
        if (state_ == State::connected && ticket_ &&
            !resume_.keep_alive(*inner_, server_peer, now_, timeouts_.link_timeout)) {
            const std::string reason = describe_silence(timeouts_.link_timeout);
            if (!can_resume()) return close(disconnection(server_peer, reason, true));
            on_connection_lost(reason);
        }
        if (state_ == State::requesting && now_ >= deadline_) back_off("the server did not answer", false);
        if (state_ == State::backing_off && now_ >= deadline_) start_attempt();
        return std::nullopt;
    }

    [[nodiscard]] bool can_resume() const { return ticket_ && reconnect_ && timeouts_.reconnect_timeout > NetTime(0); }

    void on_connection_lost(const std::string& reason) {
        assert(state_ == State::connected && can_resume());
        resume_.on_connection_lost(now_, reason);
        state_ = State::backing_off;
        deadline_ = now_;
        next_backoff_ = initial_backoff;
        on_presence_({server_peer, true, reason});
    }

    void start_attempt() {
        try {
            inner_ = reconnect_();
            state_ = State::connecting;
        } catch (const std::runtime_error& error) {
            back_off(error.what(), false);
        }
    }

    void send_request() {
        assert(state_ == State::connecting && ticket_);
        if (inner_->max_packet_bytes(server_peer) < max_packet_bytes_)
            return back_off(disconnection_for(Kind::smaller_packets, server_peer).reason, true);
        send_resume_message(*inner_, server_peer, {Kind::request, resume_.received(), *ticket_});
        state_ = State::requesting;
        deadline_ = now_ + std::min(timeouts_.link_timeout, max_request_wait);
    }

    void back_off(std::string failure, bool was_answered) {
        last_failure_ = std::move(failure);
        state_ = State::backing_off;
        deadline_ = now_ + (was_answered ? next_backoff_ : initial_backoff);
        if (was_answered) next_backoff_ = std::min(2 * next_backoff_, max_backoff);
    }

    TransportEvent close(TransportEvent last_event) {
        state_ = State::closed;
        inner_->disconnect(server_peer);
        return last_event;
    }

    TransportFactory reconnect_;
    PresenceSink on_presence_;
    ResumeState resume_;
    std::optional<ResumeTicket> ticket_;
    ResumeTimeouts timeouts_;
    std::optional<std::string> last_failure_;
    std::size_t max_packet_bytes_ = largest_packet_limit;
    State state_ = State::connected;
    NetTime deadline_{};
    NetTime next_backoff_{};
    NetTime now_{};
    NetTime next_timer_check_ = NetTime::min();
};

}  // namespace

std::unique_ptr<Transport> resume_client(std::unique_ptr<Transport> first, TransportFactory reconnect,
                                         PresenceSink on_presence) {
    return std::make_unique<ResumeClient>(std::move(first), std::move(reconnect), std::move(on_presence));
}

}  // namespace sheaf::detail

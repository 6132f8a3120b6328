#include "resume/resume_state.hpp"
#include "secure/signing.hpp"

#include <sheaf/net/detail/id_map.hpp>
#include <sheaf/net/detail/prefetch.hpp>
#include <sheaf/net/detail/transport.hpp>

#include <sodium.h>

#include <algorithm>
#include <cassert>
#include <deque>

namespace sheaf::detail {
namespace {

constexpr std::size_t max_cached_goodbyes = 1024;
constexpr std::size_t max_cached_goodbye_bytes = 4096;

/// Compares the secrets in constant time.
bool is_same_ticket(const ResumeTicket& a, const ResumeTicket& b) {
    return a.peer == b.peer && sodium_memcmp(a.secret.data(), b.secret.data(), a.secret.size()) == 0;
}

/// Maps sessions, which are this transport's peers, to connections, which are the inner transport's peers.
class ResumeServer final : public ResumableListener {
public:
    ResumeServer(std::unique_ptr<Transport> inner, ResumeTimeouts timeouts, PresenceSink on_presence)
        : ResumableListener(std::move(inner)), timeouts_(timeouts), on_presence_(std::move(on_presence)) {
        start_sodium();
        randombytes_buf(&run_, sizeof run_);
    }

    void issue_ticket(PeerId peer) override {
        Session* session = sessions_.find(peer);
        if (session == nullptr || session->ticket) return;
        ResumeTicket& ticket = session->ticket.emplace(ResumeTicket{.run = run_, .peer = peer});
        randombytes_buf(ticket.secret.data(), ticket.secret.size());
        send_resume_message(*inner_, session->connection,
                            {Kind::ticket, session->resume.received(), ticket, timeouts_});
    }

    void allow_silence(PeerId peer, NetTime time) override {
        Session* session = sessions_.find(peer);
        if (session == nullptr) return;
        session->allowed_silence = time;
        session->silence_allowed_until.reset();
    }

    void sheaf_prefetch_peers() const override {
        prefetch_all(by_connection_.ids());
        prefetch_all(by_connection_.values());
        prefetch_all(sessions_.ids());
        prefetch_all(sessions_.values());
        inner_->sheaf_prefetch_peers();
    }

    std::optional<TransportEvent> poll(NetTime now) override {
        now_ = now;
        while (std::optional<TransportEvent> event = inner_->poll(now)) {
            if (filter(*event)) return event;
        }
        return now < next_timer_check_ ? std::nullopt : run_timers();
    }

    void send_message(PeerId peer, std::span<const std::uint8_t> bytes) override {
        check_send_size("message", bytes.size(), max_message_bytes());
        Session* session = sessions_.find(peer);
        if (session == nullptr) return;
        if (session->ticket) {
            session->resume.on_sent(bytes);
        } else {
            session->resume.on_sent_before_ticket();
        }
        if (session->is_connected()) inner_->send_message(session->connection, bytes);
    }

    void send_packet(PeerId peer, std::span<const std::uint8_t> bytes) override {
        const Session* session = sessions_.find(peer);
        check_send_size("packet", bytes.size(), session != nullptr ? session->max_packet_bytes : largest_packet_limit);
        if (session != nullptr && session->is_connected()) inner_->send_packet(session->connection, bytes);
    }

    void disconnect(PeerId peer) override {
        Session* session = sessions_.find(peer);
        if (session == nullptr) return;
        // The connection may be lost even if it still looks healthy, so an unacked goodbye is always cached.
        const auto& unacked = session->resume.unacked();
        if (!unacked.empty() && unacked.back().size() <= max_cached_goodbye_bytes) {
            if (goodbyes_.size() == max_cached_goodbyes) goodbyes_.pop_front();
            const NetTime expiry = now_ + timeouts_.link_timeout + timeouts_.reconnect_timeout;
            goodbyes_.push_back({*session->ticket, unacked.back(), expiry});
        }
        end_session(*session, Kind::closed);
    }

    [[nodiscard]] std::size_t send_room(PeerId peer) const override {
        const Session* session = sessions_.find(peer);
        return session != nullptr && session->is_connected() ? inner_->send_room(session->connection) : unlimited_room;
    }

    [[nodiscard]] std::size_t max_packet_bytes(PeerId peer) const override {
        const Session* session = sessions_.find(peer);
        return session != nullptr ? session->max_packet_bytes : largest_packet_limit;
    }

    [[nodiscard]] std::string address(PeerId peer) const override {
        const Session* session = sessions_.find(peer);
        return session != nullptr && session->is_connected() ? inner_->address(session->connection) : std::string();
    }

private:
    using Kind = ResumeMessage::Kind;

    /// Only a session with a ticket outlives its connection.
    struct Session {
        PeerId peer = 0;
        PeerId connection = 0;  ///< 0 while it has none.
        std::size_t max_packet_bytes = 0;
        std::optional<ResumeTicket> ticket{};
        ResumeState resume{};
        NetTime allowed_silence{};
        /// Set by the next timer check, because `now_` may be stale when `allow_silence` is called.
        std::optional<NetTime> silence_allowed_until{};

        [[nodiscard]] bool is_connected() const { return connection != 0; }
    };

    /// The last message of an ended session. A client that missed it and tries to resume learns why it was dropped.
    struct CachedGoodbye {
        ResumeTicket ticket;
        ResumeState::Bytes message;
        NetTime expiry;
    };

    /// Rewrites a connection's event into its session's, and returns whether to pass it to the layer above.
    bool filter(TransportEvent& event) {
        const PeerId connection = event.peer;
        if (event.kind == TransportEvent::Kind::connected) {
            sessions_.insert(connection, {connection, connection, inner_->max_packet_bytes(connection)});
            by_connection_.insert(connection, connection);
            return true;
        }
        const PeerId* const peer = by_connection_.find(connection);
        if (peer == nullptr) return false;
        Session& session = sessions_.at(*peer);
        assert(session.connection == connection);
        event.peer = session.peer;
        if (event.kind != TransportEvent::Kind::disconnected) {
            const bool was_away = session.resume.is_away();
            session.resume.on_activity(now_);
            if (was_away) on_presence_({session.peer, false});
            return event.kind == TransportEvent::Kind::packet || filter_message(session, event);
        }

        // A client also closes a connection in order to reconnect, so this alone does not mean that it has left.
        by_connection_.erase(connection);
        session.connection = 0;
        if (session.ticket && allows_resuming()) {
            mark_away(session, event.reason);
            return false;
        }
        sessions_.erase(event.peer);
        return true;
    }

    bool filter_message(Session& session, TransportEvent& event) {
        if (const std::optional<ResumeMessage> message = read_resume_message(event.bytes)) {
            if (message->kind == Kind::request && session.resume.received() == 0 && !session.ticket) {
                event = {.kind = TransportEvent::Kind::disconnected, .peer = session.peer, .was_resume_request = true};
                handle_request(session, *message);
                return true;
            }
            if (session.ticket && message->kind == Kind::closed) {
                event = disconnection_for(Kind::closed, session.peer);
                end_session(session, Kind::closed);
                return true;
            }
            const bool is_ack = message->kind == Kind::ping || message->kind == Kind::ack;
            if (session.ticket && is_ack && session.resume.on_ack(*message)) return false;
        }
        // An invalid resume message is passed up too, where it is rejected like any other malformed message.
        session.resume.on_received();
        return true;
    }

    /// Moves the requester's connection to the session that the ticket names, or rejects it. Frees `requester`.
    void handle_request(Session& requester, const ResumeMessage& request) {
        const PeerId connection = requester.connection;
        const auto reject = [&](Kind reason) {
            send_resume_message(*inner_, connection, {reason});
            end_session(requester, reason);
        };
        if (request.ticket.run != run_) return reject(Kind::other_run);
        Session* session = sessions_.find(request.ticket.peer);
        if (session == nullptr || !session->ticket || !is_same_ticket(*session->ticket, request.ticket) ||
            !allows_resuming()) {
            const auto goodbye = std::ranges::find_if(
                goodbyes_, [&](const CachedGoodbye& each) { return is_same_ticket(each.ticket, request.ticket); });
            if (goodbye == goodbyes_.end()) return reject(Kind::expired);
            inner_->send_message(connection, goodbye->message);
            return reject(Kind::closed);
        }
        // Bunches and calls that are already fragmented would not fit smaller packets.
        if (requester.max_packet_bytes < session->max_packet_bytes) return reject(Kind::smaller_packets);
        // The ack is stale if a later request overtook this one. The client, if it still waits, will try again.
        if (!session->resume.on_ack(request)) return end_session(requester, Kind::closed);

        const bool was_away = session->resume.is_away();
        close_connection(*session);
        const PeerId peer = session->peer;
        by_connection_.at(connection) = peer;
        session->connection = connection;
        session->silence_allowed_until.reset();
        send_resume_message(*inner_, connection, {Kind::ack, session->resume.received()});
        session->resume.on_resumed(*inner_, connection, now_);
        // This comes last, since it may move the other sessions.
        sessions_.erase(connection);
        if (!was_away) on_presence_({peer, true, "the client gave up on its link"});
        on_presence_({peer, false});
    }

    /// Stops at the first session that expires. The next poll checks the rest.
    std::optional<TransportEvent> run_timers() {
        for (Session& session : sessions_.values()) {
            assert(session.ticket || session.is_connected());
            if (!session.ticket) continue;
            if (std::optional<TransportEvent> expiry = run_timers(session)) {
                end_session(session, Kind::expired);
                return expiry;
            }
        }
        while (!goodbyes_.empty() && goodbyes_.front().expiry <= now_) goodbyes_.pop_front();
        next_timer_check_ = now_ + resume_timer_interval;
        return std::nullopt;
    }

    /// Sends acks and pings, and applies the time-outs. Returns the session's `disconnected` if it has expired.
    std::optional<TransportEvent> run_timers(Session& session) {
        if (!session.silence_allowed_until) session.silence_allowed_until = now_ + session.allowed_silence;
        if (session.is_connected() &&
            !session.resume.keep_alive(*inner_, session.connection, now_, timeouts_.link_timeout)) {
            if (now_ >= *session.silence_allowed_until) {
                const NetTime silence = std::max(timeouts_.link_timeout, session.allowed_silence);
                if (!allows_resuming()) return disconnection(session.peer, describe_silence(silence), true);
                close_connection(session);
            }
            mark_away(session, describe_silence(timeouts_.link_timeout));
        }
        std::optional<TransportEvent> expiry = session.resume.check_expiry(session.peer, now_, timeouts_);
        // A session that is away but still connected is within its allowed silence, and does not time out yet.
        return expiry && expiry->timed_out && session.is_connected() ? std::nullopt : expiry;
    }

    void mark_away(Session& session, const std::string& reason) {
        if (session.resume.is_away()) return;
        session.resume.on_connection_lost(now_, reason);
        on_presence_({session.peer, true, reason});
    }

    void close_connection(Session& session) {
        if (by_connection_.erase(session.connection)) inner_->disconnect(session.connection);
        session.connection = 0;
    }

    /// Tells a client that holds a ticket not to resume, and frees the session.
    void end_session(Session& session, Kind reason) {
        if (session.ticket && session.is_connected()) send_resume_message(*inner_, session.connection, {reason});
        close_connection(session);
        sessions_.erase(session.peer);
    }

    [[nodiscard]] bool allows_resuming() const { return timeouts_.reconnect_timeout > NetTime(0); }

    ResumeTimeouts timeouts_;
    PresenceSink on_presence_;
    std::uint64_t run_ = 0;
    IdMap<Session> sessions_;
    IdMap<PeerId> by_connection_;         ///< The session of each connection.
    std::deque<CachedGoodbye> goodbyes_;  ///< Oldest first.
    NetTime now_{};
    NetTime next_timer_check_ = NetTime::min();
};

}  // namespace

std::unique_ptr<ResumableListener> resume_server(std::unique_ptr<Transport> inner, ResumeTimeouts timeouts,
                                                 PresenceSink on_presence) {
    return std::make_unique<ResumeServer>(std::move(inner), timeouts, std::move(on_presence));
}

}  // namespace sheaf::detail

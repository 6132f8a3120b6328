#pragma once

#include "resume/resume_message.hpp"

#include <vector>

namespace sheaf::detail {

/// How often each side sends acks and checks its timers.
inline constexpr NetTime resume_timer_interval{0.02};

/// What either side keeps of a session from one connection to the next: the messages that it may have to resend, and
/// the keep-alive timers. Messages are reliable and ordered, so both sides number them by counting.
class ResumeState {
public:
    using Bytes = std::vector<std::uint8_t>;

    /// Keeps a copy of a sent message until the peer acks it.
    void on_sent(std::span<const std::uint8_t> message);
    /// Counts a message sent before the ticket. It needs no copy: a peer that has the ticket has received it.
    void on_sent_before_ticket();
    /// Applies the cumulative ack in `message`. Returns false, and changes nothing, if that count is impossible.
    bool on_ack(const ResumeMessage& message);
    [[nodiscard]] const std::vector<Bytes>& unacked() const { return unacked_; }

    /// Counts a message of the upper layer.
    void on_received() {
        ++received_;
        owes_ack_ = true;
    }
    [[nodiscard]] std::uint64_t received() const { return received_; }

    /// Anything from the peer shows that it is present.
    void on_activity(NetTime now);
    /// Sends an ack or a ping if one is due. Returns false once the connection has timed out.
    bool keep_alive(Transport& transport, PeerId connection, NetTime now, NetTime link_timeout);

    void on_connection_lost(NetTime now, std::string reason);
    /// True from `on_connection_lost` until the next activity.
    [[nodiscard]] bool is_away() const { return since_loss_.has_value(); }
    /// Resends the unacked messages on the new connection.
    void on_resumed(Transport& transport, PeerId connection, NetTime now);

    /// Returns the session's `disconnected` event if the peer has been away for too long, or has acked too little.
    [[nodiscard]] std::optional<TransportEvent> check_expiry(PeerId peer, NetTime now, const ResumeTimeouts& timeouts);

private:
    /// Starts at the poll after the one that created it. If the process stalls inside a poll, that poll's `now` is
    /// stale, and a timer started from it would expire at once.
    struct Stopwatch {
        NetTime start;
        bool is_running = false;

        NetTime read(NetTime now) {
            if (!is_running && now > start) *this = {now, true};
            return now - start;
        }
    };

    std::vector<Bytes> unacked_;
    std::size_t unacked_bytes_ = 0;
    std::uint64_t acked_ = 0;
    std::uint64_t received_ = 0;
    NetTime last_activity_{};
    std::optional<Stopwatch> since_ping_;
    std::optional<Stopwatch> since_loss_;
    std::string loss_reason_;
    bool owes_ack_ = false;
    bool has_overflowed_ = false;
};

[[nodiscard]] std::string describe_silence(NetTime link_timeout);

}  // namespace sheaf::detail

#pragma once

#include "resume/resume_note.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sheaf::detail {

/// How often each side sends receipts and looks at its timers.
inline constexpr NetTime resume_sweep_interval{0.02};

/// What one side keeps of a peer from one connection to the next: the messages that it may have to send again, and
/// how long the peer has been silent. Messages are numbered by counting them, so they carry no number.
class Conversation {
public:
    using Bytes = std::vector<std::uint8_t>;

    /// Keeps a message until the peer confirms it.
    void keep(std::span<const std::uint8_t> message);
    /// Counts a message that the peer will have had before it can ever return.
    void skip() { ++confirmed_; }
    /// Takes in a note's count. False, with no change, for a count that the peer cannot have.
    bool confirm(const ResumeNote& note);
    [[nodiscard]] const std::vector<Bytes>& unconfirmed() const { return unconfirmed_; }

    void count_received();
    [[nodiscard]] std::uint64_t received() const { return received_; }

    void hear(NetTime now) {
        heard_at_ = now;
        since_ping_.reset();
        since_loss_.reset();
    }
    /// Sends a receipt or a ping if one is due. False once the link is to be called lost.
    bool tend(Transport& transport, PeerId link, NetTime now, NetTime link_timeout);

    void lose_link(NetTime now, std::string reason);
    /// From `lose_link` until the peer is heard again.
    [[nodiscard]] bool is_away() const { return since_loss_.has_value(); }
    /// Sends what is unconfirmed again.
    void regain_link(Transport& transport, PeerId link, NetTime now);

    /// The peer's last event, if it has been away for too long or too much waits for it.
    [[nodiscard]] std::optional<TransportEvent> find_ending(PeerId peer, NetTime now, const ResumeTimes& times);

private:
    /// Starts at the poll after the one that made it. A poll's time is stale once the process has stalled in it.
    struct Stopwatch {
        NetTime start;
        bool is_running = false;

        NetTime read(NetTime now) {
            if (!is_running && now > start) *this = {now, true};
            return now - start;
        }
    };

    std::vector<Bytes> unconfirmed_;
    std::size_t unconfirmed_bytes_ = 0;
    std::uint64_t confirmed_ = 0;
    std::uint64_t received_ = 0;
    NetTime heard_at_{};
    std::optional<Stopwatch> since_ping_;
    std::optional<Stopwatch> since_loss_;
    std::string loss_reason_;
    bool owes_receipt_ = false;
    bool has_overflowed_ = false;
};

[[nodiscard]] std::string describe_silence(NetTime link_timeout);

}  // namespace sheaf::detail

#pragma once

#include "why/server_call_tracker.hpp"

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace sheaf::trace {

/// Follows one client's calls of one server RPC or request. Give it the client's trace first, and give each record of
/// the server's to `target` before this.
class ClientCallTracker {
public:
    /// `target` follows the object that is called.
    ClientCallTracker(const Question& question, const MatchIndex& index, const DeliveryTracker& target);

    void read_client(const Content& content);
    void read_server(const Content& content);
    /// Gives each call its outcome, as of the last record.
    void conclude_all();

    [[nodiscard]] Verdict tell(Timeline& timeline) const;

private:
    struct Call {
        Story& story;
        std::optional<std::uint64_t> id{};
        std::uint64_t packet = 0;  ///< The last that carried it. Zero if none has.
        std::uint64_t losses = 0;
        bool is_acked = false;
        std::optional<std::uint64_t> received_at{};
        bool has_thrown = false;
        bool met_reload = false;  ///< It was made before one, which gives the calls that still wait new ids.
    };

    Call& add_call(std::uint64_t tick, std::optional<std::uint64_t> id);
    [[nodiscard]] bool is_input() const;
    [[nodiscard]] std::string title_of(const detail::TracedCall& call) const;
    void read_made(const Event& made);
    void read_sent(const Bunch& bunch, const Block& block, const detail::TracedCall& sent);
    void read_delivery_status(const Event& status);

    void read_received(const Bunch& bunch, const detail::TracedCall& received);
    void read_server_event(const Event& event);
    /// The call that the server has just read. The client's trace may not have it.
    Call& receive(std::uint64_t tick, std::uint64_t packet, std::optional<std::uint64_t> id);
    /// Whether a refusal that names no RPC, since its object was gone, is of the subject.
    [[nodiscard]] bool is_missing_subject(const Event& refusal) const;
    void refuse(Call& call, std::uint64_t tick, std::string_view reason) const;

    void conclude_unreceived(Call& call) const;
    void conclude_run(Call& call, std::uint64_t tick) const;
    void conclude_request(Call& call, std::uint64_t tick) const;
    [[nodiscard]] Verdict tell_of_none() const;

    const Question& question_;
    const TracedRpc& rpc_;
    const MatchIndex& index_;
    const DeliveryTracker& target_;
    ServerCallTracker answers_;
    StoryBook stories_;
    std::deque<Call> calls_;
    std::map<std::uint64_t, Call*> by_id_;

    // From the client's trace.
    bool has_client_trace_ = false;
    /// The unreliable calls of this name that wait, in order. Those on other objects are null.
    std::deque<Call*> unsent_;
    std::multimap<std::uint64_t, Call*> in_flight_;   ///< By packet.
    std::multimap<std::uint64_t, Call*> unreliable_;  ///< By packet, until the server has read them.

    // From the server's.
    Call* latest_ = nullptr;  ///< The call that it is running.
    std::uint64_t newest_packet_ = 0;
    bool is_match_over_ = false;
    std::uint64_t calls_by_others_ = 0;
};

}  // namespace sheaf::trace

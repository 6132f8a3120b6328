#pragma once

#include "why/delivery_tracker.hpp"
#include "why/story_book.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace sheaf::trace {

/// As in `pray(3)`.
std::string call_title(const detail::TracedCall& call);

/// Follows the server's calls of one client RPC or multicast to one client, or its answers to one kind of request.
/// Give it the client's trace first, and give each record of the server's to `target` before this.
class ServerCallTracker {
public:
    /// `target` follows the object that is called.
    ServerCallTracker(const Question& question, TracedRpc rpc, const DeliveryTracker& target)
        : question_(question), rpc_(std::move(rpc)), target_(target) {}

    void read_client(const Content& content);
    void read_server(const Content& content);
    /// Gives each call its outcome, as of the last record.
    void conclude_all();

    [[nodiscard]] Verdict tell(Timeline& timeline) const;

    struct Answer {
        const Story* story = nullptr;
        Value arguments;
    };
    /// Null if no answer to that request was sent.
    [[nodiscard]] const Answer* find_answer(std::uint64_t request) const;

private:
    struct Call {
        Story& story;
        std::optional<std::uint64_t> id{};
        std::uint64_t packet = 0;  ///< The last that carried it, or the one in which it arrived. Zero if none has.
        std::uint64_t losses = 0;
        bool is_acked = false;
        std::optional<std::uint64_t> received_at{};  ///< As the client's trace shows.
        bool is_superseded = false;
    };
    /// One bunch with calls, in all its parts and repeats.
    struct Carrier {
        std::vector<Call*> calls;
        std::vector<std::uint64_t> ids;  ///< Of all its reliable calls, whatever their names.
        std::uint64_t reliable_id = 0;
        std::size_t parts = 1;
        std::set<std::size_t> acked;
        bool is_listed = false;
        bool closes = false;
    };
    /// A reliable bunch's id, and else the packet.
    using BunchKey = std::pair<bool, std::uint64_t>;
    struct Arrival {
        std::uint64_t tick = 0;
        std::uint64_t packet = 0;
        bool is_superseded = false;
    };
    struct Delay {
        std::uint64_t from = 0;
        std::optional<std::uint64_t> until{};
    };

    [[nodiscard]] bool is_subject(const Event& event) const;
    [[nodiscard]] bool is_of_actor(const Bunch& bunch) const;
    void read_client_event(const Event& event);

    void read_made(const Event& made);
    /// Why the call is not queued for the client. Nothing if it is.
    [[nodiscard]] std::optional<Obstacle> find_drop(const Event& made) const;
    /// The decisions that explain why the client was no recipient are written at the end of the call's tick.
    void explain_unseen();
    void read_bunch(const Bunch& bunch);
    void list_calls(const Bunch& bunch, Carrier& carrier);
    Call& find_or_add(const detail::TracedCall& call, std::uint64_t tick);
    void note_sent(const Bunch& bunch, const Carrier& carrier);
    void read_delivery_status(const Event& status);
    void note_acked(const Carrier& carrier, const Event& status);
    void forget_channel();

    void conclude_unsent(Call& call) const;
    void conclude_sent(Call& call) const;
    void conclude_received(Call& call, std::uint64_t tick);
    /// "it" for a call, and "its answer" for the answer to a request.
    [[nodiscard]] std::string_view pronoun() const { return rpc_.name.ends_with(":answer") ? "its answer" : "it"; }

    const Question& question_;
    const TracedRpc rpc_;
    const DeliveryTracker& target_;
    StoryBook stories_{"call"};
    std::deque<Call> calls_;  ///< Those that were queued for the client.
    std::map<std::uint64_t, Answer> answers_;

    // From the client's trace.
    bool has_client_trace_ = false;
    std::map<BunchKey, Arrival> arrivals_;
    std::deque<Delay> delays_;
    std::size_t delays_ended_ = 0;
    std::multiset<std::uint64_t> throws_;  ///< Their ticks.

    // From the server's.
    std::deque<Call*> unsent_;
    std::vector<Story*> unseen_;
    std::map<std::uint64_t, Call*> by_id_;
    std::map<std::uint64_t, bool> has_arrived_;  ///< By id, for all reliable calls on the actor's channel.
    std::map<std::uint64_t, std::shared_ptr<Carrier>> reliable_bunches_;
    std::multimap<std::uint64_t, std::pair<std::shared_ptr<Carrier>, std::size_t>> in_flight_;  ///< Parts, by packet.
    std::uint64_t calls_to_others_ = 0;
};

}  // namespace sheaf::trace

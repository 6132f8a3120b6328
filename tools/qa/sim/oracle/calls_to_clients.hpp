#pragma once

#include "oracle/state_check.hpp"

#include <iosfwd>
#include <unordered_map>
#include <vector>

namespace sim {

/// Promise 5 for the server's calls: a reliable one that was queued runs once and in order on each client that saw its
/// object at the call, and no call runs on any other.
class CallsToClients {
public:
    CallsToClients(History& history, PendingCalls& pending_calls, Verdict& verdict)
        : history_(history), pending_calls_(pending_calls), verdict_(verdict) {}

    /// Before the call is made, since it may run on the server at once and make others. Returns its number.
    std::uint32_t calling(const CallFacts& facts, const Scene& scene);
    /// It did not return `queued`.
    void withdraw(std::uint32_t number, bool was_refused);
    /// It was queued. `is_addressed` unless it is a multicast.
    void confirm(std::uint32_t number, bool is_addressed);
    /// Settles whom this tick's waiting calls are for, once its history is known.
    void end_tick();
    /// A packet for the client holds the call's marker.
    void sent(std::size_t client, std::uint32_t number);
    /// Returns the states in which the call may run, or nothing if it should not have.
    std::optional<StateCheck::Occasion> ran(std::size_t client, const Callback& callback, Id actor);
    /// Nothing more will reach the client.
    void check_all_ran(std::size_t client);

    const CallFacts& facts(std::uint32_t number) const { return calls_.at(number); }
    Tick tick_of(std::uint32_t number) const { return calls_.at(number).tick; }
    /// A line for each call.
    void write(std::ostream& out) const;

private:
    struct Call : CallFacts {
        Tick tick = 0;
        std::size_t versions_before = 0;
        std::size_t moment = 0;
        std::size_t position = 0;  ///< Among the reliable calls of its actor.
        Sight sight{};             ///< Of its object, among those whom it is for.
        Clients sent = 0;
        Clients ran = 0;
    };
    struct Sequence {
        std::vector<std::uint32_t> calls;
        std::array<std::size_t, max_clients> next{};
    };

    std::string name_of_call(std::uint32_t number) const;
    void check_order(std::size_t client, std::uint32_t number);

    History& history_;
    PendingCalls& pending_calls_;
    Verdict& verdict_;
    std::vector<Call> calls_;
    std::vector<std::uint32_t> waiting_;
    std::unordered_map<Id, Sequence> reliable_;
};

}  // namespace sim

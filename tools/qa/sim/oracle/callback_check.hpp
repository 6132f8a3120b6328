#pragma once

#include "oracle/state_check.hpp"

#include <unordered_map>

namespace sim {

/// Promises 3, 4 and 6: that each object on a client has the callbacks that it should, and no others.
class CallbackCheck {
public:
    CallbackCheck(const History& history, const StateCheck& states, Verdict& verdict)
        : history_(history), states_(states), verdict_(verdict) {}

    void heard(std::size_t client, const Callback& callback, const ActorFacts& view);
    /// Between two ticks, every object is playing and has been told of all that changed.
    void check_told(std::size_t client, const ActorFacts& view);
    /// Every side has been destroyed.
    void match_ended();

    bool is_playing(std::size_t client, Id object) const;

private:
    /// One object on one client.
    struct Life {
        Hook step = Hook::created;
        bool is_plain = false;
        std::size_t began_in = 0;  ///< The earliest version of its actor in which it may have.
        Fields told{};             ///< What its notifications have said so far.
        bool told_owned = false;
        Fields at_last_notification{};
        std::size_t last_notified = 0;
    };

    void began(std::size_t client, const ObjectFacts& object, const ActorFacts& view);
    /// A moved object is made anew only for a client that has had reason to lose it.
    void check_kept(std::size_t client, Id object, const ActorFacts& view);
    void ended(std::size_t client, const Callback& callback, Id actor);
    void notified(std::size_t client, const Callback& callback);
    void check_told(std::size_t client, const ObjectFacts& object, const Life& life, bool with_references);

    const History& history_;
    const StateCheck& states_;
    Verdict& verdict_;
    std::array<std::unordered_map<Id, Life>, max_clients> lives_;
    /// For each subobject, the earliest tick whose state it may have begun in last. It outlasts the object.
    std::array<std::unordered_map<Id, Tick>, max_clients> held_since_;
};

/// What is wrong with the previous value, or the element callbacks, of a notification that takes a field from `told`
/// to `value`. Empty if nothing is.
std::string find_notification_fault(const Callback& callback, std::uint64_t told, std::uint64_t value);

}  // namespace sim

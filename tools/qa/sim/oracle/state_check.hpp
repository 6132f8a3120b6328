#pragma once

#include "oracle/difference.hpp"
#include "oracle/verdict.hpp"

#include <string_view>
#include <unordered_map>

namespace sim {

/// Promises 1 and 2: which of the server's states each client holds.
class StateCheck {
public:
    StateCheck(const History& history, Verdict& verdict) : history_(history), verdict_(verdict) {}

    /// When a client's actor was read, and which promise is broken if its state is wrong then.
    struct Occasion {
        int promise = 2;
        std::string_view when;
        /// The earliest acceptable version and moment of the actor.
        std::size_t version = 0;
        std::size_t moment = 0;
        /// In a callback: the subobjects that may have calls still to run.
        std::span<const Id> called{};
        bool is_in_callback = false;
        Tick called_at = 0;  ///< In a call: the tick in which that was made.
        /// The client has the call's object in another actor than the call was made in, so only the object must be as
        /// new.
        bool is_elsewhere = false;
    };

    /// Finds the first version that matches `view`, starting from the one that the client last matched.
    void follow(std::size_t client, const ActorFacts& view, const Occasion& occasion);
    /// For an object that may be hidden or removed, and so in no version that its actor is in.
    void check_alone(std::size_t client, const ObjectFacts& object, Id actor, const Occasion& occasion);
    void settled(std::size_t client, std::span<const ActorFacts> world);
    /// A client that loads an added level again has its placed actors as the file has them.
    void freed(std::size_t client, Id actor);

    /// The earliest version of `actor` that the client may hold.
    std::size_t reached(std::size_t client, Id actor) const;
    bool has_held(std::size_t client, Id actor) const;
    /// Whether `view` is a state from before `tick`, and none from then on. `called` is as in `Occasion`.
    bool is_older_than(std::size_t client, const ActorFacts& view, Tick tick, std::span<const Id> called) const;

private:
    Difference compare_at(std::size_t client, const ActorFacts& view, const Timeline& timeline, std::size_t index,
                          const Occasion& occasion) const;
    /// An object that has moved out of sight ends where the client had it, with values from any actor that it has been
    /// in.
    bool is_as_in_any_home(std::size_t client, ObjectFacts object, Tick since) const;
    void blame_state(std::size_t client, const ActorFacts& view, const Occasion& occasion, std::size_t from);
    void check_settled_targets(std::size_t client, const ObjectFacts& object);

    struct Track {
        const Timeline* timeline = nullptr;
        std::array<std::size_t, max_clients> reached{};
        Clients holders = 0;
    };

    const History& history_;
    Verdict& verdict_;
    std::unordered_map<Id, Track> tracks_;
};

}  // namespace sim

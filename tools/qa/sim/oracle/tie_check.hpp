#pragma once

#include "oracle/state_check.hpp"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace sim {

/// Promise 2 across actors: a client that shows one actor's part of a `send_together` or a move shows the others' too,
/// as far as it sees those.
class TieCheck {
public:
    /// An actor that changed in some tick, and the clients that saw it then.
    struct Member {
        Id actor = 0;
        Clients viewers = 0;
    };

    TieCheck(History& history, const PendingCalls& pending_calls, const StateCheck& states, Verdict& verdict)
        : history_(history), pending_calls_(pending_calls), states_(states), verdict_(verdict) {}

    void sent_together(std::span<const Id> actors);
    /// For the subobject that was moved, and for each one inside it.
    void moved(Id object, Id from, Id to);
    /// Call it once the tick's history is known. `in_world` are the clients that have entered the present world.
    void end_tick(Clients in_world);

    /// Whether the client has yet to show all of a tie that the actor is in.
    bool is_open(std::size_t client, Id actor) const;
    void actor_destroyed(std::size_t client, Id actor);
    /// Inside a callback, an update's actors may be yet to begin or to end.
    enum class When : std::uint8_t { in_callback, after_update };
    void check(std::size_t client, std::span<const ActorFacts> world, When when);

    /// The clients that see the actor at the end of this tick, apart from those that may have yet to lose it after an
    /// earlier hiding, or its predecessor. Those get it anew only afterwards.
    Clients steady_viewers(Id actor, Clients in_world) const;
    /// How the client's world lacks the member's state of `tick`. Empty if it has that, or has lost sight of it since.
    std::string find_lag(std::size_t client, const Member& member, Tick tick, std::span<const ActorFacts> world,
                         When when) const;

private:
    struct Tie {
        Tick tick = 0;
        std::vector<Member> members{};
        Clients open = 0;
        Clients saw_destroy = 0;
        Clients concerned = all_clients;
    };
    struct Journey {
        Id from = 0;
        Id to = 0;
        bool is_direct = true;
    };

    bool has_arrived(std::size_t client, const Tie& tie) const;

    History& history_;
    const PendingCalls& pending_calls_;
    const StateCheck& states_;
    Verdict& verdict_;
    std::vector<Tie> ties_;
    /// This tick's, by subobject. Only its first and its last actor count.
    std::map<Id, Journey> journeys_;
};

}  // namespace sim

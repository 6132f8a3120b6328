#pragma once

#include "oracle/history.hpp"
#include "oracle/verdict.hpp"

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace sim {

/// One of a world's levels, as one side has it.
struct LevelFacts {
    /// Its GUID, or 0 for the main level.
    Id id = 0;
    std::string path{};
    /// By the ids of its placed actors and their default subobjects. 0 if this side has none for one yet.
    std::map<Id, Id> guids{};
    /// On the server.
    Clients admitted = all_clients;
};

/// Who has which added level, and that what survives a travel stays the same object. The other checks cover the actors
/// in a level, since an actor's level is part of its state and limits who sees it.
class LevelCheck {
public:
    LevelCheck(History& history, Verdict& verdict) : history_(history), verdict_(verdict) {}

    // The server.
    /// Who is admitted to an added level. Call it after anything that may have changed that.
    void admit(Id level, Clients admitted);
    void began(Id actor);
    void world_closed() { lowest_survivor_ = ~Id{0}; }
    /// The world is closing, and the actor's class survives travel.
    void expect_survival(Id actor);
    /// An object has come along into the new world.
    void note_carried(Id guid);
    /// The game has destroyed the actor, or has removed its level.
    void release(Id actor) { survivors_.erase(actor); }
    /// A placed actor has become a spawned one.
    void renamed(Id former, Id actor);
    void end_tick(std::span<const ActorFacts> world);
    /// Call it before `settled`.
    void server_settled(std::vector<LevelFacts> levels) { settled_levels_ = std::move(levels); }

    // A client.
    /// It has the level, or something in it.
    void holds(std::size_t client, Id level);
    /// After a tick, it holds an actor in this state or a later one.
    void shows(std::size_t client, const Version& version);
    /// For an end of play. What lives on may end with `travel` only where `irrelevant` would be true, and a placed
    /// actor needs no other reason to end than that its player has left the level's group.
    [[nodiscard]] Callback with_reason_to_judge(std::size_t client, Callback end, const ActorFacts& view) const;
    void settled(std::size_t client, std::span<const LevelFacts> levels);
    /// A survivor may be hidden from a client, which is told only that no spawned object below some GUID has survived.
    [[nodiscard]] bool may_be_survivor(Id guid) const { return guid % 2 == 0 && guid >= lowest_survivor_; }

private:
    struct Admission {
        Clients now = 0;
        // At some moment since each client last settled.
        Clients admitted = 0;
        Clients barred = 0;
        /// The last tick in which each client lost its admission.
        std::array<Tick, max_clients> barred_at{};
    };

    void compare_levels(std::size_t client, const LevelFacts& held, const LevelFacts& real);

    History& history_;
    Verdict& verdict_;
    std::map<Id, Admission> admissions_;
    std::vector<LevelFacts> settled_levels_;
    Id lowest_survivor_ = ~Id{0};  ///< Of the last travel, with all inside them.
    std::set<Id> begun_;
    std::set<Id> survivors_;  ///< Of this tick's travel.
};

}  // namespace sim

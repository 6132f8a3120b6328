#pragma once

#include "oracle/history.hpp"
#include "oracle/verdict.hpp"

#include <bitset>
#include <unordered_map>

namespace sim {

/// A listen server's own player is told, by the end of each tick, all that a remote player in its place would be.
class HostCheck {
public:
    HostCheck(const History& history, Verdict& verdict) : history_(history), verdict_(verdict) {}

    /// `audience` is that of the object's actor at this moment.
    void notified(const Callback& callback, Id actor, Audience audience);
    void ownership_changed(Id actor, Audience audience);
    /// An object of a placed actor that has moved has a new id. The host has the same object as before.
    void renamed(const ObjectFacts& former, Id former_actor, Id object);
    /// `object` ends play with its actor, which was destroyed.
    void ending(const ObjectFacts& object, Id actor, Audience audience);
    /// The game acts from a callback that may come after this tick's changes were collected. The host may hear of
    /// that in the next tick, and until then its notifications may find later values than they were made for.
    void game_acts_late() { is_late_ = true; }
    void end_tick(std::span<const ActorFacts> world);

private:
    struct Told {
        Fields fields{};
        /// The fields for which the oracle cannot know what the host was told.
        std::bitset<field::count> unsure{};
    };

    Told& told_of(const ObjectFacts& object, Id actor);
    void check_told(const ObjectFacts& object, Id actor, Audience audience, bool is_ending);

    const History& history_;
    Verdict& verdict_;
    std::unordered_map<Id, Told> told_;
    std::unordered_map<Id, bool> told_owned_;
    bool is_late_ = false;
    bool was_late_ = false;  ///< In the last tick.
};

}  // namespace sim

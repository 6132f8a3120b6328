#pragma once

#include "sample_game.hpp"

#include <map>
#include <random>

// A game with added levels and with actors that survive travel.
namespace sample {

class Traveller : public Machine {
    SHEAF_CLASS(Traveller, Machine);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.survives_travel(); }
};

/// It starts in `yard`. The level `cave` places the Things `Chest`, with x 5, and `Lever`, whose target is that chest,
/// and the Machine `Drill`. The level `inn` places the Traveller `Bard` and the Thing `Bar`.
sheaf::testing::MatchOptions delving();

template <class T = Thing>
T& placed_in(const sheaf::Level& level, const char* name) {
    T* actor = sheaf::cast<T>(level.find_placed(name));
    REQUIRE(actor != nullptr);
    return *actor;
}

Lines level_names(const sheaf::World& world);

/// Adds and removes levels, travels, and changes groups and actors at random.
class RandomDelve {
public:
    RandomDelve(Match& match, std::uint64_t seed) : match_(match), random_(seed) {}

    /// Acts, and steps the server and the clients that are not stalled just now.
    void play_tick();
    /// Settles the match. Each client must hold what it may see, and have run once each call that was for it.
    void check_clients();

    /// The reliable calls so far, as lines of a journal, by player. Under the empty name are all of them.
    std::map<std::string, Lines> calls;

private:
    std::size_t below(std::size_t count) { return static_cast<std::size_t>(random_() % count); }
    template <class T>
    T* any_of(const std::vector<T*>& all) {
        return all.empty() ? nullptr : all[below(all.size())];
    }
    Thing* any_thing();
    void change_world();
    void change_actor(Thing& thing);
    void call(Thing& thing);

    Match& match_;
    std::mt19937_64 random_;
    std::map<const MatchClient*, std::size_t> stalls_;
    int last_number_ = 100;
};

/// The calls of `ping` in a journal, sorted. Each must have run on a state at least as new as at the call.
Lines pings_in(const Lines& journal);

}  // namespace sample

#pragma once

#include "simulation/scripted_match.hpp"

#include <sheaf/testing/detail/dice.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace sheaf::detail::simulation {

/// Draws one seed's steps as its match goes on, from what each client holds at that moment. It only reads the match,
/// so the steps alone give the same match again.
class Director {
public:
    /// `announce` gets each step before it is taken. Throws `std::invalid_argument` for a bad option.
    Director(const testing::SimulationOptions& options, std::uint64_t seed, ScriptedMatch& match,
             std::function<void(const ScriptStep&)> announce);

    void play();

private:
    /// Each seed leaves some kinds of step out and exaggerates others (swarm testing), which reaches states that a
    /// uniform mix rarely does. An event happens on one tick in so many, and with 0 never.
    struct Mix {
        std::size_t ticks = 0;
        bool repeats = false;
        std::size_t most_players = 0;
        int bot_percent = 0;
        int wild_percent = 0;  ///< Of the calls, those that may have edge cases.
        bool has_perfect_links = false;
        int omitted_percent = 0;  ///< Of the calls that a client can make from the start.
        std::size_t call_odds = 0;
        std::size_t turnover_odds = 0;
        std::size_t cut_odds = 0;
        std::size_t loss_odds = 0;
        std::size_t travel_odds = 0;
        std::size_t feature_odds = 0;
    };

    [[nodiscard]] Mix draw_mix();
    [[nodiscard]] std::string draw_link();
    void find_destinations();
    void check_named_members() const;
    bool happens(std::size_t odds) { return odds != 0 && dice_.one_in(odds); }
    void take(const ScriptStep& step);

    void come_or_go();
    void join(const std::string& name);
    void take_turn(const std::string& name, const Player& player, std::size_t tick);
    void make_call(const std::string& name, const Player& player);
    [[nodiscard]] bool may_call(const Object& object, const Rpc& rpc) const;
    void switch_feature();

    const testing::SimulationOptions& options_;
    std::uint64_t seed_;
    ScriptedMatch& match_;
    std::function<void(const ScriptStep&)> announce_;
    Dice dice_;
    Mix mix_;
    std::vector<std::string> names_;
    std::vector<std::string> destinations_;
    std::vector<std::string> features_;
    /// By name. It is filled at the first call, so one on an object that only play brings about is never omitted.
    std::map<std::string, bool> is_omitted_;
    bool has_chosen_omissions_ = false;
    std::map<std::string, std::size_t> restore_at_;
    std::map<std::string, std::size_t> times_made_;  ///< By the name of the call.
};

}  // namespace sheaf::detail::simulation

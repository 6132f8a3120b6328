#pragma once

#include "simulation/actor_history.hpp"
#include "simulation/census.hpp"
#include "simulation/outcome.hpp"
#include "simulation/player.hpp"
#include "simulation/receipt_book.hpp"
#include "simulation/side_watch.hpp"

#include <sheaf/testing/match.hpp>

#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <set>

namespace sheaf::detail::simulation {

/// How long a count must keep rising to be reported.
enum class GrowthRule : std::uint8_t {
    glance,     ///< A few rounds, which is cheap enough for each of the shrinker's tries.
    suspicion,  ///< Long enough for most counts that have a bound to reach it.
    proof,      ///< Until it passes the limits.
};

/// How one match is played, beyond the caller's options.
struct Staging {
    std::uint64_t seed = 0;
    GrowthRule growth_rule = GrowthRule::glance;
    /// Where each side writes its trace and its log. Empty means nowhere.
    std::string folder{};
    /// The match ends here, so that its traces are whole though the next tick would crash.
    std::uint64_t last_tick = std::numeric_limits<std::uint64_t>::max();
};

/// A match that takes steps, and checks each tick. After its first failure it does nothing more.
class ScriptedMatch {
public:
    /// `on_tick` is called before each tick. Throws `std::invalid_argument` for a bad module, level or feature.
    ScriptedMatch(const testing::SimulationOptions& options, Staging staging, Outcome& outcome,
                  std::function<void()> on_tick);
    ScriptedMatch(const ScriptedMatch&) = delete;
    ScriptedMatch& operator=(const ScriptedMatch&) = delete;
    ~ScriptedMatch();

    /// A step that needs a player or an object which is still on its way waits a moment for it, and is else left out.
    /// That keeps a script meaningful when other steps are removed. Throws `std::invalid_argument` for a step that does
    /// not fit the game.
    void take(const ScriptStep& step);
    /// Lets the last steps take effect, and ends the match.
    void finish();

    [[nodiscard]] bool is_over() const;
    [[nodiscard]] const testing::Match& match() const { return *match_; }
    /// Null unless a player of that name is joining or has joined.
    [[nodiscard]] Player* find_player(const std::string& name) const;
    [[nodiscard]] ObjectNames names_for(const Player& player) const;
    [[nodiscard]] std::size_t ticks_in(Seconds time) const;

private:
    [[nodiscard]] testing::MatchOptions match_options();
    [[nodiscard]] LogSink log_sink(const std::string& file) const;
    [[nodiscard]] std::string trace_file(const std::string& file) const;

    void destroy_match();

    void run(const ScriptStep& step);
    void run_for_player(const ScriptStep& step, Player& player);
    void run_on_server(const ScriptStep& step);
    void join(const ScriptStep& step);
    void act(const ScriptStep& step, Player& player);
    void compare();
    void repeat();
    void take_census(Census& census) const;
    /// Returns whether the rounds are over.
    bool judge_growth(const Census& census, Seconds time);

    void tick();
    void wait(std::size_t ticks);
    bool wait_until(const std::function<bool()>& holds, Seconds patience);
    void leave_out(const ScriptStep& step, const std::string& reason);

    const testing::SimulationOptions& options_;
    Staging staging_;
    Outcome& outcome_;
    std::function<void()> on_tick_;
    ActorHistory history_;
    ReceiptBook receipts_{history_, options_.secrets};
    /// The server's comes first. They are declared before the match, whose sides still report as they are destroyed.
    std::deque<SideWatch> watches_;
    std::unique_ptr<testing::Match> match_;
    std::deque<Player> players_;
    std::map<std::string, Player*> players_by_name_;  ///< By their names in the steps.
    std::map<std::string, std::size_t> joins_by_name_;
    Script taken_;
    std::set<std::string> awaited_in_vain_;
    std::size_t round_ = 1;
};

}  // namespace sheaf::detail::simulation

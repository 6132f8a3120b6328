#pragma once

#include "game/director.hpp"
#include "run/saver.hpp"
#include "run/server_probe.hpp"
#include "run/sim_client.hpp"

#include <deque>
#include <optional>
#include <string>

namespace sim {

/// One seed's match: a server, and the clients that join and leave.
class Simulation {
public:
    /// With a `start`, the server goes on from that save of another match.
    Simulation(std::uint64_t seed, std::string trace_folder, std::size_t threads, Oracle& oracle, Outcome& outcome,
               std::optional<SavePoint> start);
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;
    ~Simulation() noexcept(false);

    /// Plays rounds of the game. After each, writes stop until all has arrived, or the server ends the match.
    /// Returns one of its saves, if it has made any.
    std::optional<SavePoint> play();

private:
    sheaf::testing::MatchOptions draw_options(std::uint64_t seed, std::size_t threads);
    /// Lets the players of the save return, and checks all that has come back before the game changes any of it.
    void resume();
    void play_rounds();
    void save();
    void join();
    void come_and_go();
    void play_round(int ticks);
    void step();
    /// Steps until `is_done` has held twice in a row, improving the links in stages. False if it never does.
    bool step_until(const std::function<bool()>& is_done);
    void settle();
    void end_match();

    std::optional<SavePoint> start_;
    Dice dice_;
    Dice save_dice_;
    MatchContext context_;
    Oracle& oracle_;
    Tally& tally_;
    int turnover_odds_;
    int cut_odds_;
    std::shared_ptr<CopyableStore> store_;
    std::optional<SavePoint> chosen_save_;

    /// Declared before `match_`, whose sides still report and send while they are destroyed.
    std::deque<SimClient> clients_;
    sheaf::testing::Match match_;
    ServerProbe server_probe_;
    Director director_;
    sheaf::ScopedSubscription welcoming_;
    std::optional<Saver> saver_;
    std::uint64_t settled_travels_ = 0;  ///< How many there had been when the match last settled.
};

}  // namespace sim

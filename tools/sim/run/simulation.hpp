#pragma once

#include "game/director.hpp"
#include "run/play_seed.hpp"
#include "run/probes.hpp"
#include "run/weather.hpp"

#include <sheaf/testing/match.hpp>

#include <deque>
#include <optional>
#include <string>

namespace sim {

/// One seed's match: a server, the clients that come and go, and their links.
class Simulation {
public:
    Simulation(std::uint64_t seed, std::string trace_folder, Oracle& oracle, Outcome& outcome);

    /// Plays rounds of the game. After each, writes stop until all has arrived.
    void play();

private:
    struct Seat {
        Seat(Oracle& oracle, Tally& tally, std::size_t number) : index(number), probe(oracle, tally, number) {}

        std::size_t index;
        ClientProbe probe;
        sheaf::testing::MatchClient* client = nullptr;
        std::optional<StormyLane> down;
        std::optional<StormyLane> up;
        std::size_t bytes_per_second = 0;
        unsigned patience = 0;
        std::uint64_t packets_down = 0;
        Tick restore_at = 0;
        /// From a cut until the client has a new link.
        bool has_dead_link = false;
        bool is_reconnecting = false;

        bool is_gone() const { return client->client().state() == sheaf::ClientState::disconnected; }
    };

    void start_server(std::uint64_t seed);
    void join();
    void welcome(sheaf::Connection& player);
    void set_budget(Seat& seat, std::size_t bytes_per_second);
    void note_packet(Seat& seat, std::span<const std::uint8_t> bytes, bool is_down);
    void come_and_go();
    void cut_or_restore(Seat& seat);
    void note_resumption(Seat& seat);
    void check_departure(const Seat& seat);
    sheaf::LogSink log_sink(const std::string& side) const;

    void step();
    Clients clients_in_world() const;
    bool is_quiet() const;
    void settle();

    Dice dice_;
    std::string trace_folder_;
    Oracle& oracle_;
    Outcome& outcome_;
    Tally& tally_;
    Mix mix_;
    Director director_;
    bool has_perfect_links_;
    int turnover_odds_;
    int cut_odds_;
    std::uint64_t first_packet_ = 1;
    bool is_playing_ = false;

    ServerProbe server_probe_;
    std::deque<Seat> seats_;
    /// Last, since its sides still report and send as they are destroyed.
    std::optional<sheaf::testing::Match> match_;
};

}  // namespace sim

#pragma once

#include "game/client_director.hpp"
#include "run/client_probe.hpp"
#include "run/play_seed.hpp"
#include "run/weather.hpp"

#include <sheaf/testing/match.hpp>

#include <optional>
#include <string>

namespace sim {

inline constexpr double ticks_per_second = 30;
/// Time-outs have tests of their own. Here a client must outlast any weather, so that losing one is a finding.
inline constexpr sheaf::Seconds endless{3600};

/// What a match's sides have in common.
struct Setting {
    Oracle& oracle;
    Outcome& outcome;
    /// Empty if there are to be no traces and logs.
    std::string trace_folder;
    Mix mix;
    bool has_perfect_links = false;
    std::uint64_t first_packet = 1;

    sheaf::LogSink log_sink(const std::string& side) const;
    std::string trace_file(const std::string& side) const;
};

/// One client of a match, with its link and its player.
class Seat {
public:
    /// Begins to join.
    Seat(sheaf::testing::Match& match, const Setting& setting, std::size_t index, std::uint64_t seed);
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;
    ~Seat() = default;

    /// Before the server's tick.
    void begin_tick();
    /// After it.
    void tick(bool is_playing);

    void welcome(sheaf::Connection& player);
    void cut();
    void leave();
    void kick(sheaf::Connection& player);
    /// The server is about to finish or stop.
    void expect_end();
    /// Any sky but the one that was drawn comes with a wide link and an ample budget.
    void set_sky(Sky sky);
    void set_paused(bool is_paused) { client_.client().set_paused(is_paused); }
    void settled();
    /// Its game must not act while the match is destroyed.
    void stop_playing() { director_.reset(); }

    bool is_gone() const { return client_.client().state() == sheaf::ClientState::disconnected; }
    bool is_quiet() const;
    /// It is gone, or cannot hear the goodbye of a server that has stopped.
    bool is_over() const { return is_gone() || may_miss_calls_; }

private:
    sheaf::testing::MatchClient& begin_join(sheaf::testing::Match& match);
    void note_packet(std::span<const std::uint8_t> bytes, bool is_down, bool arrives);
    void set_budget(std::size_t bytes_per_second);
    void widen_link();
    void prepare_goodbye();
    void note_resumption();
    void check_departure();

    const Setting& setting_;
    Oracle& oracle_;
    Tally& tally_;
    std::size_t index_;
    Dice dice_;
    sheaf::LinkSpec link_;
    ClientProbe probe_;
    sheaf::testing::MatchClient& client_;
    sheaf::ScopedSubscription game_started_;
    std::optional<ClientDirector> director_;
    std::optional<StormyLane> down_;
    std::optional<StormyLane> up_;
    std::size_t bytes_per_second_ = 0;
    Pace pace_;
    std::uint64_t packets_down_ = 0;
    Tick restore_at_ = 0;
    /// From a cut until the client has a new link.
    bool has_dead_link_ = false;
    bool is_reconnecting_ = false;
    /// The cause with which it is to be disconnected, once one side has begun to say goodbye.
    std::optional<sheaf::DisconnectCause> goodbye_;
    bool may_miss_calls_ = false;
    bool has_logged_in_ = false;
};

}  // namespace sim

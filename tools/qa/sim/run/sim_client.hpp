#pragma once

#include "game/client_director.hpp"
#include "run/client_probe.hpp"
#include "run/impaired_lane.hpp"
#include "run/play_seed.hpp"

#include <sheaf/testing/match.hpp>

#include <optional>
#include <string>

namespace sim {

inline constexpr double ticks_per_second = 30;
/// Time-outs have their own tests. Here a client must survive any network conditions, so any disconnection is a fault.
inline constexpr sheaf::Seconds endless{3600};

/// What a match's sides have in common.
struct MatchContext {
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
class SimClient {
public:
    /// Starts joining the match.
    SimClient(sheaf::testing::Match& match, const MatchContext& context, std::size_t index, std::uint64_t seed);
    SimClient(const SimClient&) = delete;
    SimClient& operator=(const SimClient&) = delete;
    ~SimClient() = default;

    /// Call it before the server's tick.
    void begin_tick();
    /// Call it after the server's tick.
    void tick(bool is_playing);

    void welcome(sheaf::Connection& player);
    void cut();
    void leave();
    void kick(sheaf::Connection& player);
    /// The server is about to finish or stop.
    void expect_end();
    /// Any severity but `as_drawn` also widens the link and raises the bandwidth budget.
    void set_severity(Severity severity);
    void set_paused(bool is_paused) { client_.client().set_paused(is_paused); }
    void settled();
    /// Keeps the client's game from acting while the match is destroyed.
    void stop_playing() { director_.reset(); }

    /// The most ticks that its link delays a packet.
    unsigned lag() const { return pace_.lag; }
    bool is_gone() const { return client_.client().state() == sheaf::ClientState::disconnected; }
    bool is_quiet() const;
    /// Whether the client is disconnected, or cannot receive the goodbye of a server that has stopped.
    bool is_over() const { return is_gone() || may_miss_calls_; }

private:
    sheaf::testing::MatchClient& begin_join(sheaf::testing::Match& match);
    void note_packet(std::span<const std::uint8_t> bytes, bool is_down, bool arrives);
    void set_budget(std::size_t bytes_per_second);
    void widen_link();
    void prepare_goodbye();
    void note_resumption();
    void check_departure();

    const MatchContext& context_;
    Oracle& oracle_;
    Tally& tally_;
    std::size_t index_;
    Dice dice_;
    sheaf::LinkSpec link_;
    ClientProbe probe_;
    sheaf::testing::MatchClient& client_;
    sheaf::ScopedSubscription game_started_;
    std::optional<ClientDirector> director_;
    std::optional<ImpairedLane> down_;
    std::optional<ImpairedLane> up_;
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

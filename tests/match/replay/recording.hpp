#pragma once

#include "catch.hpp"
#include "temp_folder.hpp"

#include <sheaf/client/replay_player.hpp>
#include <sheaf/observers/state_dump.hpp>
#include <sheaf/readers/dump_reader.hpp>
#include <sheaf/testing.hpp>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace replay_tests {

using Lines = std::vector<std::string>;

/// A match that is being saved, with a checkpoint every ten ticks at most, and the server's dumps along the way.
struct Recording {
    explicit Recording(sheaf::testing::MatchOptions game) : options(std::move(game)) {
        options.trace = false;
        options.configure_server = [this](sheaf::ServerOptions& server) {
            server.record_file = file();
            server.checkpoint_interval = sheaf::Seconds(1.0 / 3);
        };
        match = std::make_unique<sheaf::testing::Match>(options);
    }

    std::string file() const { return folder.path("match.replay"); }
    void keep_dump() { dumps[match->server().tick_number()] = match->server().dump_state(); }
    void finish() {
        keep_dump();
        match.reset();
    }
    sheaf::ReplayOptions replay() const {
        return {.file = file(), .modules = options.modules, .levels = options.levels};
    }

    support::TempFolder folder;
    sheaf::testing::MatchOptions options;
    std::unique_ptr<sheaf::testing::Match> match;
    std::map<std::uint64_t, std::string> dumps;
};

/// A player that keeps its warnings and errors.
struct Viewing {
    explicit Viewing(sheaf::ReplayOptions options) : player(with_log(std::move(options), warnings)) {}

    static sheaf::ReplayOptions with_log(sheaf::ReplayOptions options, Lines& lines) {
        options.log_sink = [&lines](sheaf::LogLevel level, std::string_view text) {
            if (level >= sheaf::LogLevel::warning) lines.emplace_back(text);
        };
        return options;
    }

    void play_to(std::uint64_t tick = ~std::uint64_t{0}) {
        while (player.current_tick() < tick && player.step()) {
        }
    }
    /// From the server's dump at the tick that the player is at.
    Lines differences(const Recording& recording) const {
        if (const auto& failure = player.failure()) return {*failure};
        return sheaf::detail::compare_dumps(recording.dumps.at(player.current_tick()), player.dump_state());
    }

    Lines warnings;
    sheaf::ReplayPlayer player;
};

/// Plays through, then seeks to and fro. At each tick with a dump, it must hold what the server did.
inline void check_playing_and_seeking(const Recording& recording, Viewing& viewing) {
    std::vector<std::pair<std::uint64_t, std::string>> played;
    for (const auto& [tick, dump] : recording.dumps) {
        CAPTURE(tick);
        viewing.play_to(tick);
        REQUIRE(viewing.player.current_tick() == tick);
        REQUIRE(viewing.differences(recording) == Lines{});
        played.emplace_back(tick, viewing.player.dump_state());
    }
    CHECK(viewing.player.is_at_end());
    for (std::size_t i = 0; i < played.size(); ++i) {
        const auto& [tick, dump] = played[i * 11 % played.size()];
        CAPTURE(viewing.player.current_tick(), tick);
        viewing.player.seek(tick);
        REQUIRE(viewing.differences(recording) == Lines{});
        REQUIRE(viewing.player.dump_state() == dump);
    }
    CHECK(viewing.warnings == Lines{});
}

}  // namespace replay_tests

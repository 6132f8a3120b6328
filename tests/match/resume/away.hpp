#pragma once

#include "duel_match.hpp"

namespace duel {

/// Cuts the link, and steps until both sides have noticed.
inline void send_away(Match& match, MatchClient& player) {
    player.cut();
    REQUIRE(match.step_until([&] { return player.connection().is_away() && player.game().is_reconnecting(); }));
}

inline void bring_back(Match& match, MatchClient& player) {
    player.restore();
    REQUIRE(match.step_until([&] { return !player.game().is_reconnecting(); }));
    REQUIRE(!player.connection().is_away());
}

inline void run_until_disconnected(Match& match, const MatchClient& player) {
    REQUIRE(match.step_until([&] { return !player.is_connected(); }));
}

inline std::size_t steps_in(sheaf::Seconds time) {
    return static_cast<std::size_t>(time.count() * MatchOptions().tick_rate);
}

}  // namespace duel

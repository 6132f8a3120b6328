#pragma once

#include "catch.hpp"
#include "duel.hpp"

#include <sheaf/testing.hpp>

#include <string>
#include <vector>

namespace duel {

using sheaf::DisconnectCause;
using sheaf::ServerOptions;
using sheaf::ServerState;
using sheaf::testing::Match;
using sheaf::testing::MatchClient;
using sheaf::testing::MatchOptions;
using Lines = std::vector<std::string>;

inline constexpr sheaf::LinkSpec bad_link{.loss = 0.2, .duplicate = 0.05, .delay = 50ms, .jitter = 80ms};

inline MatchOptions in_level(const std::string& level, std::function<void(ServerOptions&)> configure = {}) {
    return {.modules = {duel_module()}, .level = level, .configure_server = std::move(configure)};
}

inline Crate& crate_of(const Match& match) {
    return *match.world().find_actor<Crate>();
}

/// Throws if it is still connected.
inline DisconnectCause cause_of(const MatchClient& player) {
    return player.client().disconnection().value().cause;
}

inline void run_to_the_end(Match& match) {
    REQUIRE(match.step_until([&] { return match.server().state() == ServerState::stopped; }));
}

}  // namespace duel

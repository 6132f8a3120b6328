#pragma once

#include "game/match_session.hpp"
#include "module.hpp"
#include "player/arena_controller.hpp"

#include <catch.hpp>
#include <sheaf/testing.hpp>

#include <algorithm>
#include <functional>

namespace play_tests {

using namespace arena;
using namespace arena::play;

inline constexpr sheaf::Seconds frame_time{1.0 / 30};

/// A person plays red, against bob, who stands still.
struct Seat {
    explicit Seat(const std::string& record_file = "")
        : match({.modules = {arena_module()},
                 .link = {.delay = 75ms},
                 .trace = false,
                 .configure_server = [&](sheaf::ServerOptions& server) { server.record_file = record_file; }}) {
        match.step(30);
    }

    void step_others() {
        match.step_server();
        bob.client().tick();
    }
    const Picture& frame(const Controls& controls = {}) {
        step_others();
        return picture = session.frame(controls, frame_time);
    }
    bool play_until(const Controls& controls, const std::function<bool()>& condition) {
        for (int left = 150; left > 0 && !condition(); --left) frame(controls);
        return condition();
    }

    ArenaPawn& own_pawn() const { return *you.world().find_actor<ArenaController>()->pawn<ArenaPawn>(); }
    ArenaPawn& server_pawn() const { return *match.world().find_actor<ArenaPawn>(); }

    sheaf::testing::Match match;
    sheaf::testing::MatchClient& you = match.join("you");
    sheaf::testing::MatchClient& bob = match.join("bob");
    MatchSession session{you.client()};
    Picture picture;
};

/// The texts of a picture, each followed by a bar.
inline std::string words_in(const Picture& picture) {
    std::string words;
    for (const auto& shape : picture) {
        if (const auto* text = std::get_if<Text>(&shape)) words += text->words + "|";
    }
    return words;
}

}  // namespace play_tests

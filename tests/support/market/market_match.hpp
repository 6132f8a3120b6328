#pragma once

#include "catch.hpp"
#include "market.hpp"

#include <sheaf/testing.hpp>

#include <string>
#include <vector>

namespace market {

using sheaf::DisconnectCause;
using sheaf::ServerState;
using sheaf::testing::Match;
using sheaf::testing::MatchClient;
using sheaf::testing::MatchOptions;
using Lines = std::vector<std::string>;

inline MatchOptions market_in(const std::string& level) {
    return {.modules = {market_module()}, .level = level, .strict = true};
}

inline Stall& stall_of(const auto& side) {
    return *side.world().template find_actor<Stall>();
}

inline sheaf::Row<Item> row_of(const auto& side, std::string_view table, std::string_view name) {
    return side.engine().template table<Item>(table).find(name);
}

inline std::string answer(const Match& match, std::string_view command) {
    const sheaf::CommandAnswer result = match.server().execute(command);
    CHECK(result.ok == !result.text.starts_with("error: "));
    return result.text;
}

}  // namespace market

#pragma once

#include "sample_game.hpp"
#include "scratch.hpp"

#include <sheaf/observers/json.hpp>
#include <sheaf/readers/json_reader.hpp>

#include <string>
#include <vector>

namespace trace_tests {

inline std::string as_file(const std::vector<std::string>& lines) {
    std::string text;
    for (const std::string& line : lines) text += line + "\n";
    return text;
}

/// Writes the files `server`, and one named for each client.
inline void save_traces(const Scratch& scratch, const sample::Match& match) {
    scratch.write("server", as_file(match.trace()));
    for (const sample::MatchClient* client : match.clients()) scratch.write(client->name(), as_file(client->trace()));
}

inline sheaf::Value json_of(std::string_view text) {
    std::string error;
    const std::optional<sheaf::Value> value = sheaf::detail::parse_json(text, error);
    INFO(error);
    REQUIRE(value.has_value());
    return *value;
}

inline std::uint64_t number_in(const sheaf::Value& record, std::string_view name) {
    const sheaf::Value* member = record.find(name);
    REQUIRE(member != nullptr);
    return std::get<std::uint64_t>(member->data);
}

inline sheaf::LinkSpec stormy_link() {
    using std::chrono::milliseconds;
    return {.loss = 0.3, .duplicate = 0.1, .delay = milliseconds(30), .jitter = milliseconds(80)};
}

/// Things that come, change and go over a bad link, with values and calls too large for one packet.
inline void play_large_things(const Scratch& scratch, std::uint64_t seed) {
    sheaf::testing::MatchOptions options = sample::options();
    options.levels = {sample::yard()};
    options.seed = seed;
    options.link = stormy_link();
    sample::Match match(options);
    const sample::MatchClient& ada = match.join("ada");
    for (int round = 0; round < 4; ++round) {
        auto& thing = match.world().spawn<sample::Thing>();
        thing.label = std::string(4000, 'a');
        for (int i = 0; i < 8; ++i) {
            thing.x = i % 3;
            thing.call<&sample::Thing::ping>(i);
            thing.call<&sample::Thing::hint>(i);
            match.step();
        }
        REQUIRE(match.step_until([&] { return ada.find(thing) != nullptr; }));
        ada.find(thing)->call<&sample::Thing::knock>(sheaf::Ref<sheaf::Object>(), std::string(2000, 'k'));
        thing.label = std::string(3000, 'b');
        match.step(3);
        if (round % 2 == 0) thing.destroy();
    }
    sample::converge(match);
    save_traces(scratch, match);
}

}  // namespace trace_tests

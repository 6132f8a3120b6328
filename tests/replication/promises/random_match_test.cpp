#include "promises/random_game.hpp"

#include <catch.hpp>

#include <algorithm>
#include <cstdlib>

namespace promises {
namespace {

using sheaf::testing::Match;
using sheaf::testing::MatchClient;
using Lines = std::vector<std::string>;

/// What each client may have been shown of each spawned actor, tick by tick.
class History {
public:
    void record(const Match& match) {
        for (const sheaf::Connection* connection : match.game().connections()) {
            for (const Rover* rover : match.world().actors<Rover>()) {
                const Viewer viewer{rover->owning_connection() == connection, connection->is_in_group(rover->group())};
                Lines& states = timelines_[{connection->player_name(), rover->net_guid()}].states;
                if (std::string state = rover->state(viewer); states.empty() || states.back() != state)
                    states.push_back(state);
            }
        }
    }

    /// Each actor must be in a state that the server held for this client, and no earlier one than it was last in.
    void check(const MatchClient& client) {
        if (!client.is_connected()) return;
        for (const Rover* rover : client.world().actors<Rover>()) {
            if (rover->is_placed()) continue;
            auto& [states, reached] = timelines_[{client.name(), rover->net_guid()}];
            const std::string state = rover->state({.holds_all = true});
            const auto found = std::find(states.begin() + reached, states.end(), state);
            if (found == states.end()) {
                std::string held;
                std::for_each(states.begin() + reached, states.end(),
                              [&](const std::string& each) { held += each + "\n"; });
                FAIL(client.name() << " holds a torn or older " << rover->name() << ":\n"
                                   << state << "\nThe server held:\n"
                                   << held);
            }
            reached = found - states.begin();
        }
    }

private:
    struct Timeline {
        Lines states;
        std::ptrdiff_t reached = 0;
    };
    std::map<std::pair<std::string, sheaf::NetGuid>, Timeline> timelines_;
};

sheaf::LinkSpec any_link(RandomGame& game) {
    return {.loss = game.below(6) * 0.1,
            .duplicate = game.below(3) * 0.1,
            .delay = game.below(100) * 1ms,
            .jitter = game.below(200) * 1ms};
}

Lines placed_names(const sheaf::World& world) {
    Lines names;
    for (const sheaf::Actor* actor : world.actors()) {
        if (actor->is_placed()) names.push_back(actor->name());
    }
    return names;
}

void check_settled(const Match& match, const MatchClient& client, int posted) {
    CHECK(placed_names(client.world()) == placed_names(match.world()));
    CHECK(match.game().subsystem<Postbox>()->received[client.name()] == posted);
    for (Rover* rover : client.world().actors<Rover>()) rover->check_calls_arrived();
    // The dumps show that each client holds its view. This shows that the view is right where the rule is plain.
    for (const Rover* rover : match.world().actors<Rover>()) {
        if (rover->is_placed()) continue;
        const bool is_owner = rover->owning_connection() == &client.connection();
        const sheaf::Relevance::Rule rule = rover->relevance().rule;
        const bool is_seen = client.find(*rover) != nullptr;
        if (is_owner || rule == sheaf::Relevance::Rule::always)
            CHECK(is_seen);
        else if (rule == sheaf::Relevance::Rule::owner_only)
            CHECK_FALSE(is_seen);
        else if (rule == sheaf::Relevance::Rule::group)
            CHECK(is_seen == client.connection().is_in_group(rover->group()));
    }
}

/// Gives the number of calls that ran on clients.
std::size_t play_match(std::uint64_t seed) {
    RandomGame game(seed);
    Match match({.modules = {promises_module()},
                 .levels = {RandomGame::level()},
                 .bytes_per_second = game.one_in(3) ? 6000U : 500'000U,
                 .seed = seed,
                 .first_packet = game.one_in(2) ? 1U : 65'400U,
                 .trace = game.one_in(8)});
    History history;
    std::map<std::string, int> posted;
    const auto step = [&] {
        match.step();
        history.record(match);
        for (const MatchClient* client : match.clients()) history.check(*client);
    };

    for (int tick = 0; tick < 200; ++tick) {
        if (tick < 2 || game.one_in(80)) match.begin_join("client" + std::to_string(tick), {.link = any_link(game)});
        for (MatchClient* client : match.clients()) {
            if (!client->is_connected()) continue;
            if (game.one_in(60)) client->to_client().drop_next(static_cast<std::size_t>(game.below(12)));
            if (game.one_in(500)) client->leave();
            auto* postbox = client->game().subsystem<Postbox>();
            if (postbox == nullptr || !game.one_in(4)) continue;
            const std::string padding(game.one_in(10) ? 3000 : 0, 'p');
            postbox->call<&Postbox::post>(++posted[client->name()], padding);
        }
        game.play(match.game());
        step();
    }
    for (int tick = 0; tick < 30; ++tick) step();
    for (MatchClient* client : match.clients()) client->set_link({.loss = 0.1, .jitter = 50ms});
    match.settle();

    CHECK(match.differences() == Lines{});
    CHECK(match.engine().subsystem<Witness>()->violations == Lines{});
    std::size_t calls_run = 0;
    for (const MatchClient* client : match.clients()) {
        if (client->is_connected()) check_settled(match, *client, posted[client->name()]);
        CHECK(client->engine().subsystem<Witness>()->violations == Lines{});
        calls_run += client->engine().subsystem<Witness>()->calls_run;
    }
    return calls_run;
}

std::uint64_t setting(const char* variable, std::uint64_t otherwise) {
    const char* text = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): there is one thread
    return text != nullptr ? std::stoull(text) : otherwise;
}

}  // namespace

TEST_CASE("The promises hold in random games over random links") {
    const std::uint64_t first = setting("SHEAF_FIRST_SEED", 1);
    std::size_t calls_run = 0;
    for (std::uint64_t seed = first; seed < first + setting("SHEAF_SEED_COUNT", 20); ++seed) {
        INFO("SHEAF_FIRST_SEED=" << seed);
        calls_run += play_match(seed);
    }
    CHECK(calls_run > 0);
}

}  // namespace promises

#include "catch.hpp"

#include <sheaf/readers/dump_reader.hpp>
#include <sheaf/testing.hpp>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

// Whole matches that have more to say than their link carries. tests/net tries the controller alone, on more links.
namespace slow_link_test {

using namespace sheaf;
using testing::Match;
using testing::MatchClient;

class Extra : public Actor {
    SHEAF_CLASS(Extra, Actor);

public:
    Replicated<std::string> script;
    std::size_t heard_bytes = 0;

    void hear(const std::string& speech) { heard_bytes += speech.size(); }

private:
    static void describe(ClassBuilder<Self>& type) {
        type.replicated().property<&Self::script>("script");
        type.server_rpc<&Self::hear>("hear").reliable().open_to_all();
    }
};

class Star : public Actor {
    SHEAF_CLASS(Star, Actor);
    static void describe(ClassBuilder<Self>& type) { type.replicated().priority(100).property<&Self::tick>("tick"); }

public:
    Replicated<int> tick = 0;
};

}  // namespace slow_link_test

SHEAF_MODULE(film_set, module) {
    module.add<slow_link_test::Extra, slow_link_test::Star>();
}

namespace slow_link_test {

constexpr int ticks_per_second = 30;

struct FilmSet {
    explicit FilmSet(const LinkSpec& link, int extras)
        : match({.modules = {film_set_module()}, .link = link, .trace = false}) {
        for (int count = 0; count < extras; ++count) crowd.push_back(&match.world().spawn<Extra>());
    }

    /// Moves everybody on each tick, and gives the age in ticks of the client's star that 95% of the ticks are within.
    int play(int seconds) {
        std::vector<int> ages;
        for (int step = 0; step < seconds * ticks_per_second; ++step) {
            star.tick += 1;
            for (Extra* extra : crowd) extra->location.edit() += Vec3(stride(), stride(), 0);
            match.step();
            const Star* seen = ada.find(star);
            ages.push_back(star.tick.get() - (seen != nullptr ? seen->tick.get() : 0));
        }
        std::ranges::sort(ages);
        return ages[ages.size() * 95 / 100];
    }
    float stride() { return static_cast<float>(random() % 41) * 0.01F - 0.2F; }

    Match match;
    MatchClient& ada = match.join("ada");
    Star& star = match.world().spawn<Star>();
    std::vector<Extra*> crowd;
    std::minstd_rand random;
};

void check_well_used(const ConnectionStats& before, const ConnectionStats& after, double link_bytes) {
    const auto sent = static_cast<double>(after.sent_packets - before.sent_packets);
    CHECK(static_cast<double>(after.lost_packets - before.lost_packets) < 0.05 * sent);
    CHECK(static_cast<double>(after.sent_bytes - before.sent_bytes) > 0.7 * link_bytes);
    CHECK(static_cast<double>(after.sent_bytes - before.sent_bytes) < 1.05 * link_bytes);
}

TEST_CASE("a crowd behind a slow link loses little, and the urgent actor stays fresh") {
    FilmSet set({.rate = 30e3}, 600);
    if (GENERATE(false, true)) set.crowd.front()->script = std::string(200'000, 'x');
    set.play(3);
    const ConnectionStats before = set.ada.connection().stats();
    CHECK(set.play(8) <= 6);
    check_well_used(before, set.ada.connection().stats(), 8 * 30e3);
    set.match.settle();
    CHECK(set.match.differences().empty());
}

TEST_CASE("a link that narrows in the middle of a match is followed") {
    FilmSet set({}, 600);
    CHECK(set.play(1) == 0);
    set.ada.set_link({.rate = 20e3, .queue = 1s});
    set.play(4);
    const ConnectionStats before = set.ada.connection().stats();
    CHECK(set.play(6) <= 6);
    check_well_used(before, set.ada.connection().stats(), 6 * 20e3);
}

TEST_CASE("large calls behind a slow uplink lose little, and all arrive") {
    FilmSet set({.rate = 30e3}, 1);
    set.match.settle();
    Extra& listener = *set.ada.find(*set.crowd.front());
    for (int count = 0; count < 2; ++count) {
        REQUIRE(listener.call<&Extra::hear>(std::string(200'000, 'x')) == CallResult::queued);
    }
    set.play(3);
    const ConnectionStats before = set.ada.client().stats();
    set.play(8);
    check_well_used(before, set.ada.client().stats(), 8 * 30e3);
    set.match.settle();
    CHECK(set.crowd.front()->heard_bytes == 400'000);
}

TEST_CASE("a real match over UDP ends with equal dumps behind a slow link", "[udp]") {
    const LogSink quiet = [](LogLevel, std::string_view) {};
    const LinkSpec link{.rate = 30e3};
    Server server(
        {.modules = {film_set_module()}, .port = 0, .link = link, .wait_clients = 1, .ticks = 30, .log_sink = quiet});
    Client client({.modules = {film_set_module()}, .port = server.port(), .link = link, .log_sink = quiet});
    for (int count = 0; count < 600; ++count) server.world().spawn<Extra>();
    std::minstd_rand random;
    while (client.state() != ClientState::disconnected) {
        if (server.state() == ServerState::running) {
            for (Actor* actor : server.world().actors()) actor->location.edit().x += static_cast<float>(random() % 9);
        }
        server.tick();
        client.tick();
        server.wait_for_tick();
    }
    CHECK(client.disconnection().value().cause == DisconnectCause::match_ended);
    CHECK(!server.failure());
    CHECK(detail::compare_dumps(server.dump_state(), client.dump_state()).empty());
}

}  // namespace slow_link_test

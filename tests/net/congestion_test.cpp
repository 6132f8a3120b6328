#include "path_model.hpp"

#include <catch.hpp>

#include <cmath>
#include <cstdio>

namespace congestion_test {

using namespace path_model;
using namespace std::chrono_literals;

void check_well_used(const Figures& figures) {
    CHECK(figures.overflow < 0.05);
    CHECK(figures.median_queue < 0.08);
    CHECK(figures.use > 0.7);
}

TEST_CASE("a slow link is used well, with a short queue and hardly any loss") {
    const double rate = GENERATE(10e3, 30e3, 100e3, 500e3);
    Path path({.delay = 10ms, .rate = rate}, GENERATE(1U, 2U, 3U, 4U));
    SECTION("as it is") {}
    SECTION("with a queue of five seconds") {
        path.server.link.queue = 5s;
    }
    SECTION("with a round trip of 600 ms") {
        path.server.link.delay = path.client.link.delay = 300ms;
    }
    SECTION("with jitter") {
        path.server.link.jitter = path.client.link.jitter = 30ms;
    }
    SECTION("with 20% of random loss") {
        path.server.link.loss = path.client.link.loss = 0.2;
    }
    SECTION("with a fast server") {
        path.server.tick_rate = 120;
    }
    CAPTURE(rate);
    path.run(10);
    check_well_used(path.run(15));
}

TEST_CASE("a client that acks at 10 Hz, or whose clock drifts, does not mislead its server") {
    Path path({.delay = 10ms, .rate = 30e3}, GENERATE(1U, 2U, 3U, 4U));
    SECTION("slow") {
        path.client.tick_rate = 10;
    }
    SECTION("drifting") {
        path.client.clock_speed = GENERATE(0.9995, 1.0005);
    }
    path.run(60);  // Arrival stamps wrap after 65 s.
    check_well_used(path.run(30));
}

TEST_CASE("a queue too shallow to cause delay is found by where its losses fall") {
    Path path({.delay = 10ms, .rate = 100e3, .queue = 20ms}, GENERATE(1U, 2U, 3U, 4U));
    path.run(5);
    check_well_used(path.run(15));
}

TEST_CASE("each direction finds its own rate") {
    Path path({.delay = 10ms, .rate = 100e3}, GENERATE(1U, 2U, 3U, 4U));
    path.run(3);
    path.client.link.rate = 30e3;
    path.client.demand = full_budget;
    path.client.fills_packets = true;
    path.run(3);
    check_well_used(path.run(15));
    check_well_used(path.uplink);
}

TEST_CASE("a queue in the direction of the acks does not slow a sender") {
    Path path({.delay = 10ms}, GENERATE(1U, 2U, 3U, 4U));
    path.client.link.rate = 10e3;
    path.client.demand = full_budget;
    path.client.fills_packets = true;
    path.run(3);
    CHECK(path.run(10).sent > 0.99 * full_budget);
}

TEST_CASE("the rate follows a link that changes") {
    Path path({.delay = 60ms, .rate = 100e3}, GENERATE(1U, 2U, 3U, 4U));
    path.run(10);
    double time_to_follow = 2;
    SECTION("it narrows") {
        path.server.link.rate = 20e3;
    }
    SECTION("it widens") {
        path.server.link.rate = 800e3;
        time_to_follow = 12;
    }
    SECTION("it grows longer") {
        path.server.link.delay = 250ms;
    }
    SECTION("it grows shorter") {
        path.server.link.delay = 5ms;
    }
    path.run(time_to_follow);
    check_well_used(path.run(8));
}

TEST_CASE("a sender that has had little to say is caught when it bursts, and then remembers the limit") {
    Path path({.delay = 10ms, .rate = 100e3}, GENERATE(1U, 2U, 3U, 4U));
    path.server.demand = 2000;
    path.run(10);
    CHECK(std::isinf(path.server.limit()));
    path.server.demand = full_budget;
    path.run(1);
    check_well_used(path.run(8));

    path.server.demand = 2000;
    path.run(10);
    CHECK(path.server.limit() < 150e3);
    path.run(25);
    CHECK(std::isinf(path.server.limit()));
}

TEST_CASE("random loss and jitter do not slow a wide link, from the first tick on") {
    const LinkSpec link = GENERATE(LinkSpec{}, LinkSpec{.delay = 300ms}, LinkSpec{.loss = 0.2, .delay = 30ms},
                                   LinkSpec{.loss = 0.2, .delay = 50ms, .jitter = 80ms});
    Path path(link, GENERATE(1U, 2U, 3U, 4U));
    path.server.demand = GENERATE(6e3, 60e3, full_budget);
    CHECK(path.run(1).sent > 0.95 * path.server.demand);
    CHECK(path.run(15).sent > 0.99 * path.server.demand);
}

TEST_CASE("a wide link has its full rate again soon after a longer path or an outage") {
    Path path({.delay = 10ms}, GENERATE(1U, 2U, 3U, 4U));
    path.run(3);
    SECTION("a longer path") {
        path.server.link.delay = 200ms;
        path.run(1.5);
    }
    SECTION("an outage, in which the sender holds back") {
        path.server.link.loss = 1;
        path.run(1.5);
        CHECK(path.run(1).sent < full_budget / 4);
        path.server.link.loss = 0;
        path.run(0.2);
    }
    CHECK(path.run(2).sent > 0.99 * full_budget);
}

// Prints the table in docs/congestion.md.
TEST_CASE("congestion figures", "[.]") {
    const auto print = [](const char* name, LinkSpec link) {
        std::printf("| %s |", name);
        for (const double rate : {10e3, 30e3, 100e3, 500e3}) {
            constexpr int seeds = 12;
            link.rate = rate;
            Figures sum;
            for (int seed = 1; seed <= seeds; ++seed) {
                Path path(link, seed);
                path.run(10);
                const Figures figures = path.run(20);
                sum.use += figures.use;
                sum.overflow += figures.overflow;
                sum.median_queue += figures.median_queue;
            }
            std::printf(" %.0f%%, %.1f%%, %.0f ms |", 100 * sum.use / seeds, 100 * sum.overflow / seeds,
                        1000 * sum.median_queue / seeds);
        }
        std::printf("\n");
    };
    print("A queue of 200 ms", {.delay = 10ms});
    print("A queue of 5 s", {.delay = 10ms, .queue = 5s});
    print("A queue of 20 ms", {.delay = 10ms, .queue = 20ms});
    print("A round trip of 600 ms", {.delay = 300ms});
    print("20% random loss, 80 ms of jitter", {.loss = 0.2, .delay = 50ms, .jitter = 80ms});
}

}  // namespace congestion_test

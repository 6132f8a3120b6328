#pragma once

#include "oracle/markers.hpp"
#include "oracle/oracle.hpp"

#include <cstdint>
#include <vector>

namespace sim_tests {

using namespace sim;
using Promises = std::vector<int>;

/// A made-up match for the oracle: one actor with two subobjects, which client 0 holds and client 1 owns.
struct Story {
    static constexpr Id actor = 2;
    static constexpr Id box = 4;
    static constexpr Id gear = 6;

    Story() {
        server = {.objects = {{.id = actor}, {.id = box, .outer = actor}, {.id = gear, .outer = box}},
                  .audience = {.owner = only(1)}};
        for (ObjectFacts& object : server.objects) object.fields[field::serial] = object.id;
        server_tick();
        client.objects = server.objects;
        for (const Id object : {actor, box, gear}) oracle.lived(0, LifeStep::began, object, client);
        client_tick();
    }

    /// Ends the tick on the server, and begins the next.
    void server_tick() {
        std::vector<ActorFacts> world = others;
        world.push_back(server);
        oracle.end_server_tick(world, {.logged_in = only(0) | only(1), .in_world = only(0) | only(1)});
        oracle.begin_tick();
    }
    void client_tick() { oracle.end_client_tick(0, {&client, 1}); }
    void settle() { oracle.settled(0, {&client, 1}); }

    /// Gives the actor and its box the same `open`.
    static void write(ActorFacts& side, std::uint64_t value) {
        side.objects[0].fields[field::open] = side.objects[1].fields[field::open] = value;
    }
    std::uint32_t call(Clients to = all_clients) {
        oracle.server_called({.actor = actor, .object = actor, .is_reliable = true, .clients = to});
        return oracle.next_call() - 1;
    }
    void run(std::uint32_t number) { oracle.client_ran(0, number, actor, client); }

    Promises broken() const {
        Promises promises;
        for (const Violation& violation : oracle.violations()) promises.push_back(violation.promise);
        return promises;
    }

    Oracle oracle;
    ActorFacts server;
    std::vector<ActorFacts> others;
    ActorFacts client;
};

/// A packet of ones, but for `marker` from bit `offset` on.
inline std::vector<std::uint8_t> packet_with(std::uint64_t marker, std::size_t offset) {
    std::vector<std::uint8_t> bytes((offset + 64 + 7) / 8, 0xFF);
    for (std::size_t bit = 0; bit < 64; ++bit) {
        if (((marker >> bit) & 1U) == 0)
            bytes[(offset + bit) / 8] ^= static_cast<std::uint8_t>(1U << ((offset + bit) % 8));
    }
    return bytes;
}

}  // namespace sim_tests

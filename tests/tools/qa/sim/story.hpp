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
        for (const ObjectFacts& object : client.objects) hear({Hook::began, object});
        client_tick();
    }

    Scene scene() const { return {{&server, 1}, players}; }
    /// Ends the tick on the server, and begins the next.
    void server_tick() {
        oracle.end_server_tick({&server, 1}, players);
        oracle.begin_tick();
    }
    void client_tick() { oracle.end_client_tick(0, {&client, 1}); }
    void settle() { oracle.settled(0, {&client, 1}); }
    void hear(const Callback& callback) { oracle.heard(0, callback, client); }
    void notify(field::Index field, std::optional<std::uint64_t> previous = {}) {
        hear({Hook::notified, client.objects[0], field, previous});
    }

    /// Gives the actor and its box the same `open`.
    static void write(ActorFacts& side, std::uint64_t value) {
        side.objects[0].fields[field::open] = side.objects[1].fields[field::open] = value;
    }
    void show(bool is_shown) { server.rule.kind = is_shown ? Rule::Kind::always : Rule::Kind::owner; }
    /// Adds a subobject to the actor on the server.
    ObjectFacts add(Id id) {
        oracle.history().record_subobject_step(Hook::began, actor, id);
        return server.objects.emplace_back(ObjectFacts{.id = id, .outer = actor});
    }
    /// Destroys the server's newest subobject.
    ObjectFacts remove() {
        const ObjectFacts last = server.objects.back();
        server.objects.pop_back();
        oracle.history().record_subobject_step(Hook::ended, actor, last.id);
        const ActorFacts removed{.objects = {{.id = actor}, last}, .audience = server.audience};
        oracle.history().record_removal(oracle.tick(), {{&removed, 1}, players});
        return last;
    }

    std::uint32_t call(Id object = actor, Clients to = all_clients, Id about = 0) {
        return oracle.calls_to_clients().calling({actor, object, true, to, about}, scene());
    }
    void run(std::uint32_t number) { run(number, client.objects[0]); }
    void run(std::uint32_t number, const ObjectFacts& object) {
        hear({.hook = Hook::ran, .object = object, .call = number});
    }

    Promises broken() const {
        Promises promises;
        for (const Violation& violation : oracle.violations()) promises.push_back(violation.promise);
        return promises;
    }

    Oracle oracle;
    Players players{.logged_in = only(0) | only(1)};
    ActorFacts server;
    ActorFacts client;
};

/// A packet of ones, but for `marker` from bit `offset` on.
inline std::vector<std::uint8_t> packet_with(std::uint64_t marker, std::size_t offset = 0) {
    std::vector<std::uint8_t> bytes((offset + 64 + 7) / 8, 0xFF);
    for (std::size_t bit = 0; bit < 64; ++bit) {
        if (((marker >> bit) & 1U) == 0)
            bytes[(offset + bit) / 8] ^= static_cast<std::uint8_t>(1U << ((offset + bit) % 8));
    }
    return bytes;
}

}  // namespace sim_tests

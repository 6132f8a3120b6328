#include "authority/game_events.hpp"
#include "catch.hpp"
#include "sample_game.hpp"

#include <sheaf/core/detail/world_access.hpp>

#include <deque>

namespace shared_baseline {

using namespace sample;
using namespace sheaf::detail;

/// An authority with one channel, whose open is acked. The test decides what becomes of each packet.
struct OneChannel {
    OneChannel() {
        pipeline.add_connection(player, 1200);
        pipeline.interest.enter_world(client(), pipeline.records.current_world());
        tick();
        deliver_all();
        channel = client().channels.find_open(*record_of(pebble)->actor).value();
    }

    ClientConnection& client() const { return pipeline.connections.at(player); }
    Version version() const { return record_of(pebble)->actor->version; }
    Version baseline() const { return client().baseline_of(channel); }
    bool is_shared() const { return client().baselines.is_shared(channel); }

    void tick() {
        now += NetTime(1.0 / 30);
        pipeline.commit(now);
        pipeline.send(now, [&](sheaf::Connection& /*to*/, std::span<const std::uint8_t> packet) {
            in_flight.emplace_back(packet.begin(), packet.end());
        });
    }
    void change_and_tick() {
        pebble.weight += 1;
        tick();
    }
    /// The client acks the oldest packet, and the server applies that in its next tick.
    void ack_oldest() {
        BitReader in(in_flight.front());
        peer.accept(peer.read_header(in, now).value(), true);
        in_flight.pop_front();
        BitWriter out;
        peer.begin_packet(out, now);
        out.write_bool(false);
        peer.end_packet(out.bytes().size(), false);
        pipeline.call_receiver.receive(client(), out.bytes(), now);
    }
    void deliver_all() {
        while (!in_flight.empty()) ack_oldest();
        tick();
    }

    sheaf::Engine engine{{.net_mode = sheaf::NetMode::dedicated_server, .modules = {game_module()}}};
    Pipeline pipeline{engine, {}};
    GameEvents events{pipeline};
    sheaf::GameInstance& instance = engine.start_game();
    Pebble& pebble = engine.open_level({}).spawn<Pebble>();
    sheaf::Connection& player = GameAccess::create_connection(instance, "ada", false);
    PacketStream peer;
    NetTime now{0};
    ChannelSlot channel = 0;
    std::deque<std::vector<std::uint8_t>> in_flight;
};

TEST_CASE_METHOD(OneChannel, "A channel on the shared baseline follows it, and is not touched by acks") {
    const Version opened = version();
    change_and_tick();
    const Version first = version();
    change_and_tick();
    REQUIRE(is_shared());
    CHECK(baseline() == opened);

    ack_oldest();
    tick();
    CHECK(baseline() == first);
    CHECK(client().baselines[channel].acked == opened);
}

TEST_CASE_METHOD(OneChannel, "A loss takes a channel off the shared baseline, until its resend is acked") {
    change_and_tick();
    const Version delivered = version();
    change_and_tick();
    ack_oldest();
    tick();
    in_flight.pop_front();
    for (int ticks = 0; ticks < 30 && in_flight.empty(); ++ticks) tick();

    REQUIRE(in_flight.size() == 1);
    CHECK_FALSE(is_shared());
    CHECK(baseline() == delivered);
    CHECK(client().baselines.shared() == version());

    deliver_all();
    CHECK(baseline() == version());
    CHECK(is_shared());
}

TEST_CASE_METHOD(OneChannel, "A channel stays on the shared baseline if a later update has made its loss good") {
    change_and_tick();
    change_and_tick();
    in_flight.pop_front();
    ack_oldest();
    const std::uint64_t bunches = pipeline.counters.bunches_sent;
    for (int ticks = 0; ticks < 30; ++ticks) tick();
    CHECK(client().stream.stats().packets_lost == 1);
    CHECK(pipeline.counters.bunches_sent == bunches);
    CHECK(is_shared());
    CHECK(baseline() == version());
}

TEST_CASE("Baselines are rounded down to three tiers, and one more for those that are far behind") {
    const std::vector<Version> baselines{99, 99, 98, 96, 96, 95, 91, 90, 50, 7};
    BaselineTiers tiers;
    tiers.choose(baselines, 100);
    std::vector<Version> rounded;
    for (const Version baseline : baselines) rounded.push_back(tiers.baseline(tiers.tier_for(baseline)));
    CHECK(rounded == std::vector<Version>{99, 99, 95, 95, 95, 95, 90, 90, 7, 7});
}

TEST_CASE_METHOD(OneChannel, "A change that was delayed keeps its channel off the shared baseline until it is acked") {
    change_and_tick();
    deliver_all();
    REQUIRE(is_shared());
    const Version delivered = version();

    SECTION("while the connection is paused") {
        client().schedule.set_paused(true);
        change_and_tick();
        client().schedule.set_paused(false);
    }
    SECTION("while the player is away") {
        GameAccess::set_away(instance, player, true);
        change_and_tick();
        GameAccess::set_away(instance, player, false);
    }
    SECTION("behind a reliable bunch") {
        pebble.cargo = std::string(3000, 'x');
        tick();
    }
    change_and_tick();
    change_and_tick();
    CHECK_FALSE(is_shared());
    CHECK(baseline() == delivered);

    deliver_all();
    deliver_all();
    change_and_tick();
    CHECK(is_shared());
}

}  // namespace shared_baseline

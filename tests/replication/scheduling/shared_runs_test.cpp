#include "promises/random_game.hpp"
#include "stage.hpp"

namespace shared_runs {

using namespace sample;
using sheaf::CallResult;
using sheaf::WorkCounters;

class Cell : public sheaf::Component {
    SHEAF_CLASS(Cell, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::charge>("charge");
        type.multicast_rpc<&Self::spark>("spark").reliable();
    }

public:
    void spark(int number);

    Replicated<int> charge = 0;
};

class Drone : public sheaf::Actor {
    SHEAF_CLASS(Drone, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().default_subobject<&Self::cell>("cell");
        type.property<&Self::height>("height");
        type.property<&Self::fuel>("fuel").owner_only();
        type.multicast_rpc<&Self::beep>("beep");
        type.multicast_rpc<&Self::report>("report").reliable();
        type.client_rpc<&Self::whisper>("whisper").reliable();
    }

public:
    void beep() { ++beeps; }
    void report(int number) { heard.push_back(number); }
    void whisper(int number) { heard.push_back(number); }

    Ref<Cell> cell;
    Replicated<int> height = 0;
    Replicated<int> fuel = 0;
    int beeps = 0;
    std::vector<int> heard;
};

void Cell::spark(int number) {
    sheaf::cast<Drone>(outer())->heard.push_back(number);
}

class SlowDrone : public Drone {
    SHEAF_CLASS(SlowDrone, Drone);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.max_update_rate(10); }
};

class QuickDrone : public Drone {
    SHEAF_CLASS(QuickDrone, Drone);
};

SHEAF_MODULE(drones, module) {
    module.add<Cell, Drone, SlowDrone, QuickDrone>();
}

struct Swarm {
    explicit Swarm(std::size_t drone_count = 100, std::size_t client_count = 4) {
        for (std::size_t index = 0; index < client_count; ++index)
            clients.push_back(&match.join("client" + std::to_string(index)));
        for (std::size_t index = 0; index < drone_count; ++index) drones.push_back(&match.world().spawn<Drone>());
        match.settle();
    }

    /// The work of one tick, before which `change` is made to every drone.
    WorkCounters step(const std::function<void(Drone&)>& change) {
        const WorkCounters before = match.server().counters();
        for (Drone* drone : drones) change(*drone);
        match.step();
        const WorkCounters& after = match.server().counters();
        return {.encodes = after.encodes - before.encodes,
                .channels_visited = after.channels_visited - before.channels_visited,
                .relevance_checks = after.relevance_checks - before.relevance_checks,
                .bytes_sent = after.bytes_sent - before.bytes_sent};
    }

    Match match{{.modules = {drones_module()}, .trace = false}};
    std::vector<MatchClient*> clients;
    std::vector<Drone*> drones;
};

TEST_CASE_METHOD(Swarm, "Values, subobjects and multicasts are encoded once, and each client takes them as one run") {
    std::function<void(Drone&)> change;
    SECTION("a value") {
        change = [](Drone& drone) { ++drone.height; };
    }
    SECTION("a component's") {
        change = [](Drone& drone) { ++drone.cell->charge; };
    }
    SECTION("an unreliable multicast") {
        change = [](Drone& drone) { drone.call<&Drone::beep>(); };
    }
    SECTION("a reliable multicast") {
        change = [](Drone& drone) { drone.call<&Drone::report>(1); };
    }
    SECTION("a component's multicast") {
        change = [](Drone& drone) { drone.cell->call<&Cell::spark>(1); };
    }
    drones[50]->set_owning_connection(&clients[1]->connection());
    match.settle();

    for (int tick = 0; tick < 3; ++tick) {
        const WorkCounters work = step(change);
        CHECK(work.encodes == drones.size());
        CHECK(work.channels_visited == clients.size());
        CHECK(work.relevance_checks <= drones.size());
    }
    converge(match);
    for (const MatchClient* client : clients) {
        CHECK(client->find(*drones.back())->beeps == drones.back()->beeps);
        CHECK(client->find(*drones.back())->heard == drones.back()->heard);
    }
}

TEST_CASE_METHOD(Swarm, "An owner's own value interrupts only that owner's run") {
    drones[50]->set_owning_connection(&clients[1]->connection());
    match.settle();
    const WorkCounters work = step([](Drone& drone) { drone.height = drone.fuel = 5; });
    CHECK(work.encodes == drones.size() + 1);
    CHECK(work.channels_visited == clients.size() + 2);
    CHECK(clients[1]->find(*drones[50])->fuel == 5);
    CHECK(clients[0]->find(*drones[50])->fuel == 0);
    converge(match);
}

TEST_CASE_METHOD(Swarm, "Spawned actors are encoded once, and each client takes their opens as one run") {
    drones.resize(20);
    const WorkCounters work = step([&](Drone& /*each*/) { match.world().spawn<Drone>().height = 7; });
    CHECK(work.encodes == drones.size());
    CHECK(work.channels_visited == clients.size());
    CHECK(match.differences() == Lines{});
}

TEST_CASE_METHOD(Swarm, "An open in a run has its own audience, whichever open precedes it") {
    std::vector<Drone*> spawned;
    for (std::size_t index = 0; index < 12; ++index) {
        Drone& drone = *spawned.emplace_back(&match.world().spawn<Drone>());
        drone.fuel = 9;
        if (index % 3 != 0) drone.set_owning_connection(&clients[index % 2]->connection());
    }
    match.step();
    CHECK(match.differences() == Lines{});
    for (std::size_t index = 0; index < spawned.size(); ++index)
        CHECK(clients[0]->find(*spawned[index])->is_locally_owned() == (index % 3 != 0 && index % 2 == 0));
}

TEST_CASE_METHOD(Swarm, "An open that was lost from a run is sent again") {
    clients[0]->to_client().hold();
    auto& drone = match.world().spawn<Drone>();
    match.step();
    clients[0]->to_client().drop(0);
    clients[0]->to_client().release_all();
    REQUIRE(clients[0]->find(drone) == nullptr);

    SECTION("by itself") {}
    SECTION("with the next change") {
        drone.cell->charge = 3;
        match.step();
        CHECK(match.differences() == Lines{});
    }
    SECTION("with the next multicast") {
        drone.call<&Drone::report>(4);
        match.step();
        REQUIRE(clients[0]->find(drone) != nullptr);
        CHECK(clients[0]->find(drone)->heard == std::vector{4});
    }
    converge(match);
}

TEST_CASE_METHOD(Swarm, "A client that has yet to ack a class's name gets no open from a run") {
    clients[0]->to_client().hold();
    match.world().spawn<QuickDrone>();
    for (int tick = 0; tick < 3; ++tick) match.step();
    while (!clients[0]->to_client().held().empty()) clients[0]->to_client().drop(0);
    clients[0]->to_client().release_all();

    drones.resize(10);
    step([&](Drone& /*each*/) {
        match.world().spawn<Drone>();
        match.world().spawn<QuickDrone>();
    });
    CHECK(clients[0]->world().actors<QuickDrone>().size() >= 10);
    converge(match);
}

TEST_CASE("A client that is far behind is not sent an actor's open again because another may lack it") {
    Swarm swarm(1, 0);
    swarm.match.join("further", {.link = sheaf::LinkSpec{.delay = 1800ms}});
    const MatchClient& far = swarm.match.join("far", {.link = sheaf::LinkSpec{.delay = 600ms}});
    const auto play = [&](int ticks) {
        for (; ticks > 0; --ticks) swarm.step([](Drone& drone) { ++drone.height; });
    };
    play(600);
    auto& drone = swarm.match.world().spawn<Drone>();
    drone.height = 1;
    play(60);

    // An open would set every property, and so undo this.
    far.find(drone)->height = 5;
    ++drone.cell->charge;
    play(25);
    CHECK(far.find(drone)->cell->charge == 1);
    CHECK(far.find(drone)->height == 5);
}

TEST_CASE_METHOD(Swarm, "A close that follows another takes three bits") {
    const WorkCounters work = step([](Drone& drone) { drone.destroy(); });
    constexpr std::size_t header_bytes = 16;
    CHECK(work.bytes_sent <= clients.size() * (header_bytes + drones.size() * 3 / 8));
    CHECK(match.differences() == Lines{});
}

TEST_CASE_METHOD(Swarm, "Scattered updates are grouped by shape, so that most are repeats") {
    // Each client owns every fourth drone, whose fuel breaks its runs.
    for (std::size_t index = 0; index < drones.size(); ++index)
        drones[index]->set_owning_connection(&clients[index % clients.size()]->connection());
    match.settle();
    const auto bytes_if = [&](const std::function<bool(std::size_t)>& changes_cell) {
        std::size_t index = 0;
        const WorkCounters work = step([&](Drone& drone) {
            ++drone.fuel;
            ++(changes_cell(index++) ? drone.cell->charge : drone.height);
        });
        match.settle();
        return work.bytes_sent;
    };
    const std::uint64_t in_halves = bytes_if([](std::size_t index) { return index < 50; });
    CHECK(bytes_if([](std::size_t index) { return index % 2 == 0; }) < in_halves * 5 / 4);
    converge(match);
}

TEST_CASE_METHOD(Swarm, "A shared reliable multicast counts as queued until it is acked") {
    clients[0]->to_client().hold();
    drones[0]->call<&Drone::report>(1'000'000);
    for (int tick = 0; tick < 3; ++tick) match.step();
    CHECK(clients[0]->connection().stats().queued_bytes > 0);
    CHECK(clients[1]->connection().stats().queued_bytes == 0);
}

TEST_CASE("A run that is longer than a packet arrives whole") {
    Swarm swarm(3000, 3);
    int height = 0;
    swarm.step([&](Drone& drone) { drone.height = height += 77; });
    CHECK(swarm.match.differences() == Lines{});
}

TEST_CASE("Many round trips need few encodes") {
    Swarm swarm(10, 0);
    for (int delay = 1; delay <= 15; ++delay) {
        swarm.match.join("client" + std::to_string(delay), {.link = sheaf::LinkSpec{.delay = delay * 16ms}});
    }
    swarm.match.settle();
    WorkCounters work;
    for (int tick = 0; tick < 40; ++tick) work = swarm.step([](Drone& drone) { ++drone.height; });
    CHECK(work.encodes <= 3 * swarm.drones.size());
    CHECK(work.channels_visited == 15);
    converge(swarm.match);
}

TEST_CASE_METHOD(Swarm, "A loss that a later update has made good costs no resend") {
    clients[0]->to_client().drop_next(1);
    for (int tick = 0; tick < 20; ++tick)
        CHECK(step([](Drone& drone) { ++drone.height; }).channels_visited == clients.size());
    CHECK(clients[0]->connection().stats().lost_packets == 1);
    converge(match);
}

TEST_CASE_METHOD(Swarm, "Shared and private reliable calls keep their order through losses, for late joiners too") {
    Drone& drone = *drones[7];
    std::vector<std::vector<int>> expected(clients.size());
    for (int number = 1; number <= 60; ++number) {
        if (number == 20) {
            clients.push_back(&match.join("late"));
            expected.emplace_back();
        }
        if (number % 7 == 0) clients[number % clients.size()]->to_client().drop_next(2);
        const bool is_private = number % 11 == 0;
        const CallResult result = is_private        ? drone.call_on<&Drone::whisper>(clients[2]->connection(), number)
                                  : number % 3 == 0 ? drone.cell->call<&Cell::spark>(number)
                                                    : drone.call<&Drone::report>(number);
        REQUIRE(result == CallResult::queued);
        for (std::size_t index = 0; index < clients.size(); ++index) {
            if (!is_private || index == 2) expected[index].push_back(number);
        }
        step([](Drone& each) { ++each.height; });
    }
    converge(match);
    for (std::size_t index = 0; index < clients.size(); ++index)
        CHECK(clients[index]->find(drone)->heard == expected[index]);
}

TEST_CASE_METHOD(Swarm, "A shared multicast that is lost still runs") {
    Drone& drone = *drones.front();
    Cell& spare = drone.add_component<Cell>();
    match.settle();
    const Drone& copy = *clients[0]->find(drone);
    clients[0]->to_client().drop_next(1);
    spare.call<&Cell::spark>(1);
    match.step();
    REQUIRE(copy.heard.empty());

    SECTION("if its target is removed meanwhile") {
        spare.destroy();
    }
    SECTION("if the client hears nothing for long") {
        clients[0]->to_client().drop_next(100);
        for (int tick = 0; tick < 100; ++tick)
            step([&](Drone& each) {
                if (&each != &drone) ++each.height;
            });
    }
    converge(match);
    CHECK(copy.heard == std::vector{1});
}

TEST_CASE_METHOD(Swarm, "Multicasts on many actors fill a queue at its limit, shared or not") {
    std::size_t queued = 0;
    while (drones[queued % drones.size()]->call<&Drone::report>(0) == CallResult::queued) ++queued;
    CHECK(queued == sheaf::limits::queued_calls);
    converge(match);
    CHECK(clients[3]->find(*drones.front())->heard == drones.front()->heard);
}

TEST_CASE("An actor with an update rate is shared, and loses no change that the rate held back") {
    Swarm swarm(1, 3);
    for (int count = 0; count < 20; ++count) swarm.drones.push_back(&swarm.match.world().spawn<SlowDrone>());
    swarm.match.settle();
    for (int tick = 0; tick < 30; ++tick) {
        const WorkCounters work =
            swarm.step([&](Drone& drone) { (tick % 3 == 1 ? drone.cell->charge : drone.height) += 1; });
        CHECK(work.channels_visited == 3);
    }
    converge(swarm.match);
}

TEST_CASE("A client that roams holds only the channels that are in view") {
    Match match({.modules = {drones_module()}, .trace = false});
    match.join("watcher").connection().join_group("all");
    MatchClient& roamer =
        match.join("roamer", {.configure_client = [](sheaf::ClientOptions& options) { options.max_objects = 100; }});
    std::vector<Drone*> drones;
    for (int count = 0; count < 400; ++count) {
        drones.push_back(&match.world().spawn<Drone>());
        drones.back()->set_group("all");
        drones.back()->set_relevance(sheaf::Relevance::group());
    }
    for (std::size_t index = 0; index < drones.size(); ++index) {
        drones[index]->set_owning_connection(&roamer.connection());
        if (index >= 5) drones[index - 5]->set_owning_connection(nullptr);
        match.step();
    }
    converge(match);
    CHECK(roamer.world().actors<Drone>().size() == 5);
}

/// Every packet that each client of a random game is sent.
std::vector<std::vector<sheaf::testing::PacketLane::Bytes>> packets_with(std::size_t threads) {
    std::vector<std::vector<sheaf::testing::PacketLane::Bytes>> packets(9);
    promises::RandomGame game(5);
    Match match({.modules = {promises::promises_module()},
                 .levels = {promises::RandomGame::level()},
                 .link = {.loss = 0.1, .delay = 40ms, .jitter = 30ms},
                 .seed = 5,
                 .threads = threads});
    for (auto& sent : packets) {
        match.begin_join("client" + std::to_string(&sent - packets.data()))
            .to_client()
            .tap([&sent](std::span<const std::uint8_t> packet) { sent.emplace_back(packet.begin(), packet.end()); });
    }
    for (int tick = 0; tick < 120; ++tick) {
        game.play(match.game());
        match.step();
    }
    converge(match);
    return packets;
}

TEST_CASE("The packets are the same for any number of threads", "[threads]") {
    const auto alone = packets_with(1);
    REQUIRE(alone.back().size() > 50);
    CHECK((packets_with(GENERATE(2, 5)) == alone));
}

}  // namespace shared_runs

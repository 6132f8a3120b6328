#include "transport_log.hpp"

#include <sheaf/net/detail/impaired_transport.hpp>
#include <sheaf/testing/detail/memory_network.hpp>

#include <catch.hpp>

#include <algorithm>
#include <set>
#include <stdexcept>

namespace impaired_link_test {

using namespace std::chrono_literals;
using namespace transport_log;
using sheaf::LinkSpec;

struct Rig {
    explicit Rig(const LinkSpec& spec, std::uint64_t seed = 1) : server(impair(network.listen(), spec, seed)) {
        drain(*server);
        drain(*client);
    }

    Log arrived_by(NetTime now) const {
        server->flush(now);
        return drain(*client, now);
    }

    MemoryNetwork network;
    std::unique_ptr<ImpairedTransport> server;
    std::unique_ptr<Transport> client = network.connect();
};

Log after_sending(int packets, const LinkSpec& spec, std::uint64_t seed) {
    const Rig rig(spec, seed);
    for (int index = 0; index < packets; ++index) rig.server->send_packet(1, bytes(std::to_string(10000 + index)));
    rig.server->flush(0s);
    return rig.arrived_by(1s);
}

TEST_CASE("an impaired link loses, duplicates and reorders as told, the same for a seed") {
    const LinkSpec spec{.loss = 0.2, .duplicate = 0.1, .jitter = 20ms};
    const Log log = after_sending(5000, spec, 7);
    const auto distinct = static_cast<double>(std::set(log.begin(), log.end()).size());
    CHECK_THAT(distinct, WithinAbs(4000, 120));
    CHECK_THAT(static_cast<double>(log.size()) - distinct, WithinAbs(400, 80));
    CHECK_FALSE(std::ranges::is_sorted(log));
    CHECK((log == after_sending(5000, spec, 7)));
    CHECK((log != after_sending(5000, spec, 8)));
}

TEST_CASE("an impaired link delays from the flush, and can be changed") {
    const Rig rig({.delay = 50ms});
    rig.server->send_packet(1, bytes("slow"));
    CHECK(rig.arrived_by(1s).empty());
    rig.server->set_spec({});
    rig.server->send_packet(1, bytes("fast"));
    CHECK(rig.arrived_by(1049ms) == Log{"1 packet fast"});
    CHECK(rig.arrived_by(1051ms) == Log{"1 packet slow"});
    CHECK_THROWS_AS(rig.server->set_spec({.loss = 20}), std::invalid_argument);
    CHECK_THROWS_AS(rig.server->send_packet(1, bytes(std::string(2000, 'x'))), std::length_error);
}

TEST_CASE("a slow link passes packets at its rate, and drops those that overflow its queue") {
    const Rig rig({.delay = 1s, .rate = 10'000, .queue = 250ms});
    for (int index = 0; index < 10; ++index) rig.server->send_packet(1, bytes(std::string(1000, 'x')));
    rig.server->send_message(1, bytes("kept"));
    CHECK(rig.arrived_by(0s).empty());
    CHECK(rig.arrived_by(1099ms).empty());
    CHECK(rig.arrived_by(1101ms).size() == 1);
    CHECK(rig.arrived_by(1299ms).size() == 1);
    const Log rest = rig.arrived_by(9s);
    REQUIRE(rest.size() == 2);
    CHECK(rest.back() == "1 message kept");
    CHECK_THROWS_AS(rig.server->set_spec({.rate = -1}), std::invalid_argument);
}

TEST_CASE("each peer of a slow link has the rate to itself") {
    Rig rig({.rate = 1000});
    const std::unique_ptr<Transport> second = rig.network.connect();
    drain(*second);
    rig.server->send_message(1, bytes(std::string(1000, 'x')));
    rig.server->send_message(2, bytes("soon"));
    rig.server->flush(0s);
    CHECK(rig.arrived_by(10ms).empty());
    CHECK(drain(*second, 10ms) == Log{"1 message soon"});
}

TEST_CASE("an impaired link keeps every message and the disconnection in order") {
    const Rig rig({.loss = 1, .duplicate = 1, .delay = 10ms, .jitter = 100ms});
    Log expected;
    for (int index = 0; index < 20; ++index) {
        rig.server->send_message(1, bytes(std::to_string(index)));
        expected.push_back("1 message " + std::to_string(index));
    }
    rig.server->disconnect(1);
    expected.emplace_back("1 closed: the other side closed the connection");

    rig.client->send_message(server_peer, bytes("unheard"));
    CHECK(drain(*rig.server).empty());
    CHECK(rig.arrived_by(9ms).empty());
    CHECK_FALSE(rig.server->idle());
    CHECK(rig.arrived_by(111ms) == expected);
    CHECK(rig.server->idle());
}

}  // namespace impaired_link_test

#include "duel_match.hpp"
#include "raw_peer.hpp"
#include "temp_folder.hpp"

#include <sheaf/testing/detail/memory_network.hpp>

#include <limits>

namespace rude_server_test {

using namespace duel;
using namespace sheaf::detail;

struct Rig {
    MemoryNetwork network;
    NetTime now{0};
    RawPeer server{network.listen()};
    sheaf::Client client{{.player_name = "ada", .log_sink = [](sheaf::LogLevel, std::string_view) {}},
                         {.transport = network.connect(), .clock = [this] { return now; }}};
    Sync sync{.number = 1, .level = {"empty", "game", 0, {{5}, {7}}}, .schema = Schema{}};

    Rig() {
        client.tick();
        REQUIRE(server.last<Hello>().player_name == "ada");
    }
    void expect_goodbye(DisconnectCause cause, const std::string& reason) {
        client.tick();
        CHECK(client.disconnection().value().cause == cause);
        CHECK_THAT(client.disconnection().value().reason, ContainsSubstring(reason));
        CHECK_THAT(server.last<Goodbye>().reason, ContainsSubstring(reason));

        // It is for the server to disconnect, but the client does not wait for ever.
        CHECK(!server.is_disconnected);
        now += 2s;
        client.tick();
        server.listen();
        CHECK(server.is_disconnected);
    }
};

TEST_CASE("a client leaves a server that sends garbage") {
    Rig rig;
    using Bytes = std::vector<std::uint8_t>;
    rig.server.send_bytes(GENERATE(Bytes{}, Bytes{3}, Bytes{1, 9, 1}, Bytes(100'000, 3)));
    rig.expect_goodbye(DisconnectCause::fault, "cannot be read");
}

TEST_CASE("a client leaves a server that speaks out of turn") {
    Rig rig;
    SECTION("before the welcome") {
        rig.server.send(GENERATE_REF(as<ControlMessage>(), rig.sync, PlayerJoined{1, 2}, PlayerLeft{1}));
    }
    SECTION("about a secondary player") {
        for (const ControlMessage& each : std::vector<ControlMessage>{Welcome{1, 30}, rig.sync, Joined{}})
            rig.server.send(each);
        rig.client.tick();
        for (const char* name : {"bob", "cy"}) rig.client.game()->log_in_local_player({.player_name = name});
        rig.client.tick();
        rig.server.send(PlayerJoined{1, 2});
        rig.server.send(GENERATE(as<ControlMessage>(), PlayerJoined{1, 2}, PlayerJoined{2, 0}, PlayerJoined{3, 3},
                                 PlayerLeft{0}, PlayerLeft{3}, PlayerLogin{1, "di"}));
    }
    SECTION("after it") {
        rig.server.send(Welcome{1, 30});
        rig.server.send(GENERATE(as<ControlMessage>(), Welcome{1, 30}, Joined{}, FirstView{}, Hello{}, SyncReply{},
                                 RefusedRequests{}));
    }
    rig.expect_goodbye(DisconnectCause::fault, "out of turn");
}

TEST_CASE("a client refuses an impossible tick rate") {
    Rig rig;
    rig.server.send(Welcome{1, GENERATE(0.0, -1.0, 1e9, std::numeric_limits<double>::quiet_NaN())});
    rig.expect_goodbye(DisconnectCause::fault, "tick rate");
}

TEST_CASE("a client refuses an impossible time origin") {
    Rig rig;
    using Limits = std::numeric_limits<double>;
    rig.server.send(Welcome{1, 30, GENERATE(-1.0, Limits::infinity(), Limits::quiet_NaN())});
    rig.expect_goodbye(DisconnectCause::fault, "time origin");
}

TEST_CASE("a client leaves a server whose reload makes no sense") {
    Rig rig;
    rig.server.send(Welcome{1, 30});
    rig.sync.epoch = 2;
    rig.server.send(rig.sync);
    SECTION("an earlier epoch") {
        rig.sync.epoch = 1;
        rig.server.send(rig.sync);
        rig.expect_goodbye(DisconnectCause::fault, "earlier epoch");
    }
    SECTION("a call that was never made") {
        rig.sync.epoch = 3;
        rig.sync.restart.first_call = GENERATE(std::uint64_t{1}, ~std::uint64_t{0});
        rig.server.send(rig.sync);
        rig.expect_goodbye(DisconnectCause::fault, "has not made");
    }
    SECTION("no schema") {
        rig.sync.epoch = 3;
        rig.sync.schema.reset();
        rig.server.send(rig.sync);
        rig.expect_goodbye(DisconnectCause::refused, "did not describe its classes");
    }
}

TEST_CASE("a client loads no module that the server merely names") {
    Rig rig;
    rig.server.send(Welcome{1, 30});
    rig.server.send(rig.sync);
    rig.server.send(Joined{});
    rig.sync.epoch = 1;
    rig.sync.reloaded = {{GENERATE("", "sheaf", "../libduel.so"), 5, 1, 1}};
    rig.sync.restart.first_packet = ~std::uint64_t{0};
    rig.server.send(rig.sync);
    rig.client.tick();
    CHECK(rig.client.state() == sheaf::ClientState::connected);
    CHECK(rig.client.engine().modules().empty());
}

TEST_CASE("a client leaves a server that adds an impossible level") {
    Rig rig;
    rig.server.send(Welcome{1, 30});
    using Case = std::pair<AddedLevel, std::string>;
    const auto [level, complaint] = GENERATE(Case{{{8}, "cave", "empty", "game"}, "its GUID is not a level's"},
                                             Case{{{7}, "cave", "empty", "game"}, "its GUID is not a level's"},
                                             Case{{{9}, "a/b", "empty", "game"}, "cannot be a name"},
                                             Case{{{9}, "cave", "../cave", "game"}, "cannot load the level"},
                                             Case{{{9}, "cave", "empty", "../up"}, "lacks the module"},
                                             Case{{{9}, "cave", "empty", "game", 1}, "differs"});
    rig.sync.added_levels.loaded = {level};
    rig.server.send(rig.sync);
    rig.expect_goodbye(DisconnectCause::refused, complaint);
}

TEST_CASE("a client takes no name from the server for a path") {
    const support::TempFolder folder;
    const std::string file = folder.write("bait.toml", "format = 1\n");
    Rig rig;
    rig.server.send(Welcome{1, 30});
    std::string complaint = "cannot load the level";
    SECTION("of a level") {
        rig.sync.level.name = GENERATE(true, false) ? file : folder.path("bait");
    }
    SECTION("of a feature") {
        rig.sync.features = {{folder.path("bait"), 0, true}};
        complaint = "cannot load the feature";
    }
    SECTION("of a package") {
        rig.sync.level.package = "../up";
        complaint = "lacks the module";
    }
    rig.server.send(rig.sync);
    rig.expect_goodbye(DisconnectCause::refused, complaint);
}

TEST_CASE("packets that overtake the handshake are ignored") {
    Rig rig;
    const std::vector<std::uint8_t> packet(50, 0xff);
    for (const ControlMessage& message : {ControlMessage(Welcome{1, 30}), ControlMessage(rig.sync)}) {
        rig.server.transport->send_packet(1, packet);
        rig.server.send(message);
    }
    rig.server.send(Joined{});
    rig.client.tick();
    CHECK(rig.client.state() == sheaf::ClientState::connected);
    CHECK(rig.client.stats().received_bytes == 0);
}

TEST_CASE("a refusal of a request that was never made is ignored") {
    Rig rig;
    rig.server.send(Welcome{1, 30});
    rig.server.send(rig.sync);
    rig.server.send(Joined{});
    rig.server.send(RefusedRequests{{{0, "no"}, {0, "never"}}});
    rig.client.tick();
    CHECK(rig.client.state() == sheaf::ClientState::connected);
}

TEST_CASE("a client gives up on a server that never answers") {
    Rig rig;
    rig.now += 30s;
    rig.expect_goodbye(DisconnectCause::timed_out, "unanswered for 30 s");
    CHECK_THAT(rig.client.dump_state(), ContainsSubstring("\"objects\""));
}

TEST_CASE("a server's reason cannot steer the terminal") {
    Rig rig;
    rig.server.send(Goodbye{GoodbyeKind::refused, "\x1b[2J"});
    rig.client.tick();
    CHECK(rig.client.disconnection().value().reason == "refused: \\x1b[2J");
}

}  // namespace rude_server_test

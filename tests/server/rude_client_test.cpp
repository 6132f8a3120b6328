#include "duel_match.hpp"
#include "raw_peer.hpp"

#include <sheaf/testing/detail/memory_network.hpp>

namespace rude_client_test {

using namespace duel;
using namespace sheaf::detail;

struct Rig {
    MemoryNetwork network;
    NetTime now{0};
    Lines log;
    sheaf::Server server{{.modules = {duel_module()},
                          .max_clients = 2,
                          .log_sink = [this](sheaf::LogLevel, std::string_view line) { log.emplace_back(line); }},
                         {.transport = network.listen(), .clock = [this] { return now; }}};
    RawPeer peer{network.connect()};

    void tick(NetTime later = 30ms) {
        now += later;
        server.tick();
    }
    void join() {
        peer.send(Hello{.player_name = "ada"});
        tick();
        peer.send(SyncReply{peer.last<Sync>().number});
        tick();
        REQUIRE(server.game().connections().size() == 1);
    }
    std::vector<PlayerLeft> ends_of_logins() {
        peer.listen();
        std::vector<PlayerLeft> ends;
        for (const ControlMessage& each : peer.heard) {
            if (const auto* end = std::get_if<PlayerLeft>(&each)) ends.push_back(*end);
        }
        REQUIRE(!ends.empty());
        return ends;
    }
    void expect_goodbye(GoodbyeKind kind, const std::string& reason) {
        tick();
        CHECK(peer.last<Goodbye>().kind == kind);
        CHECK_THAT(peer.last<Goodbye>().reason, ContainsSubstring(reason));
        CHECK(peer.is_disconnected);
        CHECK_THAT(log.back(), ContainsSubstring(reason));
        CHECK(server.game().connections().empty());
        CHECK(server.state() == ServerState::running);
    }
};

TEST_CASE("another protocol version is refused with both versions named") {
    Rig rig;
    rig.peer.send_bytes({0, 'S', 'H', 'E', 'F', 77, 0, 0, 0, 1, 2, 3});
    rig.expect_goodbye(GoodbyeKind::refused, "the server speaks protocol version " + std::to_string(protocol_version) +
                                                 " and the client version 77");
}

TEST_CASE("a client that names an impossible first packet harms nobody") {
    Rig rig;
    rig.join();
    REQUIRE(rig.server.reload(duel_module()));
    rig.tick();
    const auto sync = rig.peer.last<Sync>();
    CHECK(sync.epoch == 1);
    rig.peer.send(SyncReply{sync.number, ~std::uint64_t{0}});
    rig.tick();
    CHECK(rig.server.game().connections().size() == 1);
    rig.peer.send(SyncReply{sync.number});
    rig.expect_goodbye(GoodbyeKind::fault, "out of turn");
}

TEST_CASE("the server checks a name by itself") {
    Rig rig;
    rig.peer.send(Hello{.player_name = "a\nforged line"});
    rig.expect_goodbye(GoodbyeKind::refused, "control characters");
}

TEST_CASE("the server checks login options by itself") {
    Hello hello{.player_name = "ada"};
    std::string cause;
    SECTION("their keys") {
        hello.login[""] = "x";
        cause = "cannot name a login option";
    }
    SECTION("their values") {
        hello.login["story"] = std::string(3000, 'x');
        cause = "the login option \"story\" has 3000 bytes";
    }
    SECTION("their count") {
        for (int i = 0; i < 300; ++i) hello.login[std::to_string(i)];
        cause = "there are 300 login options";
    }
    Rig rig;
    rig.peer.send(hello);
    rig.expect_goodbye(GoodbyeKind::refused, cause);
    CHECK(rig.server.stats().refusals.login_options == 1);
}

TEST_CASE("a client that sends garbage is dropped, before or after joining") {
    Rig rig;
    if (GENERATE(false, true)) rig.join();
    using Bytes = std::vector<std::uint8_t>;
    rig.peer.send_bytes(GENERATE(Bytes{}, Bytes{0}, Bytes{200, 1}, Bytes(4096, 0xff)));
    rig.expect_goodbye(GoodbyeKind::fault, "cannot be read");
}

TEST_CASE("a client that speaks out of turn is dropped") {
    Rig rig;
    SECTION("before its hello") {
        rig.peer.send(GENERATE(as<ControlMessage>(), SyncReply{0}, PlayerLogin{1, "bob"}, PlayerLeft{1}));
    }
    SECTION("with a reply to no sync") {
        rig.peer.send(Hello{.player_name = "ada"});
        rig.peer.send(SyncReply{2});
    }
    SECTION("after joining") {
        rig.join();
        rig.peer.send(GENERATE(as<ControlMessage>(), Hello{.player_name = "bob"}, SyncReply{1}, Joined{}, Sync{},
                               RefusedRequests{}, PlayerLogin{0, "bob"}, PlayerJoined{1, 2}, PlayerLeft{0},
                               PlayerLeft{1}));
    }
    SECTION("with a login number that it has used") {
        rig.join();
        rig.peer.send(PlayerLogin{5, "bob"});
        rig.peer.send(PlayerLogin{GENERATE(4U, 5U), "cy"});
    }
    rig.expect_goodbye(GoodbyeKind::fault, "out of turn");
}

TEST_CASE("a secondary login is checked as a hello is") {
    Rig rig;
    rig.join();
    rig.peer.send(PlayerLogin{1, "b\x1b"});
    rig.tick();
    CHECK_THAT(rig.ends_of_logins().back().goodbye.reason, ContainsSubstring("control characters"));
    rig.peer.send(PlayerLogin{2, "bob", "", {{"story", std::string(sheaf::max_value_bytes + 1, 'x')}}});
    rig.tick();
    CHECK_THAT(rig.ends_of_logins().back().goodbye.reason, ContainsSubstring("has 1025 bytes"));
    // This one has crossed the refusal.
    rig.peer.send(PlayerLeft{2});
    rig.tick();
    CHECK(rig.server.game().connections().size() == 1);
}

TEST_CASE("a flood of secondary logins is refused, and is neither kept nor logged") {
    Rig rig;
    rig.peer.send(Hello{.player_name = "ada"});
    if (GENERATE(true, false)) rig.peer.send(SyncReply{1});
    for (std::uint32_t number = 1; number <= 500; ++number)
        rig.peer.send(PlayerLogin{number, "bob" + std::to_string(number)});
    rig.tick();
    const std::vector<PlayerLeft> refusals = rig.ends_of_logins();
    REQUIRE(refusals.size() == 499);
    CHECK_THAT(refusals.front().goodbye.reason, ContainsSubstring("at most 2 players"));
    CHECK_THAT(refusals.back().goodbye.reason, ContainsSubstring("limits::logins_per_second"));
    CHECK(rig.log.size() < 50);
}

TEST_CASE("a secondary login that is taken back during the load is never decided") {
    Rig rig;
    for (const ControlMessage& each :
         std::vector<ControlMessage>{Hello{.player_name = "ada"}, PlayerLogin{1, "bob"}, PlayerLeft{1}})
        rig.peer.send(each);
    rig.tick();
    CHECK(rig.ends_of_logins().back() == PlayerLeft{1});
    rig.peer.send(SyncReply{1});
    rig.tick();
    CHECK(rig.server.game().connections().size() == 1);
}

TEST_CASE("a client's game packets count for nothing until it has joined") {
    Rig rig;
    rig.peer.transport->send_packet(server_peer, std::vector<std::uint8_t>(100, 0xff));
    rig.join();
    rig.tick();
    CHECK(rig.server.game().connections().at(0)->stats().received_bytes == 0);
}

TEST_CASE("a stalled handshake expires") {
    Rig rig;
    SECTION("without a hello") {
        rig.tick();
        rig.tick(5s);
        rig.expect_goodbye(GoodbyeKind::fault, "said no hello within 5 s");
    }
    SECTION("without a reply") {
        rig.peer.send(Hello{.player_name = "ada"});
        rig.tick();
        rig.tick(29s);
        CHECK(rig.peer.last<Sync>().level.name == "yard");
        rig.tick(1s);
        rig.expect_goodbye(GoodbyeKind::fault, "did not load the level within 30 s");
    }
}

TEST_CASE("a joining client holds its name and its seat") {
    Rig rig;
    rig.peer.send(Hello{.player_name = "ada"});
    const auto answer_to = [&](RawPeer& other, const std::string& name) {
        other.send(Hello{.player_name = name});
        rig.tick();
        other.listen();
        return other.heard.at(0);
    };
    RawPeer namesake{rig.network.connect()};
    RawPeer second{rig.network.connect()};
    RawPeer third{rig.network.connect()};
    CHECK(answer_to(namesake, "ada") == ControlMessage(Goodbye{GoodbyeKind::refused, "the name ada is taken"}));
    CHECK(answer_to(second, "bob") == ControlMessage(Welcome{2, 30}));
    CHECK(answer_to(third, "cy") == ControlMessage(Goodbye{GoodbyeKind::refused, "the server is full"}));
}

TEST_CASE("the classes are described again only when they have changed", "[modules]") {
    Rig rig;
    rig.join();
    const auto sync_after = [&](const std::string& command) {
        REQUIRE(rig.server.execute(command).ok);
        rig.tick();
        Sync sync = rig.peer.last<Sync>();
        rig.peer.send(SyncReply{sync.number});
        return sync;
    };
    CHECK(!sync_after("feature activate paint").schema);
    const Sync last = sync_after("feature activate armour");
    CHECK(last.schema);
    REQUIRE(last.features.size() == 2);
    CHECK(last.features[0].name == "paint");
    CHECK(last.features[1].name == "armour");
}

}  // namespace rude_client_test

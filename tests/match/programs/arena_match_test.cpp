#include "catch.hpp"
#include "child.hpp"
#include "temp_folder.hpp"

#include <sheaf/readers/dump_reader.hpp>

#include <list>

namespace arena_match_test {

using namespace process;

/// The stock programs with the arena, at four times its usual pace.
struct ArenaMatch {
    explicit ArenaMatch(const Words& server_flags, Words link_flags = {})
        : shared_flags(std::move(link_flags) + Words{"--module", ARENA_MODULE, "--strict"}),
          server(server_flags + shared_flags + Words{"--tick-rate", "120", "--dump-state", folder.path("server")}) {}

    void join(const std::string& name) {
        names.push_back(name);
        clients.emplace_back(server, name, shared_flags + Words{"--bot", "--dump-state", folder.path(name)});
    }

    /// Each client's dump must equal the server's, and hold `expected`.
    void check_end(const std::string& expected) {
        const int exit_code = server.wait();
        CAPTURE(server.out(), server.err());
        CHECK(exit_code == 0);
        CHECK_THAT(server.out() + server.err(), !ContainsSubstring("error") && !ContainsSubstring("warning"));
        for (ClientChild& client : clients) {
            const int client_exit_code = client.wait();
            CAPTURE(client.err());
            CHECK(client_exit_code == 0);
        }
        for (const std::string& name : names) {
            CHECK(sheaf::detail::compare_dumps(folder.read("server"), folder.read(name)) == Words{});
            CHECK_THAT(folder.read(name), ContainsSubstring(expected));
        }
    }

    void play_with_two(const std::string& expected) {
        join("ada");
        join("bob");
        check_end(expected);
    }

    support::TempFolder folder;
    Words shared_flags;
    ServerChild server;
    Words names;
    std::list<ClientChild> clients;
};

const Words two_players{"--wait-clients", "2", "--ticks", "300"};
const Words bad_link{"--link", "loss=20%,delay=20ms,jitter=30ms,dup=5%"};

TEST_CASE("a match ends with equal dumps") {
    ArenaMatch(two_players).play_with_two("ScoreSubsystem");
}

TEST_CASE("a match with loss, jitter and duplicates ends with equal dumps") {
    ArenaMatch(two_players, bad_link).play_with_two("ScoreSubsystem");
}

TEST_CASE("a late joiner ends with an equal dump, and with the active features") {
    ArenaMatch match({"--wait-clients", "1", "--at", "100:feature activate shields", "--at", "200:status"});
    match.join("ada");
    match.server.wait_for("tick 200");
    match.join("bob");
    match.server.wait_for("bob joined");
    match.server.type("quit\n");
    match.check_end("ShieldComponent");
}

TEST_CASE("shields go on in a match with equal dumps") {
    ArenaMatch(two_players + Words{"--at", "100:feature activate shields"}, bad_link).play_with_two("ShieldComponent");
}

TEST_CASE("shields go on and off in a match with equal dumps") {
    ArenaMatch match(two_players + Words{"--at", "50:feature activate shields", "--at", "150:tree", "--at",
                                         "200:feature deactivate shields"},
                     bad_link);
    match.play_with_two("ScoreSubsystem");
    CHECK_THAT(match.server.out(), ContainsSubstring("ShieldComponent"));
    CHECK_THAT(match.folder.read("ada"), !ContainsSubstring("ShieldComponent"));
}

TEST_CASE("a match that travels ends with equal dumps") {
    const std::string tick = GENERATE(as<std::string>(), "100", "300");
    ArenaMatch(two_players + Words{"--at", tick + ":travel rooftop"}, bad_link).play_with_two("rooftop");
}

TEST_CASE("a match on a listen server ends with equal dumps") {
    ArenaMatch(two_players + Words{"--mode", "listen", "--name", "hostess", "--bot"}).play_with_two("hostess");
}

}  // namespace arena_match_test

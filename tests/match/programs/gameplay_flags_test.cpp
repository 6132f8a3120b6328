#include "catch.hpp"
#include "child.hpp"
#include "temp_folder.hpp"

#include <algorithm>

namespace gameplay_flags_test {

using namespace process;

const Words market{"--module", MARKET_MODULE, "--strict"};
const Words one_tick{"--port", "0", "--ticks", "1"};

void check_bad_input(const std::string& program, const Words& arguments, const std::string& cause) {
    Child child(program, arguments);
    CAPTURE(program, arguments);
    CHECK(child.wait() == 2);
    CHECK_THAT(child.err(), ContainsSubstring(cause));
    CHECK(std::ranges::count(child.err(), '\n') == 1);
}

TEST_CASE("settings, login options and the game's commands work in the programs") {
    ServerChild server(market + Words{"--set", "season=spring", "--set", "season=a=b c", "--mode", "listen", "--login",
                                      "hero=bard", "--at", "0:setting season"});
    CHECK(server.wait_for("season is ") == "a=b c");
    ClientChild ada(server, "ada", market + Words{"--login", "hero=mage", "--login", "title="});
    ada.wait_for("joined as");
    ClientChild bob(server, "bob", market + Words{"--login", "banned=haggling"});
    CHECK(bob.wait() == 1);
    CHECK_THAT(bob.err(), ContainsSubstring("refused: banned for haggling"));

    server.type("papers ada\npapers host\noffer nothing\nquit\n");
    CHECK(server.wait() == 0);
    CHECK(ada.wait() == 0);
    CHECK_THAT(server.out(), ContainsSubstring("hero is mage\ntitle is \nhero is bard\nerror: there is no row named"));
}

TEST_CASE("a bad setting or login option exits 2 with one line") {
    const ServerChild server(market);
    const Words client = market + Words{"--connect", server.address()};
    for (const char* flag : {"--set", "--login"}) {
        for (const auto& [text, cause] : {std::pair<std::string, std::string>{"hero", "is not KEY=VALUE"},
                                          {"=mage", "is not KEY=VALUE"},
                                          {"story=" + std::string(1025, 'x'), "the limit is 1024"}}) {
            check_bad_input(SERVER_PROGRAM, market + one_tick + Words{"--mode", "listen", flag, text}, cause);
            check_bad_input(CLIENT_PROGRAM, client + Words{flag, text}, cause);
        }
    }
    check_bad_input(SERVER_PROGRAM, market + one_tick + Words{"--login", "a=b"}, "a dedicated server has none");
}

TEST_CASE("a game that fails makes its client, its server or its replay exit 1") {
    const support::TempFolder folder;
    const Words failing{"--set", "fail_at=5"};
    ServerChild server(market + Words{"--level", "fair", "--record", folder.path("replay")});
    ClientChild ada(server, "ada", market + failing);
    CHECK(ada.wait() == 1);
    CHECK(server.wait_for("ada left: ") == "the client failed: the till is empty");

    ClientChild bob(server, "bob", market);
    bob.wait_for("joined as");
    server.type("ruin \"the save is corrupt\"\n");
    CHECK(server.wait() == 1);
    CHECK(bob.wait() == 1);
    CHECK_THAT(bob.err(), ContainsSubstring("the server failed: the save is corrupt"));

    const Words replay = market + Words{"--replay", folder.path("replay"), "--speed", "max"};
    CHECK(Child(CLIENT_PROGRAM, replay).wait() == 0);
    Child player(CLIENT_PROGRAM, replay + failing);
    CHECK(player.wait() == 1);
    CHECK_THAT(player.err(), ContainsSubstring("the till is empty"));
}

TEST_CASE("a server with --profile prints it at the end") {
    Child server(SERVER_PROGRAM, market + one_tick + Words{"--level", "fair", "--profile"});
    CHECK(server.wait() == 0);
    CHECK_THAT(server.out(), ContainsSubstring("Guild/Toll"));
}

TEST_CASE("a forgotten --module gets a warning, and is bad input if strict") {
    const std::string warning = "no --module was given, so the game is the bundled arena";
    const support::TempFolder folder;
    const std::string level = folder.write("plain.toml", "format = 1\n");
    ServerChild server({});
    server.wait_for("warning: " + warning);
    ClientChild ada(server, "ada", {});
    ada.wait_for("warning: " + warning);
    Child check(CHECK_PROGRAM, {level});
    CHECK(check.wait() == 0);
    CHECK(check.err().starts_with("warning: " + warning));

    check_bad_input(SERVER_PROGRAM, one_tick + Words{"--strict"}, warning);
    check_bad_input(CLIENT_PROGRAM, {"--strict", "--connect", server.address()}, warning);
    check_bad_input(CHECK_PROGRAM, {"--strict", level}, warning);
    check_bad_input(SERVER_PROGRAM, one_tick + Words{"--level", "square"}, warning);

    Child named(SERVER_PROGRAM, one_tick + Words{"--strict", "--module", ARENA_MODULE});
    CHECK(named.wait() == 0);
    CHECK_THAT(named.err(), !ContainsSubstring("warning"));
}

TEST_CASE("sheaf-check reads a table wherever it is, and goes on after a bad one") {
    const support::TempFolder folder;
    const std::string good = "format = 1\n[pear]\nprice = 0x10\n";
    const std::string bad = folder.write("bad/tables/items.toml", "format = 1\n[pear]\nprise = 1\n");
    const std::string stray = folder.write("good/tables/wares.toml", good);
    Child check(CHECK_PROGRAM, market + Words{bad, stray, folder.write("good/tables/items.toml", good),
                                              folder.write("items.toml", good)});
    CHECK(check.wait() == 2);
    CHECK_THAT(check.err(), ContainsSubstring(bad + ":3: ") && ContainsSubstring("prise") &&
                                ContainsSubstring(stray + ": no loaded module lists the table"));
    CHECK(std::ranges::count(check.err(), '\n') == 2);
    for (const char* file : {"good/tables/items.toml", "items.toml"})
        CHECK_THAT(check.out(), ContainsSubstring(folder.path(file) + ": a table with 1 row, checksum "));
    CHECK_THAT(check.out(), ContainsSubstring("price = 16"));

    check_bad_input(SERVER_PROGRAM, market + one_tick + Words{"--content", folder.path("bad")}, bad + ":3: ");
}

}  // namespace gameplay_flags_test

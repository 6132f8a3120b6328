#include "catch.hpp"
#include "child.hpp"
#include "temp_folder.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>

namespace access_programs_test {

using namespace process;

const Words duel{"--module", DUEL_MODULE};

std::string token_tool(const Words& arguments) {
    Child tool(TOKEN_PROGRAM, arguments);
    REQUIRE(tool.wait() == 0);
    CHECK(tool.err().empty());
    return tool.out().substr(0, tool.out().find('\n'));
}

/// Two key files, and what `sheaf-token` printed for each.
struct Keys {
    support::TempFolder folder;
    std::string issuer = token_tool({"new-key", folder.path("issuer.key")});
    std::string server = token_tool({"new-key", folder.path("server.key")});

    std::string issue(const std::string& identity) const {
        return token_tool({"issue", "--key-file", folder.path("issuer.key"), "--server-key", server, "--server-name",
                           "eu-1", "--identity", identity, "--lifetime", "600"});
    }
};

/// Looks for any 16 letters of it in a row, so that a part does not slip by either.
bool shows(const std::string& text, const std::string& secret) {
    for (std::size_t start = 0; start + 16 <= secret.size(); ++start) {
        if (text.find(secret.substr(start, 16)) != std::string::npos) return true;
    }
    return false;
}

TEST_CASE("a match with join tokens and a return leaves no secret in any log, trace, dump or replay") {
    const Keys keys;
    const support::TempFolder& folder = keys.folder;
    const auto outputs = [&](const std::string& side) {
        return duel +
               Words{"--trace", folder.path(side + ".trace"), "--dump-state", folder.path(side + ".dump"), "--tree"};
    };
    CHECK(token_tool({"public-key", folder.path("server.key")}) == keys.server);
    ServerChild server(outputs("server") + Words{"--record", folder.path("replay"), "--key-file",
                                                 folder.path("server.key"), "--token-issuer", keys.issuer,
                                                 "--server-name", "eu-1", "--link-timeout", "1"});
    CHECK(server.wait_for("public key is ") == keys.server);

    const Words tokens{keys.issue("account-1"), keys.issue("account-2")};
    const Words from_file{"--token-file", folder.write("token", tokens[0] + "\n")};
    ClientChild ada(server, "ada", outputs("ada") + from_file + Words{"--server-key", keys.server});
    ada.wait_for("joined as");
    setenv("SHEAF_JOIN_TOKEN", tokens[1].c_str(), 1);
    ClientChild bob(server, "bob", outputs("bob"));
    unsetenv("SHEAF_JOIN_TOKEN");
    bob.wait_for("joined as");
    ClientChild eve(server, "eve", outputs("eve") + from_file);
    CHECK(eve.wait() == 1);
    CHECK_THAT(eve.err(), ContainsSubstring("the join token has been used"));
    ada.signal(SIGSTOP);
    server.wait_for("ada is away");
    ada.signal(SIGCONT);
    server.wait_for("ada is back");
    server.type("status\nquit\n");
    CHECK((server.wait() == 0 && ada.wait() == 0 && bob.wait() == 0));
    CHECK_THAT(server.err(), ContainsSubstring("account-2"));

    std::string written = folder.read("eve.trace") + folder.read("eve.dump");
    for (const Child* child : std::initializer_list<Child*>{&server, &ada, &bob, &eve}) {
        written += child->out() + child->err();
    }
    for (const char* file :
         {"server.trace", "server.dump", "replay", "ada.trace", "ada.dump", "bob.trace", "bob.dump"}) {
        CHECK(!folder.read(file).empty());
        written += folder.read(file);
    }
    CHECK(shows(written, keys.server));
    for (const std::string& secret : tokens + Words{folder.read("issuer.key"), folder.read("server.key")}) {
        CHECK(!shows(written, secret));
    }
}

TEST_CASE("a client that pins another key exits 1, and names both") {
    const Keys keys;
    const ServerChild server(duel + Words{"--key-file", keys.folder.path("server.key")});
    ClientChild ada(server, "ada", duel + Words{"--server-key", keys.issuer});
    CHECK(ada.wait() == 1);
    CHECK_THAT(ada.err(),
               ContainsSubstring("the server's key is " + keys.server + ", not the expected " + keys.issuer));
}

TEST_CASE("a bad key or token exits 2 with one line that does not repeat a secret") {
    const Keys keys;
    const std::string token = keys.issue("ada");
    const std::string secret = keys.folder.read("issuer.key").substr(0, 77);
    const auto check = [&](const std::string& program, const Words& arguments, const std::string& cause) {
        Child child(program, arguments);
        CAPTURE(cause);
        CHECK(child.wait() == 2);
        CHECK_THAT(child.err(), ContainsSubstring(cause));
        CHECK(std::ranges::count(child.err(), '\n') == 1);
        CHECK((child.out().empty() && !shows(child.err(), token) && !shows(child.err(), secret)));
    };
    const Words server = duel + Words{"--port", "0", "--ticks", "1"};
    check(SERVER_PROGRAM, server + Words{"--key-file", secret}, "cannot read the key file");
    check(SERVER_PROGRAM, server + Words{"--token-issuer", secret}, "not a public key");
    check(SERVER_PROGRAM, server + Words{"--server-name", "eu-1"}, "no token issuer");

    const ServerChild own_server(duel);
    const Words client = duel + Words{"--connect", own_server.address()};
    check(CLIENT_PROGRAM, client + Words{token}, "sheaf-join-...");
    check(CLIENT_PROGRAM, client + Words{"--server-key", secret}, "not a public key");
    check(CLIENT_PROGRAM, client + Words{"--token-file", token}, "cannot read the token file");
    check(CLIENT_PROGRAM, client + Words{"--token-file", keys.folder.write("empty", "\n")}, "holds no join token");
    check(CLIENT_PROGRAM, client + Words{"--token-file", keys.folder.path("issuer.key")}, "token cannot be read");
    check(CLIENT_PROGRAM, client + Words{"--token-file", keys.folder.write("cut", token.substr(0, 99))}, "is it whole");

    const Words issue{"issue", "--key-file", keys.folder.path("issuer.key"), "--server-key", keys.server};
    check(TOKEN_PROGRAM, {}, "name a command");
    check(TOKEN_PROGRAM, {"new-key", keys.folder.path("issuer.key")}, "File exists");
    check(TOKEN_PROGRAM, {"public-key", secret}, "cannot read the key file");
    check(TOKEN_PROGRAM, issue, "--identity");
    check(TOKEN_PROGRAM, issue + Words{"--identity", "ada", "--lifetime", "9999999"}, "30 days");
}

}  // namespace access_programs_test

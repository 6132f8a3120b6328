#include "child.hpp"
#include "keep.hpp"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace files_test {

using namespace process;
namespace fs = std::filesystem;

std::string bytes_of(const std::string& file) {
    std::ostringstream bytes;
    bytes << std::ifstream(file, std::ios::binary).rdbuf();
    return bytes.str();
}

/// A folder with the first build of `probe`, as one machine has it.
struct Install : support::TempFolder {
    Install() {
        overwrite(bytes_of(FIRST_PROBE));
        write("levels/probe.toml", "format = 1\n[[actor]]\nname = \"probe\"\nclass = \"Probe\"\n");
        write("tables/readings.toml", "format = 1\n[full]\nvalue = 100\n");
        write("features/greeting.toml", "format = 1\nmodule = \"probe\"\n[[action]]\nclass = \"Greet\"\n");
        write("features/user.toml", "format = 1\nmodule = \"probe_user\"\n");
        write("libprobe_user.so", bytes_of(PROBE_USER));
    }

    void overwrite(const std::string& bytes) const { write("libprobe.so", bytes); }
    void replace(const std::string& bytes) const { fs::rename(write("linking", bytes), path("libprobe.so")); }

    Words content() const { return {"--content", root()}; }
    Words client() const { return content() + Words{"--module", path("libprobe.so")}; }
    Words server() const { return client() + Words{"--level", "probe"}; }

    std::ptrdiff_t hidden_files() const {
        return std::count_if(fs::directory_iterator(root()), fs::directory_iterator(),
                             [](const auto& each) { return each.path().filename().string().starts_with('.'); });
    }
};

/// Both sides must report the value, with every symbol from that build.
void measure(ServerChild& server, Child& client, int value, const std::string& build) {
    server.type("measure " + std::to_string(value) + "\n");
    const std::string report = "reads " + std::to_string(value) + " of 100 in build ";
    CHECK(server.wait_for(report) == build);
    CHECK(client.wait_for(report) == build);
}

void quit(ServerChild& server, Child& client) {
    server.type("quit\n");
    CHECK(server.wait() == 0);
    CHECK(client.wait() == 0);
}

/// Gives the program's log.
std::string expect_success(const std::string& program, const Words& arguments) {
    Child child(program, arguments);
    const int code = child.wait();
    INFO(arguments.front() << ": " << child.out() << child.err());
    CHECK(code == 0);
    return child.err();
}

void expect_readable_traces(const support::TempFolder& folder) {
    const Words traces{folder.path("server.jsonl"), folder.path("ada.jsonl")};
    for (const std::string& trace : traces) {
        for (const char* command : {"check", "show", "stats", "guids"}) expect_success(TRACE_PROGRAM, {command, trace});
    }
    expect_success(TRACE_PROGRAM, Words{"diff"} + traces);
}

TEST_CASE("sheaf-trace reads a reload with calls in flight over a bad link") {
    keep::Keep match({.link = keep::bad_link});
    const keep::MatchClient& ada = match.join("ada");
    for (int number = 0; number < 30; ++number) {
        if (number == 10) match.upgrade();
        keep::mail_of(match.world()).call<&keep::Mail::shout>(number);
        keep::mail_of(ada.world()).call<&keep::Mail::up>(number);
        keep::mail_of(ada.world()).request<&keep::Mail::ask>(number);
        match.step();
    }
    match.converge();
    const auto write = [&](const std::string& name, const Words& lines) {
        std::string text;
        for (const std::string& line : lines) text += line + "\n";
        match.folder.write(name, text);
    };
    write("server.jsonl", match.trace());
    write("ada.jsonl", ada.trace());
    expect_readable_traces(match.folder);
}

TEST_CASE("the programs run all of a rebuilt file's code, and can go back") {
    const Install install;
    ServerChild server(install.server() + Words{"--trace", install.path("server.jsonl"), "--record",
                                                install.path("match.replay"), "--profile"});
    ClientChild ada(server, "ada", install.client() + Words{"--trace", install.path("ada.jsonl")});
    measure(server, ada, 1, "1111");

    install.overwrite(bytes_of(SECOND_PROBE));
    measure(server, ada, 2, "1111");
    server.type("reload probe\n");
    ada.wait_for("reads 2 of 100 in build 2222");
    measure(server, ada, 3, "2222");

    install.replace(bytes_of(FIRST_PROBE));
    server.type("reload probe\n");
    ada.wait_for("reads 3 of 100 in build 1111");
    measure(server, ada, 4, "1111");
    quit(server, ada);

    expect_readable_traces(install);
    CHECK_THAT(server.err(), ContainsSubstring("the replay ends here"));
    const Words replay{"--replay", install.path("match.replay"), "--speed", "max"};
    CHECK_THAT(expect_success(CLIENT_PROGRAM, replay + install.client()),
               ContainsSubstring("reads 2 of 100 in build 1111"));
}

TEST_CASE("a file that cannot be loaded leaves the old build running") {
    const Install install;
    ServerChild server(install.server());
    ClientChild ada(server, "ada", install.client());
    measure(server, ada, 1, "1111");

    const std::string second = bytes_of(SECOND_PROBE);
    const auto expect_refusal = [&](const std::string& cause) {
        server.type("reload probe\n");
        server.wait_for(cause);
    };
    install.overwrite(std::string(500, 'x'));
    expect_refusal("it is not a shared library");
    install.overwrite(second.substr(0, second.size() / 2));
    expect_refusal("it is cut short");
    fs::remove(install.path("libprobe.so"));
    expect_refusal("there is no such file");
    server.type("reload prone\n");
    server.wait_for("did you mean probe");

    measure(server, ada, 2, "1111");
    quit(server, ada);
    CHECK(install.hidden_files() == 1);
}

TEST_CASE("A watching server reloads a changed file, and a client whose own file is old is told why it must leave") {
    const Install install;
    const Install elsewhere;
    ServerChild server(install.server() + Words{"--watch"});
    ClientChild ada(server, "ada", install.client());
    ClientChild bob(server, "bob", elsewhere.client());
    bob.wait_for("reads 0");
    measure(server, ada, 1, "1111");

    install.replace(bytes_of(SECOND_PROBE));
    ada.wait_for("reads 1 of 100 in build 2222");
    CHECK(bob.wait() == 1);
    CHECK_THAT(bob.err(), ContainsSubstring("the server has reloaded the module probe") &&
                              ContainsSubstring(elsewhere.path("libprobe.so") + " is still the old one"));
    measure(server, ada, 2, "2222");
    quit(server, ada);
}

TEST_CASE("hidden copies do not pile up, and a client that is behind finds the server's build among them") {
    const Install install;
    ServerChild server(install.server());
    ClientChild ada(server, "ada", install.client());
    const std::string second = bytes_of(SECOND_PROBE);
    measure(server, ada, 100, "1111");
    for (int round = 1; round <= 6; ++round) {
        install.overwrite(second + std::string(round, '\0'));
        ada.signal(SIGSTOP);
        server.type("reload probe\nmeasure " + std::to_string(round) + "\n");
        server.wait_for("reads " + std::to_string(round) + " of");
        install.overwrite("the linker is at work again");
        ada.signal(SIGCONT);
        CHECK(ada.wait_for("reads " + std::to_string(round) + " of 100 in build ") == "2222");
    }
    quit(server, ada);
    CHECK(install.hidden_files() == 4);
}

TEST_CASE("a feature that is unloaded and activated again runs its rebuilt module on every side") {
    const Install install;
    ServerChild server(install.content());
    ClientChild ada(server, "ada", install.content());
    server.type("feature activate greeting\n");
    ada.wait_for("hello from build 1");
    measure(server, ada, 1, "1111");

    install.overwrite(bytes_of(SECOND_PROBE));
    server.type("feature deactivate greeting\nfeature unload greeting\n");
    if (GENERATE(false, true)) {
        server.type("feature load greeting\n");
        ada.wait_for("reloaded the module probe");
    }
    server.type("feature activate greeting\n");
    server.wait_for("hello from build 2");
    ada.wait_for("hello from build 2");
    measure(server, ada, 2, "2222");
    quit(server, ada);
}

TEST_CASE("a feature whose rebuilt module cannot run from a copy is refused") {
    // No copy fits beside a name this long, which stands in for a folder that even root cannot write.
    const std::string module(230, 'p');
    const Install install;
    install.write("lib" + module + ".so", bytes_of(FIRST_PROBE));
    install.write("features/long.toml", "format = 1\nmodule = \"" + module + "\"\n");
    ServerChild server(install.content());
    server.type("feature load long\nfeature unload long\nfeature activate long\n");
    server.wait_for("feature long is active");

    fs::rename(install.write("linking", bytes_of(SECOND_PROBE)), install.path("lib" + module + ".so"));
    server.type("feature deactivate long\nfeature unload long\nfeature activate long\n");
    server.wait_for("has changed, but its old build would run");
    server.type("quit\n");
    CHECK(server.wait() == 0);
}

TEST_CASE("a module that another links is never run in two builds") {
    const Install install;
    ServerChild server(install.server());
    install.overwrite(bytes_of(SECOND_PROBE));
    SECTION("the other is loaded first") {
        server.type("feature activate user\n");
        server.wait_for("feature user is active");
        server.type("reload probe\n");
        server.wait_for("the module probe_user builds on it");
    }
    SECTION("the other comes after the reload") {
        server.type("reload probe\nfeature activate user\n");
        server.wait_for("it links libprobe.so, and would get the build from before the reload");
    }
    server.type("quit\n");
    CHECK(server.wait() == 0);
}

}  // namespace files_test

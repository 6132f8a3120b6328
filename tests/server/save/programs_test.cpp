#include "catch.hpp"
#include "child.hpp"
#include "temp_folder.hpp"

#include <sheaf/readers/dump_reader.hpp>
#include <sheaf/readers/json_reader.hpp>
#include <sheaf/server/detail/save_file.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <random>
#include <thread>

// Saves and reloads in the real programs.
namespace save_programs_test {

using namespace process;
namespace fs = std::filesystem;

const Words mint{"--module", MINT_MODULE};

struct Bank : support::TempFolder {
    std::string file = path("bank.save");
    Words flags = mint + Words{"--save", file, "--set", "busy=1", "--tick-rate", "1000"};

    /// Starts a server on the save, and gives the number of cheques in its books.
    [[nodiscard]] int audit() const {
        ServerChild server(flags + Words{"--ticks", "0", "--at", "0:audit"});
        const int cheques = std::stoi(server.wait_for("books balance after "));
        CHECK(server.wait() == 0);
        return cheques;
    }
};

void check_refusal(const std::string& program, const Words& arguments, int exit_code, const std::string& cause) {
    Child child(program, arguments);
    CHECK(child.wait() == exit_code);
    CHECK_THAT(child.err(), ContainsSubstring(cause));
    CHECK(std::ranges::count(child.err(), '\n') == 1);
}

TEST_CASE("A server that is killed at 200 random moments always leaves a whole save") {
    const Bank bank;
    std::mt19937 dice(std::random_device{}());
    int stored = 0;
    int kills_in_a_write = 0;
    for (int round = 0; round < 200; ++round) {
        CAPTURE(round);
        // Every other round is killed without waiting for a save, some of them while they recover from the last kill.
        const bool awaits_save = round % 2 == 1;
        Child server(SERVER_PROGRAM, bank.flags + Words{"--port", "0", "--autosave", "0.001", "--at", "0:audit"} +
                                         (awaits_save ? Words{"--at", "2:edition", "--at", "2:save"} : Words{}));
        if (round % 10 != 8) {
            const std::string books = server.wait_for("books ");
            REQUIRE_THAT(books, ContainsSubstring("balance after "));
            const int found = std::stoi(books.substr(books.rfind(' ')));
            REQUIRE(found >= stored);
            stored = found;
        }
        if (awaits_save) {
            server.wait_for("saved");
            const int saved = std::stoi(server.wait_for("edition 1 after "));
            REQUIRE(saved > stored);
            stored = saved;
        }
        std::this_thread::sleep_for(std::chrono::microseconds(dice() % 12'000));
        server.signal(SIGKILL);
        REQUIRE(server.wait() == -SIGKILL);
        kills_in_a_write += fs::exists(bank.file + "-journal") ? 1 : 0;
    }
    CHECK(bank.audit() >= stored);
    CHECK(kills_in_a_write > 0);
}

TEST_CASE("A stop signal saves, and a second server is refused meanwhile") {
    const Bank bank;
    ServerChild server(bank.flags + Words{"--at", "5:audit"});
    const int cheques = std::stoi(server.wait_for("books balance after "));
    check_refusal(SERVER_PROGRAM, bank.flags + Words{"--port", "0", "--trace", bank.path("trace")}, 2,
                  bank.file + ": another server has it open");
    CHECK_FALSE(fs::exists(bank.path("trace")));
    server.signal(SIGTERM);
    CHECK(server.wait() == 0);
    CHECK(cheques > 0);
    CHECK(bank.audit() >= cheques);
}

TEST_CASE("A server that fails to start leaves the save as it was") {
    const Bank bank;
    CHECK(bank.audit() == 0);
    const std::string before = bank.read("bank.save");
    const ServerChild other(mint);
    const std::string port = other.address().substr(other.address().find(':') + 1);
    check_refusal(SERVER_PROGRAM, bank.flags + Words{"--port", port}, 1, other.address());
    check_refusal(SERVER_PROGRAM, bank.flags + Words{"--level", "cellar"}, 2, "cellar");
    check_refusal(SERVER_PROGRAM, bank.flags + Words{"--autosave", "-1"}, 2, "autosave");
    CHECK((bank.read("bank.save") == before));

    check_refusal(SERVER_PROGRAM, mint + Words{"--autosave", "5"}, 2, "--save");
    check_refusal(SERVER_PROGRAM, mint + Words{"--save", ""}, 2, "--save");
    check_refusal(SERVER_PROGRAM, mint + Words{"--save", bank.write("notes", "milk")}, 2,
                  "notes: it is not a Sheaf save");
}

TEST_CASE("A full disk warns, keeps the save before, and makes the exit code 1") {
    const Bank bank;
    CHECK(ServerChild(bank.flags + Words{"--ticks", "3"}).wait() == 0);
    const int cheques = bank.audit();
    // In blocks of 512 bytes: no journal at all, a part of one, or a whole one and only a part of the save.
    const std::string limit = GENERATE(as<std::string>(), "0", "20", "50");
    Child server("/bin/sh", Words{"-c", "ulimit -f " + limit + R"(; exec "$0" "$@")", SERVER_PROGRAM} + bank.flags +
                                Words{"--port", "0", "--autosave", "0.02"});
    CHECK_THAT(server.wait_for("cannot write the save " + bank.file), ContainsSubstring("tries again"));
    server.type("audit\nquit\n");
    server.wait_for("books balance");
    CHECK(server.wait() == 1);
    CHECK(bank.audit() == cheques);
}

/// No file of this process may grow past the limit while this lives.
class FileSizeLimit {
public:
    explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limit{bytes, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }
    FileSizeLimit(const FileSizeLimit&) = delete;
    FileSizeLimit& operator=(const FileSizeLimit&) = delete;
    ~FileSizeLimit() {
        setrlimit(RLIMIT_FSIZE, &before_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    void (*handler_)(int);
    rlimit before_{};
};

TEST_CASE("A save file takes writes again once the disk has room") {
    using Records = std::vector<sheaf::SaveRecord>;
    const Bank bank;
    const auto store = sheaf::open_save_file(bank.file).value();
    const Records before = GENERATE(Records{}, Records{{1, "game", "small"}});
    if (!before.empty()) REQUIRE(store->write(before));
    const Records after{{1, "game", "changed"}, {2, "game", std::string(200'000, 'x')}};
    const auto write_within = [&](rlim_t bytes) {
        const FileSizeLimit limit(bytes);
        return store->write(after);
    };
    for (const rlim_t bytes : {0, 6000, 100'000}) {
        CHECK_FALSE(write_within(bytes));
        CHECK((store->read("game").value() == before));
    }
    REQUIRE(store->write(after));
    CHECK((sheaf::detail::read_save_file(bank.file).value() == after));
}

TEST_CASE("sheaf-trace prints the save of a running server as JSON") {
    const Bank bank;
    ServerChild server(bank.flags + Words{"--autosave", "0.01", "--at", "2:save"});
    server.wait_for("saved");
    Child printer(TRACE_PROGRAM, {"save", bank.file});
    REQUIRE(printer.wait() == 0);
    std::string error;
    const sheaf::Value json = sheaf::detail::parse_json(printer.out(), error).value();
    std::int64_t money = 0;
    for (const sheaf::Value& record : *json.find("sections")->find("world/empty")->as<sheaf::Value::List>()) {
        for (const auto& [name, value] : *record.find("values")->as<sheaf::Value::Record>()) {
            if (name != "balance" && name != "amount") continue;
            money += value.as<std::int64_t>() != nullptr ? *value.as<std::int64_t>()
                                                         : static_cast<std::int64_t>(*value.as<std::uint64_t>());
        }
    }
    CHECK(money == 200'000);

    Child game(TRACE_PROGRAM, {"save", bank.file, "--section", "game"});
    CHECK(game.wait() == 0);
    CHECK_THAT(game.out(), ContainsSubstring("Ledger") && !ContainsSubstring("Account"));
    check_refusal(TRACE_PROGRAM, {"save", bank.file, "--section", "name/ada"}, 2, "no section name/ada");
    check_refusal(TRACE_PROGRAM, {"save", bank.write("notes", "milk")}, 2, "not a Sheaf save");
    check_refusal(TRACE_PROGRAM, {"show", bank.file}, 2, "sheaf-trace save");
    check_refusal(TRACE_PROGRAM, {"compare", bank.file, bank.file}, 2, "sheaf-trace save");
}

struct Workshop : support::TempFolder {
    Workshop() { link(MINT_MODULE); }

    void link(const std::string& build) const { fs::copy_file(build, module, fs::copy_options::overwrite_existing); }
    [[nodiscard]] Words side(const std::string& name) const { return {"--module", module, "--dump-state", path(name)}; }

    std::string module = path("libmint.so");
};

TEST_CASE("The console reloads a module from its file, or says why not") {
    const Workshop shop;
    ServerChild server(shop.side("server") + Words{"--at", "1:reload mint", "--at", "2:edition"});
    server.wait_for("edition 1");
    CHECK_THAT(server.out(), ContainsSubstring("reloaded the module mint\n"));
    shop.write("libmint.so", "not a library");
    server.type("reload mint\nreload mind\n");
    CHECK_THAT(server.wait_for("error: cannot reload the module mint: "), ContainsSubstring("not a shared library"));
    CHECK_THAT(server.wait_for("error: cannot reload the module mind: "), ContainsSubstring("no module named"));
    shop.link(EDITED_MINT_MODULE);
    server.type("reload mint\nedition\nquit\n");
    server.wait_for("edition 2");
    CHECK(server.wait() == 0);
}

TEST_CASE("A watching server reloads each whole new build under a client, and reports a broken one once") {
    const Workshop shop;
    ServerChild server(shop.side("server") + Words{"--watch"});
    ClientChild ada(server, "ada", shop.side("ada"));
    server.wait_for("ada joined");

    shop.write("libmint.so", shop.read("libmint.so").substr(0, 5000));
    CHECK_THAT(server.wait_for("cannot reload the module mint: "), ContainsSubstring("cut short"));
    shop.link(EDITED_MINT_MODULE);
    server.wait_for("reloaded the module mint");
    server.type("edition\nquit\n");
    server.wait_for("edition 2");
    CHECK(server.wait() == 0);
    CHECK(ada.wait() == 0);
    CHECK(server.err().find("cannot reload") == server.err().rfind("cannot reload"));
    CHECK(sheaf::detail::compare_dumps(shop.read("server"), shop.read("ada")) == Words{});
}

}  // namespace save_programs_test

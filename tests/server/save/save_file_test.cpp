#include "catch.hpp"
#include "mint.hpp"
#include "temp_folder.hpp"

#include <sheaf/server/detail/save_file.hpp>
#include <sheaf/testing.hpp>

#include <sqlite3.h>

#include <algorithm>

namespace save_file_test {

using namespace sheaf;
using Records = std::vector<SaveRecord>;
namespace fs = std::filesystem;

Records sorted_section(SaveStore& store, const std::string& section) {
    Records records = store.read(section).value();
    std::ranges::sort(records, {}, &SaveRecord::id);
    return records;
}

void run_sql(const std::string& file, const char* statements) {
    sqlite3* database = nullptr;
    REQUIRE(sqlite3_open(file.c_str(), &database) == SQLITE_OK);
    CHECK(sqlite3_exec(database, statements, nullptr, nullptr, nullptr) == SQLITE_OK);
    sqlite3_close(database);
}

/// A save of several pages, which no store has open.
struct Saved : support::TempFolder {
    Saved() {
        for (std::uint64_t id = 1; id <= 100; ++id)
            records.push_back({id, id % 2 == 0 ? "game" : "name/ada", "record " + std::string(100, 'x')});
        open_save_file(file).value()->write(records).value();
    }

    void check_refused(const std::string& cause) const {
        const std::string before = read("world.save");
        for (const std::string& error : {open_save_file(file).error(), detail::read_save_file(file).error()})
            CHECK_THAT(error, ContainsSubstring("cannot open the save " + file + ": ") && ContainsSubstring(cause));
        CHECK((read("world.save") == before));
    }

    std::string file = path("world.save");
    Records records;
};

TEST_CASE("Both stores replace, move and erase records") {
    const support::TempFolder folder;
    const auto store = GENERATE(false, true) ? open_save_file(folder.path("sävé")).value() : make_memory_save_store();
    const std::string odd("identity/\0\xff'", 12);
    const SaveRecord large{(std::uint64_t{1} << 63U) - 1, odd, std::string(100'000, '\0')};
    CHECK(store->read("game").value().empty());
    REQUIRE(store->write(Records{{1, "game", "a"}, {2, "game", "b"}, {3, "game", "c"}, large}));
    REQUIRE(store->write(Records{{1, "game", "A"}, {2, "name/ada", "B"}, {.id = 3}, {.id = 99}}));
    CHECK(sorted_section(*store, "game") == Records{{1, "game", "A"}});
    CHECK(sorted_section(*store, "name/ada") == Records{{2, "name/ada", "B"}});
    CHECK(sorted_section(*store, odd) == Records{large});
    CHECK(sorted_section(*store, "identity/").empty());
}

TEST_CASE("A missing or an empty file is a new save, and opening it writes nothing") {
    const support::TempFolder folder;
    CHECK(open_save_file(folder.path("missing")).value()->read("game").value().empty());
    CHECK_FALSE(fs::exists(folder.path("missing")));
    const std::string empty = folder.write("empty", "");
    CHECK(open_save_file(empty).value()->read("game").value().empty());
    CHECK(folder.read("empty").empty());
    REQUIRE(open_save_file(empty).value()->write(Records{{1, "game", "a"}}));
    CHECK(detail::read_save_file(empty).value() == Records{{1, "game", "a"}});

    CHECK_THAT(open_save_file(folder.path("none/save")).error(), ContainsSubstring("its folder does not exist"));
    CHECK_THAT(open_save_file(folder.root()).error(), ContainsSubstring("it is a folder"));
    CHECK_FALSE(detail::read_save_file(folder.path("missing")));
    CHECK_FALSE(fs::exists(folder.path("missing")));
}

TEST_CASE("A file that is not a whole save of a known format is refused by name, and left as it was") {
    const Saved saved;
    std::string bytes = saved.read("world.save");
    REQUIRE(open_save_file(saved.file));
    REQUIRE((saved.read("world.save") == bytes));

    SECTION("cut short") {
        for (const std::size_t size :
             {std::size_t{1}, std::size_t{99}, std::size_t{4096}, bytes.size() - 4096, bytes.size() - 1}) {
            CAPTURE(size);
            saved.write("world.save", bytes.substr(0, size));
            saved.check_refused("cut short");
        }
    }
    SECTION("a bit of a record") {
        bytes[bytes.rfind("record x") + 9] ^= 1;
        saved.write("world.save", bytes);
        saved.check_refused("the checksum of record");
    }
    SECTION("a record under another player") {
        run_sql(saved.file, "UPDATE records SET section = 'name/bob' WHERE id = 1");
        saved.check_refused("the checksum of record 1 ");
    }
    SECTION("no database") {
        saved.write("world.save", "shopping list");
        saved.check_refused("it is not a Sheaf save");
    }
    SECTION("another program's") {
        fs::remove(saved.file);
        run_sql(saved.file, "PRAGMA journal_mode = WAL; CREATE TABLE records (title)");
        saved.check_refused("another program's database");
    }
    SECTION("newer") {
        run_sql(saved.file, "PRAGMA user_version = 2");
        saved.check_refused("format 2, which is newer");
    }
    SECTION("without its table") {
        run_sql(saved.file, "DROP TABLE records");
        saved.check_refused("damaged");
    }
    SECTION("with a view that never ends") {
        run_sql(saved.file,
                "DROP TABLE records; CREATE VIEW records AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 "
                "FROM n) SELECT id, '' AS section, '' AS data, 0 AS checksum FROM n");
        saved.check_refused("damaged");
    }
}

TEST_CASE("A changed byte anywhere in a save is refused, or changes no record") {
    const Saved saved;
    const std::string bytes = saved.read("world.save");
    int refused = 0;
    // Each page begins with its structure.
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        if (at >= 100 && at % 4096 >= 24 && at % 61 != 0) continue;
        std::string damaged = bytes;
        damaged[at] = static_cast<char>(damaged[at] ^ (1 << (at % 8)));
        saved.write("world.save", damaged);
        const auto store = open_save_file(saved.file);
        CAPTURE(at);
        if (store) {
            Records found = sorted_section(**store, "game");
            for (const SaveRecord& each : sorted_section(**store, "name/ada")) found.push_back(each);
            std::ranges::sort(found, {}, &SaveRecord::id);
            REQUIRE((found == saved.records));
        } else {
            ++refused;
        }
        REQUIRE((saved.read("world.save") == damaged));
    }
    CHECK(refused > 100);
}

TEST_CASE("A save that a store has open is refused to another, but can be read") {
    const Saved saved;
    auto first = open_save_file(saved.file).value();
    CHECK(open_save_file(saved.file).error() == "cannot open the save " + saved.file + ": another server has it open");
    CHECK(detail::read_save_file(saved.file).value() == saved.records);
    first.reset();
    CHECK(open_save_file(saved.file));
}

TEST_CASE("A link leads to the same lock, even before the save exists", "[linux]") {
    const support::TempFolder folder;
    fs::create_symlink("world.save", folder.path("link"));
    fs::create_directory_symlink(".", folder.path("here"));
    const auto first = open_save_file(folder.path("link")).value();
    CHECK_THAT(open_save_file(folder.path("here/world.save")).error(), ContainsSubstring("another server"));
    REQUIRE(first->write(Records{{1, "game", "a"}}));
    CHECK(fs::is_symlink(folder.path("link")));
    CHECK_THAT(open_save_file(folder.path("world.save")).error(), ContainsSubstring("another server"));
}

TEST_CASE("A save with a hard link is refused under each of its names", "[linux]") {
    const Saved saved;
    auto first = open_save_file(saved.file).value();
    fs::create_hard_link(saved.file, saved.path("twin"));
    CHECK_THAT(open_save_file(saved.path("twin")).error(), ContainsSubstring("twin: it has a hard link"));
    first.reset();
    CHECK_THAT(open_save_file(saved.file).error(), ContainsSubstring("it has a hard link"));
    CHECK(detail::read_save_file(saved.file).value() == saved.records);
    fs::remove(saved.path("twin"));
    CHECK(open_save_file(saved.file));
}

TEST_CASE("A place that cannot be written is an error at the start", "[linux]") {
    CHECK_THAT(open_save_file("/proc/world.save").error(), ContainsSubstring("no file can be created in its folder"));
    CHECK_THAT(open_save_file("/dev/null").error(), ContainsSubstring("not a regular file"));

    const Saved saved;
    for (const std::string& place : {saved.file, saved.root()}) {
        fs::permissions(place, fs::perms::owner_write, fs::perm_options::remove);
        // The superuser may write anyway.
        const bool is_writable =
            static_cast<bool>(std::ofstream(place == saved.file ? place : place + "/probe", std::ios::app));
        CHECK(static_cast<bool>(open_save_file(saved.file)) == is_writable);
        CHECK(detail::read_save_file(saved.file));
        fs::permissions(place, fs::perms::owner_write, fs::perm_options::add);
    }
}

TEST_CASE("A file that appears under a new save's name is not written over") {
    const support::TempFolder folder;
    const auto store = open_save_file(folder.path("world.save")).value();
    folder.write("world.save", "a backup");
    CHECK_THAT(store->write(Records{{1, "game", "a"}}).error(), ContainsSubstring("another program"));
    CHECK(folder.read("world.save") == "a backup");
}

TEST_CASE("No other output of a server may go to its save") {
    const support::TempFolder folder;
    testing::MatchOptions options{.modules = {mint_module()}, .trace = false, .save_file = folder.path("world.save")};
    {
        const testing::Match match(options);
        REQUIRE(match.server().save());
        CHECK_THAT(match.server().execute("trace to " + options.save_file).text, ContainsSubstring("cannot also be"));
    }
    const std::string before = folder.read("world.save");
    for (const auto output : {&ServerOptions::trace_file, &ServerOptions::dump_file, &ServerOptions::record_file}) {
        options.configure_server = [&](ServerOptions& server) { server.*output = folder.path("./world.save"); };
        CHECK_THROWS_WITH(testing::Match(options), ContainsSubstring("cannot also be"));
    }
    CHECK((folder.read("world.save") == before));
}

}  // namespace save_file_test

#include "content_rig.hpp"

#include <sys/wait.h>

#include <cstdlib>

namespace sheaf_check {
using namespace content_rig;

struct Run {
    int exit_code = 0;
    std::string out;
    std::string err;
};

Run run(const Folder& folder, const std::string& arguments) {
    const std::string command = "cd '" + folder.path() + "' && '" SHEAF_CHECK_FILE "' " + arguments + " >out 2>err";
    const int status = std::system(command.c_str());
    return {WEXITSTATUS(status), read_file(folder.path("out")), read_file(folder.path("err"))};
}

Run check(const Folder& folder, const std::string& files) {
    return run(folder, "--module '" SHEAF_TOWN_FILE "' " + files);
}

constexpr const char* gate = "format = 1\n[[actor]]\nname = 'Tür'\nclass = 'Gate'\n";

TEST_CASE("sheaf-check prints what it read of levels and features") {
    const Folder folder;
    folder.write("a.toml", std::string(gate) + "width = 2.50\nlock = { code = 0x10 }\nlocation = [1, 2.0, 3]");
    folder.write("base.toml", "format = 1\nmodule = 'boats'");
    folder.write("b.toml", "format = 1\ndepends_on = ['base']\n" + add_component("Boat", "Lamp"));
    const Run result = check(folder, "a.toml b.toml");
    CHECK(result.exit_code == 0);
    CHECK(result.err.empty());
    CHECK(result.out.starts_with("a.toml: a level with 1 actor, checksum "));
    CHECK_THAT(result.out, ContainsSubstring("\n  actor \"Tür\": Gate\n    location = [1, 2, 3]\n    lock.code = 16\n"
                                             "    width = 2.5\nb.toml: a feature with 1 action, checksum "));
    CHECK(result.out.ends_with(
        "\n  depends on \"base\"\n  action AddComponent\n    actor = \"Boat\"\n    component = \"Lamp\"\n"));
}

TEST_CASE("sheaf-check gives one line for a bad file, goes on, and exits 2") {
    const Folder folder;
    folder.write("bad.toml", std::string(gate) + "opne = true");
    folder.write("good.toml", gate);
    const Run result = check(folder, "bad.toml none.toml good.toml");
    CHECK(result.exit_code == 2);
    CHECK(result.err ==
          "bad.toml:5: Gate has no property or field \"opne\"; did you mean open?\nnone.toml: there is no such file\n");
    CHECK(result.out.starts_with("good.toml: "));
}

TEST_CASE("sheaf-check runs a module's level checks, which a game does not have") {
    const Folder folder;
    folder.write("locked.toml", std::string(gate) + "open = true\nlock.code = 1");
    folder.write("ruin.toml", std::string(gate) + "health = 0");
    const Run locked = check(folder, "locked.toml");
    CHECK(locked.exit_code == 2);
    CHECK(locked.err == "locked.toml:3: Tür: it is open but locked\n");
    const Run ruin = check(folder, "ruin.toml");
    CHECK(ruin.exit_code == 0);
    CHECK(ruin.err == "warning: ruin.toml:3: Tür: it is in ruins\n");
    CHECK(Rig().engine.find_subsystem<LevelCheck>() == nullptr);
}

TEST_CASE("level checks start no gameplay and leave nothing behind") {
    Engine engine({.modules = {town_module()}, .is_editor = true});
    CHECK(LevelCheck::run_all(engine, *load_level(engine, "square")).findings.empty());
    CHECK(journal(engine).lines.empty());
    CHECK(engine.find_object("town/square") == nullptr);
}

TEST_CASE("sheaf-check has a version and help, and refuses bad usage in one line") {
    const Folder folder;
    CHECK(run(folder, "--version").out == "sheaf-check " SHEAF_SDK_VERSION "\n");
    CHECK(run(folder, "--help").exit_code == 0);
    for (const char* arguments : {"", "--nonsense a.toml", "--content nowhere a.toml", "--module libnone.so a.toml"}) {
        const Run result = run(folder, arguments);
        CHECK(result.exit_code == 2);
        CHECK(result.err.starts_with("sheaf-check: "));
        CHECK(std::ranges::count(result.err, '\n') == 1);
    }
}

}  // namespace sheaf_check

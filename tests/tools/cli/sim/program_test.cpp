#include <catch.hpp>
#include <child.hpp>
#include <temp_folder.hpp>

#include <filesystem>
#include <string>

namespace sim_program {

using process::Child;
using process::Words;
using process::operator+;

/// The last column of that member's row in the table of receipts.
std::string receivers_of(const std::string& member, const std::string& report) {
    const std::size_t row = report.find("\n" + member + " ");
    if (row == std::string::npos) return "no such row";
    const std::string line = report.substr(row + 1, report.find('\n', row + 1) - row - 1);
    return line.substr(line.rfind("  ") + 2);
}

std::string report_of_sound(const Words& arguments) {
    const support::TempFolder folder;
    Child sim(SIM_PROGRAM, arguments + Words{"--seeds", "1..4", "--ticks", "150", "--strict", "--hang-limit", "60",
                                             "--traces", folder.path("traces")});
    const int exit_code = sim.wait();
    INFO(sim.out() << sim.err());
    CHECK(exit_code == 0);
    CHECK(sim.out().ends_with("\n4 seeds, 0 failures\n"));
    CHECK_THAT(sim.out(), !ContainsSubstring("note: "));
    CHECK(!std::filesystem::exists(folder.path("traces")));
    return sim.out();
}

TEST_CASE("sheaf-sim passes the starter, which has no game mode and no bots") {
    CHECK(receivers_of("ScoreSubsystem.total", report_of_sound({"--module", STARTER_MODULE})) == "others");
}

TEST_CASE("sheaf-sim passes the card game, and shows that a hand is private") {
    const std::string report = report_of_sound({"--module", CARDS_MODULE, "--secret", "Seat.hand"});
    CHECK(receivers_of("Seat.hand", report) == "owner");
    CHECK(receivers_of("TurnSubsystem.to_play", report) == "others");
}

TEST_CASE("sheaf-sim passes the card game on a listen server, where a bot's seat may arrive before the table") {
    const support::TempFolder folder;
    Child sim(SIM_PROGRAM,
              {"--module", CARDS_MODULE, "--mode", "listen", "--seeds", "32", "--traces", folder.path("traces")});
    CHECK(sim.wait() == 0);
    CHECK(sim.out().ends_with("\n1 seed, 0 failures\n"));
}

TEST_CASE("sheaf-sim passes the arena") {
    const std::string report = report_of_sound({"--module", ARENA_MODULE, "--secret", "ArenaPawn.inventory"});
    CHECK(receivers_of("ArenaPawn.location", report) == "owner, others");
    CHECK_THAT(receivers_of("ArenaPawn.steer", report), ContainsSubstring(" run, ") && ContainsSubstring(" refused"));
}

TEST_CASE("sheaf-sim passes the RPG") {
    const std::string report =
        report_of_sound({"--module", RPG_MODULE, "--secret", "Hero.gold", "--login", "calling=knight"});
    CHECK(receivers_of("Hero.gold", report) == "owner");
    CHECK(receivers_of("Hero.calling", report) == "owner, party, others");
}

#ifdef DERBY_MODULE
TEST_CASE("sheaf-sim passes the derby") {
    CHECK(receivers_of("Launcher.reloading", report_of_sound({"--module", DERBY_MODULE})) == "owner");
}
#endif

TEST_CASE("sheaf-sim exits with 1 for a failure, and writes its test and its traces") {
    const support::TempFolder folder;
    Child sim(SIM_PROGRAM, {"--module", CARDS_MODULE, "--secret", "TurnSubsystem.to_play", "--set", "a=\"b\"",
                            "--seeds", "7..9", "--traces", folder.root()});
    CHECK(sim.wait() == 1);
    CHECK_THAT(sim.out(), ContainsSubstring("seed 7: ") && ContainsSubstring("the secret TurnSubsystem.to_play") &&
                              ContainsSubstring("  test: " + folder.path("seed-7/replay_test.cpp")));
    CHECK(sim.out().ends_with("\n1 seed, 1 failure\n"));
    CHECK_THAT(folder.read("seed-7/replay_test.cpp"),
               ContainsSubstring(std::string("load_module_file(\"") + CARDS_MODULE + "\")") &&
                   ContainsSubstring("options.settings[\"a\"] = R\"(\"b\")\";") &&
                   ContainsSubstring("options.first_seed = 7;") && ContainsSubstring(" joins\",\n"));
    CHECK_THAT(folder.read("seed-7/server.jsonl"), ContainsSubstring("to_play"));
    CHECK_THAT(folder.read("seed-7/server.log"), ContainsSubstring("joined"));
    CHECK_THAT(folder.read("seed-7/CMakeLists.txt"), ContainsSubstring("replay_test.cpp"));
}

TEST_CASE("sheaf-sim exits with 2 for bad usage, with one line that names the cause") {
    const auto check = [](const Words& arguments, const std::string& cause) {
        Child sim(SIM_PROGRAM, arguments);
        CHECK(sim.wait() == 2);
        CHECK_THAT(sim.err(), ContainsSubstring(cause));
        CHECK(sim.err().find('\n') == sim.err().size() - 1);
    };
    const Words rpg{"--module", RPG_MODULE, "--ticks", "20"};
    check({"--module", "missing.so"}, "missing.so");
    check({"--level", "camp"}, "--module");
    check(rpg + Words{"--threads", "2"}, "--threads");
    check(rpg + Words{"--seeds", "9..3"}, "\"9..3\" is not a seed");
    check(rpg + Words{"--level", "cmap"}, "cmap");
    check(rpg + Words{"--travel", "moon"}, "moon");
    check(rpg + Words{"--feature", "wings"}, "wings");
    check(rpg + Words{"--skip", "Shop.steal"}, "Shop.steal");
    check(rpg + Words{"--secret", "Hero.silver"}, "Hero.silver");
    check(rpg + Words{"--tick-rate", "0"}, "tick rate");
    check(rpg + Words{"--hang-limit", "nan"}, "hang limit");
    check(rpg + Words{"--login", "calling=cook"}, "no player could join: refused: the login option calling");
}

}  // namespace sim_program

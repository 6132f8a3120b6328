#include "catch.hpp"
#include "classes/class_match.hpp"
#include "classes/specimens.hpp"

namespace sheaf::bench {
namespace {

constexpr Scene small_setting{"broadcast", 20, 2, 5};

void play_ticks(ClassMatch& match, int ticks) {
    for (; ticks > 0; --ticks) {
        match.tick_server();
        match.tick_clients();
    }
}

template <class T>
T& last_copy(ClassMatch& match) {
    return *match.match().clients().back()->world().actors<T>().back();
}

}  // namespace

TEST_CASE("each row of the real classes sends its changes, and ends exact") {
    for (const ClassRow& row : class_rows(small_setting)) {
        CAPTURE(row.name);
        ClassMatch match(row);
        const std::uint64_t before = match.match().server().counters().bytes_sent;
        play_ticks(match, 10);
        const auto bytes = static_cast<double>(match.match().server().counters().bytes_sent - before);
        CHECK(bytes >= 10 * row.updates_per_tick());
        CHECK(match.find_fault().value_or("") == "");
    }
}

TEST_CASE("a wrong value in any part of a real class is found") {
    using Spoil = void (*)(ClassMatch&);
    const auto [row, spoil] = GENERATE(table<std::string, Spoil>({
        {"flat", [](ClassMatch& match) { ++last_copy<Specimen>(match).yaw; }},
        {"owner-only", [](ClassMatch& match) { ++last_copy<ArmedSpecimen>(match).ammo; }},
        {"component", [](ClassMatch& match) { ++last_copy<ComponentSpecimen>(match).motion->yaw; }},
        {"subobjects", [](ClassMatch& match) { ++last_copy<Assembly>(match).components<Part>().back()->wear; }},
        {"struct", [](ClassMatch& match) { ++last_copy<StatsSpecimen>(match).stats.edit().kills; }},
        {"reliable", [](ClassMatch& match) { last_copy<ReliableCaller>(match).announce(0); }},
        {"pawn",
         [](ClassMatch& match) { ++last_copy<PawnSpecimen>(match).manager->subsystem<MotionSubsystem>()->health; }},
    }));
    CAPTURE(row);
    ClassMatch match(class_row_named(small_setting, row));
    spoil(match);
    CHECK_THAT(match.find_fault().value_or(""), ContainsSubstring("client 1 differs from the server"));
}

TEST_CASE("a row does not count if a call is lost") {
    ClassMatch match(class_row_named(small_setting, "unreliable"));
    match.match().clients().back()->to_client().drop_next(1);
    play_ticks(match, 2);
    CHECK_THAT(match.find_fault().value_or(""), ContainsSubstring("client 1 differs from the server"));
}

}  // namespace sheaf::bench

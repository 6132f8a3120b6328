#include "stage.hpp"

namespace containers {

using namespace sample;

TEST_CASE("Array edits arrive in order, each with its callback") {
    Stage stage;
    auto& items = stage.thing.items;
    items.assign({"a", "b", "c"});
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"added a", "added b", "added c"});

    items.erase(0);
    items.set(0, "B");
    items.insert(1, "between");
    items.insert(0, "first");
    stage.step_and_lose();
    items.push_back("brief");
    stage.step_and_lose();
    items.pop_back();
    converge(stage.match);
    CHECK(copy_of(stage.ada, stage.thing).items.get() == Lines{"first", "B", "between", "c"});
    CHECK(take_journal(stage.ada) == Lines{"removed a", "changed b to B", "added between", "added first"});
    CHECK(count_lines(stage.ada.trace(), {R"("value":"first","order":1048576)"}) == 1);
}

TEST_CASE("Map edits arrive with their callbacks") {
    Stage stage;
    auto& table = stage.thing.table;
    table.set("a", 1);
    table.set("b", 2);
    table.set("c", 3);
    stage.calm();
    table.edit("a") += 10;
    table.erase("b");
    table.erase("c");
    table.set("c", 4);
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"removed c 3", "removed b 2", "changed a 1 to 11", "added c 4"});
    CHECK(copy_of(stage.ada, stage.thing).table.get() == table.get());
    CHECK(count_lines(stage.ada.trace(), {R"("value":["a",11],"keyed":true)"}) == 1);
}

TEST_CASE("An entry that is appended in the tick of a spawn, a join or a reveal appears once") {
    sheaf::testing::MatchOptions lossy = options();
    lossy.link = bad_link();
    lossy.seed = GENERATE(1, 2, 3);
    Stage stage(lossy);
    const MatchClient* watcher = &stage.ada;
    Thing* thing = &stage.thing;
    sheaf::ScopedSubscription on_login;

    SECTION("a spawn") {
        thing = &stage.match.world().spawn<Thing>([](Thing& each) { each.items.push_back("old"); });
        thing->items.push_back("new");
    }
    SECTION("a join") {
        thing->items.push_back("old");
        on_login = stage.match.game().logged_in.subscribe([&](sheaf::Connection&) { thing->items.push_back("new"); });
        watcher = &stage.match.join("late");
    }
    SECTION("a reveal") {
        thing->set_relevance(sheaf::Relevance::owner_only());
        stage.calm();
        thing->items.push_back("old");
        stage.match.step();
        thing->set_relevance(sheaf::Relevance::always());
        thing->items.push_back("new");
    }
    converge(stage.match);
    CHECK(copy_of(*watcher, *thing).items.get() == Lines{"old", "new"});
    CHECK(take_journal(*watcher) == Lines{"begin at x 0", "added old", "added new"});
}

TEST_CASE("Many insertions at one spot report only the new elements") {
    Stage stage;
    stage.thing.items.assign({"head", "tail"});
    stage.calm();
    for (int i = 0; i < 100; ++i) {
        stage.thing.items.insert(1, std::to_string(i));
        stage.match.step();
        REQUIRE(take_journal(stage.ada) == Lines{"added " + std::to_string(i)});
    }
    CHECK(copy_of(stage.ada, stage.thing).items.get() == stage.thing.items.get());
}

TEST_CASE("A client that is past a container's history gets all of it, and loses what is not there") {
    Stage stage;
    stage.thing.items.assign({"stays", "goes"});
    stage.calm();
    stage.thing.items.erase(1);
    for (int round = 0; round < 40; ++round) {
        while (stage.thing.items.size() > 1) stage.thing.items.pop_back();
        for (int i = 0; i < 10; ++i) stage.thing.items.push_back("x");
        stage.step_and_lose();
    }
    stage.thing.items.erase_if([](const std::string& item) { return item == "x"; });
    converge(stage.match);
    CHECK(take_journal(stage.ada) == Lines{"removed goes"});
    CHECK(count_lines(stage.ada.trace(), {R"("replace":true)", "stays"}) == 1);
}

TEST_CASE("A client that joins while a 1 MB array changes converges, and one later edit costs about one entry") {
    Match match({.modules = {game_module()}, .link = {.loss = 0.1, .delay = 50ms}, .trace = false});
    auto& heap = match.world().spawn<Pebble>();
    for (int i = 0; i < 5000; ++i) heap.grains.push_back(std::string(200, static_cast<char>('a' + i % 26)));
    MatchClient& late = match.join("late");
    for (std::size_t i = 0; i < 90; ++i) {
        heap.grains.set(i * 37, "edited");
        heap.grains.erase(i * 41);
        heap.grains.push_back("appended");
        match.step();
    }
    late.set_link({});
    converge(match);

    const Wiretap tap(late);
    heap.grains.set(2500, std::string(200, '!'));
    match.settle();
    CHECK(copy_of(late, heap).grains.get() == heap.grains.get());
    CHECK(tap.bytes() < 230);
}

}  // namespace containers

#include "keep.hpp"

namespace state_test {

using namespace keep;
using sheaf::cast;

template <class T = Box>
T* at(const Keep& match, const std::string& path) {
    return cast<T>(match.engine().find_object(path));
}

TEST_CASE("objects keep their paths, GUIDs and values") {
    Keep match({.link = bad_link});
    const MatchClient& ada = match.join("ada");
    Box& box = match.world().spawn<Box>();
    box.location = sheaf::Vec3(1, 2, 3);
    box.weight = 1.2345;
    box.loot.assign({"rope", "map"});
    box.prices.set("rope", 4);
    box.item = match.engine().table<Item>("items").find("sword");
    box.note = "mine";
    box.undescribed = 9;
    box.set_tick_interval(2s);
    box.twin = Ref<sheaf::Object>(box.add_component<Gem>([](Gem& gem) { gem.carats = 3; }));
    match.placed("chest").twin = Ref<sheaf::Object>(box);
    match.placed("urn").gold = 0;
    match.placed("jar").destroy();
    ada.game().local_players().at(0)->subsystem<Options>()->volume = 11;
    match.step(40);
    match.converge();
    const Lines census = match.census();
    const std::string path = box.path();
    const Ref<Box> outside(box);
    const sheaf::Seconds time = match.world().time();

    match.upgrade();
    CHECK(match.census() == census);
    CHECK(match.world().time() == time);
    CHECK(!outside);
    const Box& after = *at(match, path);
    CHECK(after.is_restored());
    CHECK(after.location.get() == sheaf::Vec3(1, 2, 3));
    CHECK(after.weight.get() == 1.2345);
    CHECK(after.loot.get() == Lines{"rope", "map"});
    CHECK(after.prices.at("rope") == 4);
    CHECK(after.item.get() == match.engine().table<Item>("items").find("sword"));
    CHECK(after.note == "mine");
    CHECK(after.undescribed == 0);
    CHECK(after.tick_interval() == sheaf::Seconds(2));
    CHECK(cast<Gem>(after.twin.get().get())->carats == 3);
    CHECK(match.placed("chest").twin.get().get() == &after);
    CHECK(match.placed("urn").gold == 0);
    CHECK(match.world().level().find_placed("jar") == nullptr);

    match.converge();
    CHECK(ada.find(after)->path() == path);
    CHECK(ada.find(match.placed("urn"))->gold == 0);
    CHECK(ada.world().level().find_placed("jar") == nullptr);
    CHECK(ada.game().local_players().at(0)->subsystem<Options>()->volume == 11);
    CHECK(ada.game().has_first_view());
    for (const Lines& log : {match.log(), ada.log()}) {
        for (const std::string& line : log)
            CHECK_THAT(line, ContainsSubstring("info: ") || ContainsSubstring("Chest.shape"));
    }
    CHECK(match.world().spawn<Box>().net_guid() != after.net_guid());
    match.join("bob");
    match.converge();
}

TEST_CASE("a world's signals can tell a reload from a travel") {
    Keep match;
    std::vector<bool> seen;
    const auto note = [&](sheaf::World& /*world*/) { seen.push_back(match.engine().is_reloading()); };
    const sheaf::ScopedSubscription closing = match.game().world_closing.subscribe(note);
    const sheaf::ScopedSubscription opened = match.game().world_opened.subscribe(note);
    match.upgrade();
    REQUIRE(match.game().travel("empty"));
    match.step();
    CHECK(seen == std::vector{true, true, false, false});
}

TEST_CASE("players keep their actors, groups and views, and do not log in again") {
    Keep match;
    const MatchClient& ada = match.join("ada");
    const MatchClient& bob = match.join("bob");
    ada.connection().join_group("red");
    Box& purse = match.world().spawn<Box>(&match.hero_of("ada"));
    purse.set_subobject_visibility(purse.add_component<Gem>(), sheaf::Visibility::owner_only);
    Box& flag = match.world().spawn<Box>();
    flag.set_group("red");
    flag.set_group("guild", "masons");
    flag.set_relevance(sheaf::Relevance::group());
    bob.connection().set_view_target(&flag);
    cast<Box>(match.world().add_level("cave", {.group = "red"}).find_placed("hoard"))->gold = 50;
    match.hero_of("ada").level = 4;
    match.converge();
    const Lines census = match.census();
    const Lines paths{purse.path(), flag.path()};

    match.upgrade();
    match.converge();
    CHECK(match.census() == census);
    CHECK(journal()["login"] == Numbers{1, 2});
    CHECK(match.game().subsystem<Ledger>()->logins == 2);
    CHECK(match.game().subsystem<Ledger>()->entries == 2);
    const Hero& hero = match.hero_of("ada");
    CHECK(hero.level == 4);
    CHECK(ada.find(hero)->is_locally_owned());
    CHECK(ada.find(hero)->has_player());
    CHECK(ada.connection().view_target() == &hero);
    CHECK(bob.connection().view_target() == at(match, paths[1]));
    CHECK(at(match, paths[0])->owner() == &hero);
    CHECK(ada.find(*at(match, paths[0]))->component<Gem>() != nullptr);
    CHECK(bob.find(*at(match, paths[0]))->component<Gem>() == nullptr);
    CHECK(at(match, paths[1])->group("guild") == "masons");
    CHECK(ada.find(*at(match, paths[1])) != nullptr);
    CHECK(bob.find(*at(match, paths[1])) == nullptr);
    CHECK(cast<Box>(ada.world().find_level("cave")->find_placed("hoard"))->gold == 50);
    CHECK(bob.world().find_level("cave") == nullptr);

    bob.leave();
    match.converge();
    CHECK(match.world().actors<Hero>().size() == 1);
}

TEST_CASE("classes and properties may be added, removed, reordered, renamed and retyped") {
    Keep match;
    const MatchClient& ada = match.join("ada");
    auto& chest = match.placed<first::Chest>("chest");
    chest.removed = 1;
    chest.hits = 2;
    chest.tier = 3;
    chest.shape = 4;
    chest.locks = 5;
    chest.twin = Ref<sheaf::Object>(match.world().spawn<first::Rat>());
    const sheaf::NetGuid barrel = match.world().spawn<first::Barrel>([](Box& box) { box.gold = 6; }).net_guid();
    match.converge();

    match.upgrade();
    match.converge();
    const auto& copy = *ada.find(match.placed<second::Chest>("chest"));
    CHECK(copy.added.get() == "new");
    CHECK(copy.health == 2);
    CHECK(copy.tier.get() == "tier 3");
    CHECK(copy.shape.get() == "round");
    CHECK(match.has_logged("Chest.shape cannot take its earlier value"));
    CHECK(copy.locks == 5);
    CHECK(!copy.twin.get());
    CHECK(ada.world().find_actor<second::Cask>()->gold == 6);
    CHECK(ada.world().find_actor<second::Cask>()->net_guid() == barrel);
    CHECK(ada.world().subsystem<second::Weather>() != nullptr);

    match.upgrade(first_build());
    match.converge();
    CHECK(ada.find(match.placed<first::Chest>("chest"))->locks == 5);
}

TEST_CASE("inits set timers up again, and make nothing twice") {
    Keep match;
    match.join("ada");
    for (const char* command : {"feature activate shine", "feature activate lamps"})
        REQUIRE(match.server().execute(command).ok);
    match.world().find_actor<Lamp>()->gold = 20;
    match.hero_of("ada").component<Glow>()->carats = 2;
    match.step(10);
    const Lines census = match.census();

    for (const int build : {2, 1, 2}) {
        match.upgrade(build == 1 ? first_build() : second_build());
        journal()["timer"].clear();
        match.step(31);
        CHECK(journal()["timer"] == Numbers(10, build));
        CHECK(match.census() == census);
        CHECK(match.world().levels().size() == 2);
        CHECK(match.world().find_actor<Lamp>()->gold == 20);
        CHECK(match.hero_of("ada").component<Glow>()->carats == 2);
        match.converge();
    }
    REQUIRE(match.server().execute("feature deactivate shine").ok);
    match.converge();
    CHECK(match.hero_of("ada").component<Glow>() == nullptr);
}

TEST_CASE("a reload reads tables and levels again") {
    Keep match;
    const MatchClient& ada = match.join("ada");
    match.placed("urn").item = match.engine().table<Item>("items").find("sword");
    match.folder.write("tables/items.toml", "format = 1\n[axe]\nprice = 9\n[sword]\nprice = 31\n");
    match.folder.write("levels/hall.toml", match.folder.read("levels/hall.toml") +
                                               "[[actor]]\nname = \"pot\"\nclass = \"Box\"\ngold = 3\n");
    match.upgrade(first_build());
    match.converge();
    CHECK(ada.find(match.placed("urn"))->item.get()->price == 31);
    CHECK(ada.find(match.placed("pot"))->gold == 3);
}

TEST_CASE("a listen server and a standalone game keep their own player") {
    Keep match({.net_mode = GENERATE(sheaf::NetMode::listen_server, sheaf::NetMode::standalone), .profile = true});
    const std::string name = match.game().connections().at(0)->player_name();
    match.game().local_players().at(0)->subsystem<Options>()->volume = 11;
    match.step(3);
    const Lines census = match.census();
    Mail& mail = mail_of(match.world());
    Numbers answers;
    mail.request<&Mail::ask>(5).then(mail, [&](const Result<int>& answer) { answers.push_back(*answer); });

    match.upgrade();
    match.hero_of(name).set_input(3.0F);
    match.step(30);
    CHECK(answers == Numbers{-5});
    CHECK(match.census() == census);
    CHECK(journal()["login"].size() == 1);
    CHECK(match.hero_of(name).is_locally_owned());
    CHECK_THAT(match.hero_of(name).location.get().x, WithinAbs(3, 0.1));
    CHECK(match.game().local_players().at(0)->subsystem<Options>()->volume == 11);
    CHECK_THAT(match.server().execute("profile").text, ContainsSubstring("Ledger"));
}

TEST_CASE("a level that the game made in code is not set up by the old build's closures") {
    Keep match({.net_mode = sheaf::NetMode::standalone});
    int runs = 0;
    const auto configure = [&](sheaf::Actor& actor) { static_cast<first::Chest&>(actor).locks = ++runs; };
    match.world().add_level({.name = "vault", .actors = {{"safe", "Chest", configure}}});
    match.upgrade();
    CHECK(runs == 1);
    CHECK(cast<second::Chest>(match.world().find_level("vault")->find_placed("safe"))->locks == 1);
}

TEST_CASE("a save loses and doubles nothing through a reload") {
    const auto store = sheaf::make_memory_save_store();
    const bool saves_before = GENERATE(false, true);
    {
        Keep match({.save_store = store});
        match.join("ada");
        match.world().spawn<SavedBox>().gold = 1;
        auto& doomed = match.world().spawn<SavedBox>();
        match.placed<first::Chest>("chest").removed = 6;
        match.placed("jar").destroy();
        match.hero_of("ada").level = 4;
        if (saves_before) REQUIRE(match.server().save());
        doomed.destroy();
        match.upgrade();
        match.world().spawn<SavedBox>().gold = 2;
        match.placed("urn").gold = 70;
        match.hero_of("ada").level += 1;
        match.converge();
    }
    Keep match({.save_store = store});
    match.join("ada");
    Numbers gold;
    for (const SavedBox* each : match.world().actors<SavedBox>()) gold.push_back(each->gold);
    CHECK(gold == Numbers{1, 2});
    CHECK(match.placed("urn").gold == 70);
    CHECK(match.placed<first::Chest>("chest").removed == 6);
    CHECK(match.world().level().find_placed("jar") == nullptr);
    CHECK(match.world().levels().size() == 2);
    CHECK(match.world().actors<Lamp>().size() == 1);
    CHECK(match.hero_of("ada").level == 5);
    CHECK(match.game().subsystem<Ledger>()->logins == 2);
}

TEST_CASE("a build that fails to load leaves every object as it was") {
    Keep match;
    match.join("ada");
    sheaf::ModuleDefinition build = second_build();
    std::string cause;
    SECTION("a mistake in a class") {
        build.describe = [](sheaf::ModuleBuilder& module) { module.add<Lamp>(); };
        cause = "Lamp: its parent Box";
    }
    SECTION("an exception") {
        build.describe = [](sheaf::ModuleBuilder& /*module*/) { throw std::runtime_error("not today"); };
        cause = "not today";
    }
    SECTION("a bad table") {
        match.folder.write("tables/items.toml", "format = 1\n[bread]\nprize = 2\n");
        cause = "items.toml:3";
    }
    SECTION("a level that places a removed class") {
        match.world().add_level("sewer");
        cause = "sewer.toml";
    }
    SECTION("a bad feature") {
        REQUIRE(match.server().execute("feature activate lamps").ok);
        // The client must have read the file before it breaks.
        match.converge();
        match.folder.write("features/lamps.toml", "format = 1\n[[action]]\nclass = \"Gone\"\n");
        cause = "lamps.toml";
    }
    SECTION("another name") {
        build.name = "castle";
        cause = "no module named \"castle\"";
    }
    match.converge();
    const Ref<Box> chest(match.placed("chest"));
    const std::string dump = match.server().dump_state();

    CHECK_THAT(match.reload(build).error(), ContainsSubstring(cause));
    CHECK(chest.get() == &match.placed("chest"));
    CHECK(match.server().dump_state() == dump);
    match.step(4);
    CHECK(journal()["timer"].back() == 1);
    match.converge();
}

TEST_CASE("a reload from inside a callback is refused") {
    Keep match;
    std::string error;
    match.world().set_timer(0s, [&] { error = match.server().reload(second_build()).error(); });
    match.step(2);
    CHECK_THAT(error, ContainsSubstring("inside a tick or a callback"));
}

class Lantern : public Lamp {
    SHEAF_CLASS(Lantern, Lamp);
};

TEST_CASE("a module that another builds on is refused by name, and the other can be reloaded") {
    const sheaf::ModuleDefinition lanterns{"lanterns", [](sheaf::ModuleBuilder& module) { module.add<Lantern>(); }};
    Keep match({.modules = {lanterns}});
    const MatchClient& ada = match.join("ada");
    match.world().spawn<Lantern>().gold = 3;
    CHECK_THAT(match.reload(second_build()).error(), ContainsSubstring("the module lanterns builds on it"));
    match.upgrade(lanterns);
    match.converge();
    CHECK(ada.world().find_actor<Lantern>()->gold == 3);
}

}  // namespace state_test

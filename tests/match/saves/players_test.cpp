#include "realm.hpp"

#include <sheaf/net/join_token.hpp>

namespace saves::players_test {

using Values = std::vector<int>;

void give_progress(Rig& rig, std::string_view player) {
    profile_of(rig, player).value = 1;
    profile_of(rig, player).perks->subsystem<Speed>()->value = 2;
    profile_of(rig, player).perks->add_subsystem<Luck>()->value = 3;
    Hero& hero = hero_of(rig, player);
    hero.value = 4;
    hero.location = sheaf::Vec3(5);
    hero.right->find_inner<Item>()->value = 6;
    add_item(*hero.right, 7);
}

void check_progress(Rig& rig, std::string_view player) {
    CHECK(profile_of(rig, player).value == 1);
    CHECK(values_of(profile_of(rig, player).perks->subsystems()) == Values{2, 3});
    const Hero& hero = hero_of(rig, player);
    CHECK(hero.value == 4);
    CHECK(hero.components<Bag>().size() == 2);
    CHECK(items_in(*hero.left).empty());
    CHECK(items_in(*hero.right) == Values{6, 7});
    rig.check_sound();
}

TEST_CASE("an actor shares the relevance of a player's actor again once that has returned") {
    Rig rig(realm());
    MatchClient& ada = rig.join("ada");
    add_crate(rig.world().level(), 1).tie_relevance_to(hero_of(rig, "ada"));
    SECTION("after a logout") {
        rig.log_out(ada);
    }
    SECTION("after a crash") {
        rig.restart();
    }
    SECTION("after restarts that they missed") {
        rig.log_out(ada);
        rig.restart();
        rig.world().find_actor<Crate>()->value = 2;
        rig.restart();
    }
    const MatchClient& bob = rig.join("bob");
    rig.check_sound();
    CHECK(bob.world().actors<Crate>().empty());
    rig.join("ada");
    rig.check_sound();
    CHECK(bob.world().actors<Crate>().size() == 1);
}

TEST_CASE("a player's state returns at login, before it begins play") {
    Rig rig(realm());
    MatchClient& ada = rig.join("ada");
    give_progress(rig, "ada");

    SECTION("after a logout") {
        rig.log_out(ada);
    }
    SECTION("after a logout and a save") {
        rig.log_out(ada);
        rig.save();
    }
    SECTION("after a kick") {
        ada.connection().kick("enough");
        rig->step(10);
    }
    SECTION("after a crash") {
        rig.restart();
    }
    SECTION("after restarts that they missed") {
        rig.log_out(ada);
        rig.restart();
        rig.restart();
    }
    CHECK(rig.world().actors<Hero>().empty());
    rig.join("bob");
    CHECK(!hero_of(rig, "bob").is_restored());
    journal(rig.world()).clear();
    rig.join("ada");
    CHECK(journal(rig.world()) == Lines{"Profile 1", "Speed 2", "Luck 3", "Hero 4"});
    CHECK(hero_of(rig, "ada").location.get() == sheaf::Vec3(5));
    check_progress(rig, "ada");
}

TEST_CASE("logging in and out adds no records") {
    Rig rig(realm());
    MatchClient* ada = &rig.join("ada");
    give_progress(rig, "ada");
    const std::size_t records = rig.records().size();
    for (int round = 0; round < 4; ++round) {
        rig.log_out(*ada);
        if (round % 2 == 0) rig.restart();
        ada = &rig.join("ada");
        check_progress(rig, "ada");
        CHECK(rig.records().size() == records);
    }
}

TEST_CASE("a player's state goes along on a travel, but for their place") {
    Rig rig(realm());
    rig.join("ada");
    give_progress(rig, "ada");
    rig.travel("field");
    check_progress(rig, "ada");
    CHECK(hero_of(rig, "ada").location.get() == sheaf::Vec3(0));
    rig.restart();
    rig.join("ada");
    check_progress(rig, "ada");
}

TEST_CASE("a pawn's saved state ends with its death, and the player state's does not") {
    Rig rig(realm());
    MatchClient& ada = rig.join("ada");
    give_progress(rig, "ada");
    rig.save();
    rig.only<Rules>().restart_player(controller_of(rig, "ada"));
    CHECK(hero_of(rig, "ada").value == 0);
    hero_of(rig, "ada").right->find_inner<Item>()->destroy();
    rig.log_out(ada);
    rig.restart();
    rig.join("ada");
    CHECK(profile_of(rig, "ada").value == 1);
    CHECK(hero_of(rig, "ada").value == 0);
    CHECK(items_in(*hero_of(rig, "ada").right).empty());
    CHECK(rig.count_records("Hero") == 1);
}

TEST_CASE("the own player of a listen server or a standalone game is saved too") {
    MatchOptions options = realm();
    options.net_mode = GENERATE(sheaf::NetMode::listen_server, sheaf::NetMode::standalone);
    Rig rig(options);
    const std::string name = rig->game().connections().front()->player_name();
    give_progress(rig, name);
    rig.restart();
    check_progress(rig, name);
    rig.travel("field");
    rig.restart();
    check_progress(rig, name);
}

TEST_CASE("a player with an identity is known by that, and cannot be in the match twice") {
    const sheaf::SecretKey issuer = sheaf::SecretKey::generate();
    const sheaf::SecretKey key = sheaf::SecretKey::generate();
    MatchOptions options = realm();
    options.configure_server = [&](sheaf::ServerOptions& server) {
        server.key = key;
        server.token_issuers = {issuer.public_key()};
    };
    Rig rig(options);
    const auto join = [&](std::string_view name, const std::string& identity) -> MatchClient& {
        const std::string token = make_join_token(issuer, {.identity = identity, .server_key = key.public_key()});
        return rig->join(name, {.configure_client = [&](sheaf::ClientOptions& client) { client.join_token = token; }});
    };
    join("ada", "account-1");
    give_progress(rig, "ada");
    CHECK(!join("twin", "account-1").is_connected());

    rig.restart();
    join("ada", "account-2");
    join("lovelace", "account-1");
    CHECK(!hero_of(rig, "ada").is_restored());
    check_progress(rig, "lovelace");
}

TEST_CASE("an actor that is saved with its player leaves and returns with them") {
    Rig rig(realm());
    MatchClient& ada = rig.join("ada");
    for (const int value : {1, 2}) {
        Pet& pet = rig.world().spawn<Pet>(&hero_of(rig, "ada"));
        pet.value = value;
        pet.location = sheaf::Vec3(static_cast<float>(value));
    }
    add_crate(rig.world().level(), 3, &hero_of(rig, "ada"));
    rig.log_out(ada);
    if (GENERATE(false, true)) rig.restart();
    CHECK(rig.world().actors<Pet>().empty());
    CHECK(rig.only<Crate>().owner() == nullptr);

    rig.join("ada");
    REQUIRE(values_of(rig.world().actors<Pet>()) == Values{1, 2});
    CHECK(std::ranges::count(journal(rig.world()), "Pet 2") == 1);
    CHECK(rig.world().actors<Pet>().back()->location.get() == sheaf::Vec3(2));
    CHECK(rig.world().actors<Pet>().back()->owner() == &hero_of(rig, "ada"));
    CHECK(rig.only<Crate>().owner() == &hero_of(rig, "ada"));
    rig.travel("field");
    CHECK(values_of(rig.world().actors<Pet>()) == Values{1, 2});
    rig.check_sound();
}

TEST_CASE("a saved reference to a player resolves whenever they are in the match") {
    Rig rig(realm());
    rig.join("bob");
    MatchClient& ada = rig.join("ada");
    add_crate(rig.world().level(), 0).links = {Ref(rig.placed<Rock>("rock")), Ref(profile_of(rig, "ada"))};
    hero_of(rig, "bob").link = Ref(hero_of(rig, "ada").right->find_inner<Item>());
    rig.world().subsystem<Weather>()->watched = ada.connection();
    const Ref<Profile> unsaved = profile_of(rig, "ada");

    SECTION("after their logout") {
        rig.log_out(ada);
    }
    SECTION("after a restart") {
        rig.restart();
        rig.join("bob");
    }
    SECTION("after a restart, and a save in which it was rewritten") {
        rig.log_out(ada);
        rig.restart();
        rig.only<Crate>().value = 1;
        rig.restart();
        rig.join("bob");
    }
    CHECK(!rig.only<Crate>().links[1]);
    rig.check_sound();
    const MatchClient& again = rig.join("ada");
    CHECK(rig.only<Crate>().links[0] == &rig.placed<Rock>("rock"));
    CHECK(rig.only<Crate>().links[1] == &profile_of(rig, "ada"));
    CHECK(hero_of(rig, "bob").link.get() == hero_of(rig, "ada").right->find_inner<Item>());
    CHECK(rig.world().subsystem<Weather>()->watched == &again.connection());
    CHECK(!unsaved);
    rig.check_sound();
}

TEST_CASE("an item that changes hands is saved with its last holder alone") {
    Rig rig(realm());
    MatchClient& ada = rig.join("ada");
    rig.join("bob");
    Item& item = add_item(*hero_of(rig, "ada").left, 5);
    add_item(item, 50);
    rig.save();
    item.move_to(rig.placed<Door>("gate"));
    item.move_to(*hero_of(rig, "bob").left);
    rig.log_out(ada);
    rig.restart();
    rig.join("ada");
    rig.join("bob");
    CHECK(items_in(*hero_of(rig, "ada").left).empty());
    REQUIRE(items_in(*hero_of(rig, "bob").left) == Values{5});
    CHECK(items_in(*hero_of(rig, "bob").left->find_inner<Item>()) == Values{50});
    CHECK(items_in(rig.placed<Door>("gate")).empty());
}

TEST_CASE("an actor gets its player's values when it is given to them, and keeps its own when it changes hands") {
    Rig rig(realm());
    const auto give_sword = [&](const MatchClient& player) -> Sword& {
        auto& sword = rig.world().spawn<Sword>();
        sword.set_owning_connection(&player.connection());
        return sword;
    };
    give_sword(rig.join("ada")).value = 1;
    give_sword(rig.join("bob")).value = 2;
    rig.restart();
    Sword& sword = give_sword(rig.join("ada"));
    CHECK(sword.value == 1);
    const MatchClient& bob = rig.join("bob");
    Sword& found = give_sword(rig.join("eve"));
    found.set_owning_connection(&bob.connection());
    CHECK(found.value == 0);
    CHECK(give_sword(bob).value == 2);
    rig.check_sound();
}

TEST_CASE("a player keeps the actors that end after their logout") {
    Rig rig(realm());
    MatchClient& ada = rig.join("ada");
    auto& sword = rig.world().spawn<Sword>(&hero_of(rig, "ada"));
    sword.value = 1;
    rig.log_out(ada);
    rig.save();

    SECTION("when the game spawns a new one") {
        sword.destroy();
        rig.join("ada");
        CHECK(rig.world().spawn<Sword>(&hero_of(rig, "ada")).value == 1);
    }
    SECTION("but the one that has stayed is newer than its record") {
        sword.value = 2;
        rig.join("ada");
        sword.set_owner(&hero_of(rig, "ada"));
        CHECK(sword.value == 2);
        rig.restart();
        rig.join("ada");
        CHECK(rig.world().spawn<Sword>(&hero_of(rig, "ada")).value == 2);
    }
    CHECK(rig.count_records("Sword") == 1);
    rig.check_sound();
}

TEST_CASE("what is taken from an actor that has stayed after a logout leaves its player's save") {
    Rig rig(realm());
    MatchClient& ada = rig.join("ada");
    rig.join("bob");
    auto& sword = rig.world().spawn<Sword>(&hero_of(rig, "ada"));
    sword.value = 1;
    Item& gem = add_item(sword, 2);
    add_item(gem, 20);
    add_item(sword, 3);
    rig.log_out(ada);
    if (GENERATE(false, true)) rig.save();
    const bool restarts = GENERATE(false, true);
    const auto next_sword_of_ada = [&]() -> Sword& {
        if (restarts) {
            rig.restart();
            rig.join("bob");
        }
        rig.join("ada");
        return rig.world().spawn<Sword>(&hero_of(rig, "ada"));
    };

    SECTION("an item") {
        gem.move_to(*hero_of(rig, "bob").left);
        CHECK(items_in(next_sword_of_ada()) == Values{3});
        CHECK(items_in(*hero_of(rig, "bob").left) == Values{2});
    }
    SECTION("an item that is used up at once") {
        gem.move_to(rig.world().spawn<Rock>());
        gem.destroy();
        CHECK(items_in(next_sword_of_ada()) == Values{3});
    }
    SECTION("the whole actor") {
        sword.set_owner(&hero_of(rig, "bob"));
        CHECK(!next_sword_of_ada().is_restored());
    }
    SECTION("but not an item that only moves inside it") {
        gem.move_to(*sword.inners<Item>().back());
        CHECK(items_in(next_sword_of_ada()) == Values{2, 3});
    }
    rig.check_sound();
}

TEST_CASE("a player keeps their pawn and what it owns while they possess a vehicle") {
    Rig rig(realm());
    MatchClient& ada = rig.join("ada");
    give_progress(rig, "ada");
    Hero& hero = hero_of(rig, "ada");
    rig.world().spawn<Pet>(&hero).value = 8;
    Pet& released = rig.world().spawn<Pet>(&hero);
    controller_of(rig, "ada").possess(rig.world().spawn<sheaf::Pawn>());
    rig.save();
    released.set_owner(nullptr);

    SECTION("over a crash") {
        rig.restart();
        rig.join("ada");
    }
    SECTION("over a logout") {
        released.destroy();
        rig.log_out(ada);
        CHECK(rig.world().actors<Hero>().empty());
        rig.join("ada");
    }
    SECTION("over a travel") {
        rig.travel("field");
    }
    SECTION("over a reload") {
        REQUIRE(rig->reload(rig.options.modules.front()));
        rig.restart();
        rig.join("ada");
    }
    check_progress(rig, "ada");
    CHECK(values_of(rig.world().actors<Pet>()) == Values{8});
}

TEST_CASE("a pawn that was left for a vehicle is no longer its player's after a respawn") {
    Rig rig(realm());
    rig.join("ada");
    hero_of(rig, "ada").value = 1;
    controller_of(rig, "ada").possess(rig.world().spawn<sheaf::Pawn>());
    rig.save();
    rig.only<Rules>().restart_player(controller_of(rig, "ada"));
    hero_of(rig, "ada").value = 2;
    rig.restart();
    rig.join("ada");
    CHECK(hero_of(rig, "ada").value == 2);
    CHECK(rig.count_records("Hero") == 1);
}

TEST_CASE("a subsystem that the game has taken from its collection stays gone until it is added again") {
    Rig rig(realm());
    MatchClient& ada = rig.join("ada");
    const auto gate = [&]() -> Perks& { return *rig.placed<Door>("gate").perks; };
    profile_of(rig, "ada").perks->remove_subsystem<Speed>();
    rig.world().subsystem<Weather>()->destroy();
    gate().subsystem<Speed>()->value = 5;
    gate().subsystem<Speed>()->move_to(*profile_of(rig, "ada").perks);
    rig.only<Realm>().component<Perks>()->remove_subsystem<Speed>();
    rig.log_out(ada);
    rig.join("bob");
    profile_of(rig, "bob").perks->remove_subsystem<Speed>();

    for (int start = 0; start < 2; ++start) {
        rig.restart();
        rig.join("ada");
        rig.join("bob");
        CHECK(rig.world().subsystem<Weather>() == nullptr);
        CHECK(gate().subsystems().empty());
        CHECK(rig.only<Realm>().component<Perks>()->subsystems().empty());
        CHECK(values_of(profile_of(rig, "ada").perks->subsystems()) == Values{5});
        CHECK(profile_of(rig, "bob").perks->subsystems().empty());
        rig.check_sound();
    }
    REQUIRE(rig->reload(rig.options.modules.front()));
    CHECK(gate().subsystems().empty());
    gate().add_subsystem<Speed>()->value = 6;
    rig.restart();
    CHECK(values_of(gate().subsystems()) == Values{6});
}

/// Its class is `saved()`, as one that the world's own characters share would be.
class Knight : public Hero {
    SHEAF_CLASS(Knight, Hero);
    static void describe(ClassBuilder<Self>& type) { type.saved(); }
};

class Title : public Saving<sheaf::Component> {
    SHEAF_CLASS(Title, sheaf::Component);
    static void describe(ClassBuilder<Self>& type) { describe_members(type.saved_with_player()); }
};

class Fame : public Perk {
    SHEAF_CLASS(Fame, Perk);
    static void describe(ClassBuilder<Self>& type) { type.saved_with_player(); }
};

/// It picks the team anew at each login, and unpossesses a pawn before it destroys it.
class Tourney : public Rules {
    SHEAF_CLASS(Tourney, Rules);
    Tourney() { pawn_class.set<Knight>(); }
    void prepare_pawn(sheaf::Pawn& pawn, sheaf::PlayerController& controller) override {
        pawn.set_group("team" + std::to_string(controller.owning_connection()->id()));
        add_item(pawn, 1);
    }
    void on_logout(sheaf::PlayerController& controller) override {
        sheaf::Pawn& pawn = *controller.pawn();
        controller.unpossess();
        pawn.destroy();
    }
};

SHEAF_MODULE(tourney, module) {
    add_realm_classes(module);
    module.add<Knight, Title, Fame, Tourney>();
}

TEST_CASE("a player's pawn, components and subsystems are theirs however their classes are marked") {
    Rig rig({.modules = {tourney_module()}, .levels = {{.name = "lists", .actors = {{"rules", "Tourney"}}}}});
    rig.world().spawn<Knight>().value = 9;
    MatchClient& ada = rig.join("ada");
    hero_of(rig, "ada").value = 1;
    hero_of(rig, "ada").find_inner<Item>()->value = 2;
    hero_of(rig, "ada").add_component<Title>().value = 3;
    profile_of(rig, "ada").perks->subsystem<Fame>()->value = 4;
    if (GENERATE(false, true)) rig.log_out(ada);
    rig.restart();
    CHECK(rig.only<Knight>().value == 9);

    rig.join("bob");
    rig.join("ada");
    const Hero& knight = hero_of(rig, "ada");
    CHECK(knight.value == 1);
    CHECK(knight.group() == "team2");
    CHECK(items_in(knight) == Values{2});
    CHECK(values_of(knight.components<Title>()) == Values{3});
    CHECK(profile_of(rig, "ada").perks->subsystem<Fame>()->value == 4);
    rig.check_sound();
}

TEST_CASE("a saved() pawn that stays after its player's logout is not saved in the world too") {
    Rig rig({.modules = {tourney_module()}, .levels = {{.name = "lists", .actors = {{"rules", "Tourney"}}}}});
    MatchClient& ada = rig.join("ada");
    rig.world().spawn<Knight>(&controller_of(rig, "ada"));
    rig.log_out(ada);
    CHECK(rig.world().actors<Knight>().size() == 1);
    rig.restart();
    CHECK(rig.world().actors<Knight>().empty());
    CHECK(rig.count_records("Knight") == 2);
}

/// It takes the player's perks as they leave.
class Forfeit : public Rules {
    SHEAF_CLASS(Forfeit, Rules);
    void on_logout(sheaf::PlayerController& controller) override {
        controller.player_state<Profile>()->perks->destroy();
    }
};

SHEAF_MODULE(forfeit, module) {
    add_realm_classes(module);
    module.add<Forfeit>();
}

TEST_CASE("a default subobject that is destroyed in the tick of a logout stays gone") {
    Rig rig({.modules = {forfeit_module()}, .levels = {{.name = "lists", .actors = {{"rules", "Forfeit"}}}}});
    MatchClient& ada = rig.join("ada");
    profile_of(rig, "ada").value = 1;
    if (GENERATE(false, true)) rig.save();
    rig.log_out(ada);
    if (GENERATE(false, true)) rig.restart();
    rig.join("ada");
    CHECK(profile_of(rig, "ada").value == 1);
    CHECK(profile_of(rig, "ada").components<Perks>().empty());
    rig.check_sound();
}

}  // namespace saves::players_test

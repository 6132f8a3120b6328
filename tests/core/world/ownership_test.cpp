#include "rig.hpp"

#include <sheaf/core/detail/world_access.hpp>

namespace core_tests::ownership {
using namespace sheaf;

class Gun : public Actor {
    SHEAF_CLASS(Gun, Actor);

public:
    int changes = 0;

    void fire(int shots) { note(*this, caller()->player_name() + " fired " + std::to_string(shots)); }
    void click() { note(*this, "click"); }
    void unlisted() {}

private:
    static void describe(ClassBuilder<Self>& type) {
        type.server_rpc<&Self::fire>("fire").validate<&Self::can_fire>();
        type.client_rpc<&Self::click>("click");
    }
    bool can_fire(int shots) const { return is_playing() && shots > 0; }
    void on_ownership_changed() override { ++changes; }
};

struct Armoury : Rig {
    Armoury() : Rig(module_of<Gun>(), NetMode::listen_server) {}

    Connection& ada = detail::GameAccess::create_connection(game(), "ada", true);
    Connection& bob = detail::GameAccess::create_connection(game(), "bob", false);
    Actor& player = spawn();
    Actor& pawn = world().spawn<Actor>(&player);
    Gun& gun = world().spawn<Gun>(&pawn);
};

TEST_CASE("a connection and a group are inherited down an owner chain, and follow a transfer") {
    Armoury rig;
    rig.player.set_owning_connection(&rig.ada);
    rig.player.set_group("red");
    CHECK(rig.gun.is_locally_owned());
    CHECK(std::string(rig.gun.group()) == "red");

    Actor& thief = rig.spawn();
    thief.set_owning_connection(&rig.bob);
    rig.pawn.set_owner(&thief);
    CHECK(rig.gun.owning_connection() == &rig.bob);
    CHECK_FALSE(rig.gun.is_locally_owned());
    CHECK(rig.gun.group().empty());
    CHECK(rig.gun.changes == 2);
}

TEST_CASE("an actor's own connection comes before its owner's") {
    Armoury rig;
    rig.gun.set_owning_connection(&rig.bob);
    rig.player.set_owning_connection(&rig.ada);
    CHECK(rig.gun.owning_connection() == &rig.bob);
    CHECK(rig.gun.changes == 1);
}

TEST_CASE("an actor outlives its owner and its connection") {
    Armoury rig;
    rig.player.set_owning_connection(&rig.bob);
    SECTION("the owner is destroyed") {
        rig.pawn.destroy();
    }
    SECTION("the player logs out") {
        detail::GameAccess::log_out(rig.game(), rig.bob);
    }
    rig.tick();
    CHECK(rig.gun.is_playing());
    CHECK(rig.gun.owning_connection() == nullptr);
}

TEST_CASE("cycles of owners and of relevance are refused") {
    Armoury rig;
    SHEAF_CHECK_THROWS_SAYING(rig.player.set_owner(&rig.gun), "which it owns");
    SHEAF_CHECK_THROWS_SAYING(rig.player.set_owner(&rig.player), "which it owns");
    rig.gun.set_relevance(Relevance::with_owner());
    SHEAF_CHECK_THROWS_SAYING(rig.pawn.tie_relevance_to(rig.gun), "which follows it");
    CHECK(rig.player.owner() == nullptr);
}

TEST_CASE("a local player's calls run at once, through the validator") {
    Armoury rig;
    CHECK(rig.gun.call<&Gun::click>() == CallResult::refused);
    CHECK_THAT(rig.take(), ContainsSubstring("no owning connection"));

    rig.player.set_owning_connection(&rig.ada);
    CHECK(rig.gun.call<&Gun::fire>(2) == CallResult::queued);
    CHECK(rig.gun.call<&Gun::click>() == CallResult::queued);
    CHECK(rig.take() == "Gun.ada fired 2 Gun.click");
    CHECK(rig.gun.caller() == nullptr);
    CHECK(rig.gun.call<&Gun::fire>(0) == CallResult::refused);
    SHEAF_CHECK_THROWS_SAYING(rig.gun.call<&Gun::unlisted>(), "Gun: call() was given a method");
}

}  // namespace core_tests::ownership

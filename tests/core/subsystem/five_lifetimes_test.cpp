#include "rig.hpp"

namespace core_tests::five_lifetimes {
using namespace sheaf;

class OfEngine : public Noting<EngineSubsystem> {
    SHEAF_CLASS(OfEngine, EngineSubsystem);
};
class OfEditor : public Noting<EditorSubsystem> {
    SHEAF_CLASS(OfEditor, EditorSubsystem);
};
class OfGame : public Noting<GameInstanceSubsystem> {
    SHEAF_CLASS(OfGame, GameInstanceSubsystem);
};
class OfWorld : public Noting<WorldSubsystem> {
    SHEAF_CLASS(OfWorld, WorldSubsystem);
};
class OfPlayer : public Noting<LocalPlayerSubsystem> {
    SHEAF_CLASS(OfPlayer, LocalPlayerSubsystem);
};
class OfCaves : public WorldSubsystem {
    SHEAF_CLASS(OfCaves, WorldSubsystem);
    bool should_create(const Object& outer) const override { return outer.world()->level().name() == "caves"; }
};
class OfLaterEngine : public OfEngine {
    SHEAF_CLASS(OfLaterEngine, OfEngine);
};

ModuleDefinition all_five() {
    return module_of<OfPlayer, OfWorld, OfCaves, OfGame, OfEditor, OfEngine>();
}

TEST_CASE("each lifetime begins with its owner, and they end from the inside out") {
    Journal journal;
    {
        Engine engine({.modules = {all_five()}, .is_editor = true, .log_sink = journal.sink()});
        CHECK(journal.take() == "OfEngine.init OfEditor.init");
        engine.start_game().add_local_player("ada");
        engine.open_level({});
        CHECK(journal.take() == "OfGame.init OfPlayer.init OfWorld.init");
    }
    CHECK(journal.take() == "OfWorld.uninit OfPlayer.uninit OfGame.uninit OfEditor.uninit OfEngine.uninit");
}

TEST_CASE("subsystems of every lifetime can tick") {
    Rig rig(all_five());
    const LocalPlayer& player = rig.game().add_local_player("ada");
    for (const char* name : {"OfPlayer", "OfGame", "OfEngine"}) player.find_subsystem(name)->set_tick_interval(0s);
    rig.world().subsystem<OfWorld>()->set_tick_interval(0s);
    rig.take();
    rig.tick();
    CHECK(rig.take() == "OfEngine.tick OfGame.tick OfWorld.tick OfPlayer.tick");
}

TEST_CASE("look-up works from any context, and gives null where that has no such owner") {
    Rig rig(all_five());
    const Component& component = rig.spawn().add_component<Component>();
    REQUIRE(rig.world().subsystem<OfWorld>() != nullptr);
    CHECK(component.find_subsystem<OfWorld>() == rig.world().subsystem<OfWorld>());
    CHECK(component.find_subsystem("OfGame") == rig.game().subsystem<OfGame>());
    CHECK(component.find_subsystem<OfEngine>() == rig.engine.subsystem<OfEngine>());
    CHECK(rig.engine.class_of<OfWorld>().find_subsystem<OfEngine>() == rig.engine.subsystem<OfEngine>());

    CHECK(component.find_subsystem<OfPlayer>() == nullptr);
    CHECK(component.find_subsystem<OfEditor>() == nullptr);
    CHECK(component.find_subsystem<OfLaterEngine>() == nullptr);
    CHECK(component.find_subsystem("Actor") == nullptr);
    CHECK(component.find_subsystem("Misspelt") == nullptr);
    CHECK(rig.engine.find_subsystem<OfGame>() == nullptr);
    CHECK(rig.game().find_subsystem<OfWorld>() == nullptr);
}

TEST_CASE("a lifetime's subsystem may live only within its owner") {
    Rig rig(all_five());
    SHEAF_CHECK_THROWS_SAYING(rig.game().create_subobject<OfWorld>(), "OfWorld must live within World");
    SHEAF_CHECK_THROWS_SAYING(rig.spawn().create_subobject<OfEngine>(), "OfEngine must live within Engine");
}

TEST_CASE("travel replaces world subsystems at the end of the tick and keeps the game's") {
    Rig rig(all_five());
    const Ref<OfGame> of_game = rig.game().subsystem<OfGame>();
    const Ref<OfWorld> of_world = rig.world().subsystem<OfWorld>();
    CHECK(rig.world().subsystem<OfCaves>() == nullptr);
    rig.take();
    rig.game().travel({.name = "caves"});
    CHECK(rig.take().empty());
    rig.tick();
    CHECK(rig.take() == "OfWorld.uninit OfWorld.init");
    CHECK(of_game);
    CHECK_FALSE(of_world);
    CHECK(rig.world().subsystem<OfCaves>() != nullptr);
}

TEST_CASE("local players come and go with their own subsystems") {
    Rig rig(all_five(), NetMode::client);
    LocalPlayer& ada = rig.game().add_local_player("ada");
    LocalPlayer& bob = rig.game().add_local_player("bob", true);
    CHECK(ada.subsystem<OfPlayer>()->local_player().player_name() == "ada");
    CHECK(bob.subsystem<OfPlayer>()->local_player().is_bot());
    rig.take();
    rig.game().remove_local_player(ada);
    CHECK(rig.take() == "OfPlayer.uninit");
    CHECK(rig.game().local_players() == std::vector{&bob});
}

TEST_CASE("engine and editor subsystems come and go with their module") {
    Journal journal;
    Engine engine({.is_editor = true, .log_sink = journal.sink()});
    for (int round = 0; round < 2; ++round) {
        engine.load_module(all_five());
        engine.load_module(all_five());
        CHECK(journal.take() == "OfEngine.init OfEditor.init");
        engine.subsystem<OfEngine>()->set_tick_interval(0s);
        engine.unload_module("test");
        engine.tick(1s);
        CHECK(journal.take() == "OfEditor.uninit OfEngine.uninit");
        CHECK(engine.find_class("OfEngine") == nullptr);
    }
    SHEAF_CHECK_THROWS_SAYING(engine.unload_module("test"), "no module named test");
}

TEST_CASE("a module stays while an instance or a subclass needs it") {
    Rig rig(all_five());
    SHEAF_CHECK_THROWS_SAYING(rig.engine.unload_module("test"), "GameInstance/OfGame");
    CHECK(rig.engine.subsystem<OfEngine>() != nullptr);

    Journal journal;
    Engine engine({.modules = {all_five(), module_of<OfLaterEngine>("later")}, .log_sink = journal.sink()});
    SHEAF_CHECK_THROWS_SAYING(engine.unload_module("test"), "later/OfLaterEngine");
    engine.unload_module("later");
    engine.unload_module("test");
    CHECK(engine.modules().empty());
}

}  // namespace core_tests::five_lifetimes

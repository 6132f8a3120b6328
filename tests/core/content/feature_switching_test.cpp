#include "content_rig.hpp"

namespace feature_switching {
using namespace content_rig;

TEST_CASE("a feature moves between registered, loaded and active") {
    Rig rig;
    const Inn& inn = *rig.open("square").find_actor<Inn>();
    FeatureManager& features = rig.features();
    int changes = 0;
    const ScopedSubscription watching = features.changed.subscribe([&] { ++changes; });
    rig.folder.write("loose.toml", "format = 1\n" + announce("a"));
    rig.folder.write("level.toml", "format = 1\nactor = []");

    CHECK(features.known_features() == Lines{"lamps", "loose", "watching"});
    CHECK_FALSE(features.state("level").has_value());
    CHECK(features.state("lamps") == FeatureState::registered);
    CHECK_FALSE(features.checksum("lamps").has_value());
    features.load("lamps").value();
    CHECK(features.state("lamps") == FeatureState::loaded);
    CHECK(inn.components().empty());

    features.activate("lamps").value();
    features.activate("lamps").value();
    CHECK(features.state("lamps") == FeatureState::active);
    CHECK(inn.components<Lamp>().size() == 1);
    CHECK(features.unload("lamps").error() == "cannot unload the feature \"lamps\": it is active");

    features.deactivate("lamps").value();
    features.deactivate("lamps").value();
    CHECK(inn.components().empty());
    features.unload("lamps").value();
    CHECK(features.state("lamps") == FeatureState::registered);
    CHECK(changes == 2);
    CHECK(features.activate("lams").error().ends_with("there is no feature named \"lams\"; did you mean lamps?"));
    CHECK(features.deactivate("lams").error().ends_with("did you mean lamps?"));
}

TEST_CASE("dependencies come first, and go when nothing needs them") {
    Rig rig;
    rig.folder.feature("base", announce("base"));
    rig.folder.feature("left", "depends_on = ['base']\n" + announce("left"));
    rig.folder.feature("top", "depends_on = ['left', 'base']\n" + announce("top 1") + announce("top 2"));
    FeatureManager& features = rig.features();

    features.activate("top").value();
    CHECK(features.active_features() == Lines{"base", "left", "top"});
    CHECK(rig.events() == Lines{"base on", "left on", "top 1 on", "top 2 on"});
    CHECK(features.deactivate("left").error().ends_with("the active feature top depends on it"));

    features.activate("base").value();
    features.deactivate("top").value();
    CHECK(rig.events() == Lines{"top 2 off", "top 1 off", "left off"});
    CHECK(features.active_features() == Lines{"base"});
    CHECK(features.unload("left").error().ends_with("the loaded feature top depends on it"));
}

TEST_CASE("a failed activation rolls back and says why") {
    const auto [action, cause] = GENERATE(table<std::string, std::string>({
        {announce("c", "fails = true"), "Announce: the crier is hoarse"},
        {announce("c", "activates = 'lamps'"), "Announce: features cannot change from within another change"},
        {add_component("House", "Fuse"), "AddComponent: the fuse blew"},
    }));
    Rig rig;
    const auto& house = rig.open().spawn<House>();
    rig.folder.feature("base", announce("base"));
    rig.folder.feature("bad", "depends_on = ['base']\n" + add_component("House", "Lamp") + action);
    bool changed = false;
    const ScopedSubscription watching = rig.features().changed.subscribe([&] { changed = true; });
    rig.events();

    CHECK_THAT(rig.features().activate("bad").error(), ContainsSubstring("bad.toml:8: " + cause));
    CHECK(rig.events() ==
          Lines{"base on", "lamp registers", "lamp begins", "lamp ends", "lamp unregisters", "base off"});
    CHECK(house.components().empty());
    CHECK(rig.features().active_features().empty());
    CHECK_FALSE(changed);
}

TEST_CASE("features switch from inside a tick, and an action's timers end with it") {
    Rig rig;
    auto& house = rig.open().spawn<House>();
    rig.folder.feature("bells", announce("bells", "repeats = true") + add_component("House", "Lamp"));
    house.set_timer(0s, [&] { rig.features().activate("bells").value(); });
    rig.tick();
    REQUIRE(house.component<Lamp>() != nullptr);
    house.component<Lamp>()->set_timer(0.5s, [&] { rig.features().deactivate("bells").value(); });
    rig.events();
    rig.tick();
    CHECK(rig.events() == Lines{"bells again"});
    rig.tick();
    CHECK(rig.events().back() == "bells off");
    rig.tick();
    CHECK(rig.events().empty());
}

TEST_CASE("the server and client flags choose the sides") {
    const auto [mode, flags, is_added] = GENERATE(table<NetMode, std::string, bool>({
        {NetMode::dedicated_server, "server = false", false},
        {NetMode::dedicated_server, "client = false", true},
        {NetMode::client, "server = false", true},
        {NetMode::client, "client = false", false},
        {NetMode::listen_server, "server = false", true},
        {NetMode::listen_server, "client = false", true},
    }));
    Rig rig(mode);
    rig.folder.feature("sided", add_component("House", "Lamp", flags));
    detail::FeatureAccess::follow_server(rig.features(), {"sided"}).value();
    CHECK((rig.open("square").find_actor<Inn>()->component<Lamp>() != nullptr) == is_added);
}

TEST_CASE("a client's features follow the server's list and nothing else") {
    Rig rig(NetMode::client);
    rig.folder.feature("a", announce("a"));
    rig.folder.feature("b", "depends_on = ['a']\n" + announce("b"));
    FeatureManager& features = rig.features();
    const auto follow = [&](const Lines& names) {
        return detail::FeatureAccess::follow_server(features, names).error();
    };

    CHECK(features.activate("a").error() == "only the server can activate the feature \"a\"");
    CHECK(follow({"a", "b", "lamps"}).empty());
    CHECK(features.deactivate("b").error() == "only the server can deactivate the feature \"b\"");
    CHECK(follow({"lamps", "a"}).empty());
    CHECK(rig.events() == Lines{"a on", "b on", "b off"});

    CHECK_THAT(follow({"dragons"}), ContainsSubstring("there is no feature named \"dragons\""));
    CHECK_THAT(follow({"../features/a"}), ContainsSubstring("cannot be a feature's name"));
    CHECK_THAT(follow({"b"}), ContainsSubstring("here it depends on a"));
    CHECK(features.active_features() == Lines{"lamps", "a"});
}

TEST_CASE("a feature loads its module, and unloads it again", "[modules]") {
    Rig rig;
    const auto& house = rig.open().spawn<House>();
    rig.folder.feature("rowing", "module = 'boats'\n" + add_component("House", "Paddle"));
    rig.features().activate("rowing").value();
    REQUIRE(house.components().size() == 1);
    CHECK(house.components()[0]->type().class_name() == "Paddle");

    Actor& boat = house.world()->spawn(*rig.engine.find_class("Boat"));
    rig.features().deactivate("rowing").value();
    CHECK_THAT(rig.features().unload("rowing").error(), ContainsSubstring(boat.path()));
    boat.destroy();
    rig.features().unload("rowing").value();
    CHECK(rig.engine.find_class("Paddle") == nullptr);
}

TEST_CASE("a rule for a class that is not loaded waits for its module", "[modules]") {
    const std::string actor = GENERATE("Boat", "boats/Boat");
    Rig rig;
    World& world = rig.open();
    rig.folder.feature("lit_boats", add_component(actor, "Lamp"));
    rig.features().activate("lit_boats").value();
    CHECK(rig.warnings.size() == (actor == "Boat" ? 1 : 0));
    rig.engine.load_module(*load_module_file(SHEAF_BOATS_FILE));
    CHECK(world.spawn(*rig.engine.find_class("Boat")).component<Lamp>() != nullptr);
}

TEST_CASE("an action adds a subsystem to Managers that another action adds") {
    const std::string customs = "[[action]]\nclass = 'AddSubsystem'\nmanager = 'Council'\nsubsystem = 'Customs'\n";
    const std::string council = add_component("House", "Council");
    Rig rig;
    const auto& house = rig.open().spawn<House>();
    rig.folder.feature("trade", GENERATE(true, false) ? customs + council : council + customs);
    rig.events();
    rig.features().activate("trade").value();
    CHECK(house.component<Council>()->subsystem<Customs>() != nullptr);
    rig.features().deactivate("trade").value();
    CHECK(rig.events() == Lines{"Treasury opens", "Customs opens", "Customs closes", "Treasury closes"});
}

TEST_CASE("an action adds its module's subsystem to the running world and the next", "[modules]") {
    Rig rig;
    const World& first = rig.open();
    rig.folder.feature(
        "tides", "module = 'boats'\naction = [{ class = 'AddSubsystem', manager = 'World', subsystem = 'Tide' }]");
    rig.features().activate("tides").value();
    CHECK(first.find_subsystem("Tide") != nullptr);
    const World& second = rig.open("square");
    CHECK(second.find_subsystem("Tide") != nullptr);
    rig.features().deactivate("tides").value();
    CHECK(second.find_subsystem("Tide") == nullptr);
}

TEST_CASE("a mistake in a feature file gets its line, and leaves nothing loaded", "[modules]") {
    const auto [body, error] = GENERATE(table<std::string, std::string>({
        {"depend_on = []", "2: unknown key \"depend_on\"; did you mean depends_on?"},
        {"depends_on = 'lamps'", "2: depends_on: expected a list of names, found the text \"lamps\""},
        {"depends_on = ['lamps', 'lamp']", "2: there is no feature named \"lamp\"; did you mean lamps?"},
        {"depends_on = ['other']", "2: features depend on one another: bad -> other -> bad"},
        {"module = '../boats'",
         "2: module: \"../boats\" is not a plain name, such as \"shields\" for " + os::library_file_name("shields")},
        {"module = 'ships'", "2: there is no " + os::library_file_name("ships") +
                                 " beside this file, in a content folder or beside a loaded module"},
        {"module = 'boats'\n[[action]]\nclass = 'AddComponents'",
         "4: no loaded module has the class \"AddComponents\"; did you mean AddComponent?"},
        {"[[action]]\nclass = 'AddComponent'", "2: AddComponent: it needs both `actor` and `component`"},
        {add_component("Huose", "Lamp"), "(to wait for one, write \"MODULE/Huose\"); did you mean House?"},
        {add_component("town/Boat", "Lamp"),
         "4: AddComponent.actor: no loaded module has the class \"Boat\"; the nearest valid name is Gate"},
        {add_component("House", "Lmap"),
         "5: AddComponent.component: no loaded module has the class \"Lmap\"; did you mean Lamp?"},
        {add_component("Pawn", "PawnComponent"),
         "5: AddComponent.component: PawnComponent is abstract; the nearest valid name is PawnWatch"},
        {add_component("House", "Flag", "server = false"),
         "2: AddComponent: Flag is replicated, so only the server can add it; drop server = false"},
        {add_component("House", "Lamp", "clients = true"),
         "6: AddComponent has no property or field \"clients\"; did you mean client?"},
        {announce(""), "2: Announce: it has nothing to say"},
    }));
    Rig rig;
    rig.folder.feature("bad", body);
    rig.folder.feature("other", "depends_on = ['bad']");
    CHECK_THAT(rig.features().activate("bad").error(), ContainsSubstring("bad.toml:") && ContainsSubstring(error));
    CHECK(rig.features().state("bad") == FeatureState::registered);
    CHECK(rig.features().state("lamps") == FeatureState::registered);
    CHECK(rig.engine.find_package("boats") == nullptr);
}

TEST_CASE("a feature's checksum covers its content and not its spelling") {
    Rig rig;
    rig.folder.write(
        "features/same.toml",
        "\xef\xbb\xbf"
        "format=1\r\n# lit\r\naction=[{server=true,component='Lamp',actor='town/House',class='AddComponent'}]");
    rig.folder.feature("other", add_component("Inn", "Lamp", "server = true"));
    for (const char* name : {"lamps", "same", "other"}) rig.features().load(name).value();
    CHECK(rig.features().checksum("lamps") == rig.features().checksum("same"));
    CHECK(rig.features().checksum("lamps") != rig.features().checksum("other"));
}

}  // namespace feature_switching

#include "rig.hpp"

namespace core_tests::class_registry {
using namespace sheaf;

class Tool : public Object {
    SHEAF_CLASS(Tool, Object);

public:
    Replicated<int> weight = 1;

    static void describe(ClassBuilder<Self>& type) {
        type.abstract().within<Actor>();
        type.property<&Self::weight>("weight");
    }
};
class Hammer : public Tool {
    SHEAF_CLASS(Hammer, Tool);
};
class Sledge : public Hammer {
    SHEAF_CLASS(Sledge, Hammer);
    static void describe(ClassBuilder<Self>& type) { type.property<&Self::weight>("weight").default_value(9); }
};
class Ledger : public Component {
    SHEAF_CLASS(Ledger, Component);
    static void describe(ClassBuilder<Self>& type) { type.server_only(); }
};
class Sparks : public Component {
    SHEAF_CLASS(Sparks, Component);
    static void describe(ClassBuilder<Self>& type) { type.client_only(); }
};
class Smith : public Actor {
    SHEAF_CLASS(Smith, Actor);

public:
    Ref<Hammer> hammer;

    static void describe(ClassBuilder<Self>& type) {
        type.default_subobject<&Self::hammer>("hammer");
        type.default_subobject<Ledger>("ledger").default_subobject<Sparks>("sparks");
    }
};
class Giant : public Smith {
    SHEAF_CLASS(Giant, Smith);
    static void describe(ClassBuilder<Self>& type) { type.default_subobject<Sledge>("hammer"); }
};

ModuleDefinition forge() {
    return module_of<Sledge, Hammer, Tool, Ledger, Sparks, Smith, Giant>("forge");
}

TEST_CASE("classes know their ancestors and descendants, in whatever order they were added") {
    const Rig rig(forge());
    const Class& tool = rig.engine.class_of<Tool>();
    const Class& hammer = rig.engine.class_of<Hammer>();
    const Class& sledge = rig.engine.class_of<Sledge>();
    CHECK(rig.engine.find_class("Sledge") == &sledge);
    CHECK(rig.engine.find_class("Anvil") == nullptr);
    CHECK(sledge.parent() == &hammer);
    CHECK(sledge.derives_from(tool));
    CHECK_FALSE(tool.derives_from(sledge));
    CHECK(rig.engine.derived_classes(tool) == std::vector{&tool, &hammer, &sledge});
}

TEST_CASE("an abstract class has no instances, and its subclasses are not abstract") {
    Rig rig(forge());
    Actor& actor = rig.spawn();
    SHEAF_CHECK_THROWS_SAYING(actor.create_subobject<Tool>(), "Tool is abstract");
    Object& hammer = actor.create_subobject<Hammer>();
    CHECK(cast<Tool>(&hammer) == &hammer);
    CHECK(cast<Sledge>(&hammer) == nullptr);
}

TEST_CASE("each class has a default object, and a subclass can override a default") {
    Rig rig(forge());
    const auto* sledge = cast<Sledge>(rig.engine.class_of<Sledge>().default_object());
    CHECK(sledge->path() == "forge/Default__Sledge");
    CHECK(sledge->weight == 9);
    CHECK(cast<Hammer>(rig.engine.class_of<Hammer>().default_object())->weight == 1);
    CHECK(rig.spawn().create_subobject<Sledge>().weight == 9);
    SHEAF_CHECK_THROWS_SAYING(rig.engine.find_object("forge/Default__Sledge")->destroy(), "belongs to the engine");
}

TEST_CASE("a path names every outer up to a package, and leads back to its object") {
    Rig rig(forge());
    World& world = rig.engine.open_level({.name = "yard", .package = "forge", .actors = {{"wayland", "Smith"}}});
    Hammer& hammer = *world.find_actor<Smith>()->hammer;
    CHECK(hammer.path() == "forge/yard/wayland/hammer");
    CHECK(hammer.find_outer<Package>() == rig.engine.find_package("forge"));
    CHECK(hammer.find_outer<Package>()->outer() == nullptr);
    CHECK(rig.engine.find_object(hammer.path()) == &hammer);
    CHECK(rig.engine.find_object("forge/yard/wayland/anvil") == nullptr);
    CHECK(rig.engine.find_object("") == nullptr);

    const Actor& first = rig.spawn();
    const Actor& second = rig.spawn();
    CHECK(rig.engine.find_object(first.path()) == &first);
    CHECK(rig.engine.find_object(second.path()) == &second);
}

TEST_CASE("no two of an engine's own objects share a path") {
    const Rig rig(forge());
    const std::function<void(const Object&)> check = [&](const Object& object) {
        CAPTURE(object.path());
        CHECK(rig.engine.find_object(object.path()) == &object);
        for (const Object* inner : object.inners()) check(*inner);
    };
    for (const Package* package : rig.engine.packages()) check(*package);
}

TEST_CASE("a required outer binds subclasses too") {
    Rig rig(forge());
    SHEAF_CHECK_THROWS_SAYING(rig.world().create_subobject<Sledge>(), "Sledge must live within Actor");
    SHEAF_CHECK_THROWS_SAYING(rig.world().create_subobject<Component>(), "Component must live within Actor");
    SHEAF_CHECK_THROWS_SAYING(rig.spawn().create_subobject<Actor>(), "World::spawn creates it");
    SHEAF_CHECK_THROWS_SAYING(rig.spawn().create_subobject<World>(), "only the engine creates a World");
}

TEST_CASE("a subclass can replace a default subobject by a derived one") {
    Rig rig(forge());
    const Giant& giant = rig.spawn<Giant>();
    CHECK(giant.hammer->is_a<Sledge>());
    CHECK(giant.inners<Tool>().size() == 1);
}

TEST_CASE("server-only and client-only classes exist on their own side alone") {
    const NetMode mode =
        GENERATE(NetMode::standalone, NetMode::dedicated_server, NetMode::listen_server, NetMode::client);
    Rig rig(forge(), mode);
    auto& smith = rig.spawn<Smith>();
    CHECK((smith.component<Ledger>() != nullptr) == (mode != NetMode::client));
    CHECK((smith.component<Sparks>() != nullptr) == (mode != NetMode::dedicated_server));
    if (mode == NetMode::client) SHEAF_CHECK_THROWS_SAYING(smith.add_component<Ledger>(), "Ledger is server-only");
}

TEST_CASE("engines share no classes") {
    const Rig with(forge());
    const Rig also_with(forge());
    Rig without(module_of<>());
    CHECK(&with.engine.class_of<Smith>() != &also_with.engine.class_of<Smith>());
    SHEAF_CHECK_THROWS_SAYING(without.spawn<Smith>(), "Smith is in no loaded module");
}

}  // namespace core_tests::class_registry

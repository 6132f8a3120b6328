#include "subsystem/crew.hpp"

namespace core_tests::moves {
using namespace sheaf;
using namespace crew;

class Item : public Object {
    SHEAF_CLASS(Item, Object);
    static void describe(ClassBuilder<Self>& type) { type.replicated(); }
};
class Torch : public Component {
    SHEAF_CLASS(Torch, Component);
    static void describe(ClassBuilder<Self>& type) { type.tick_interval(0s); }
    void on_begin_play() override { note(*this, "begin"); }
    void on_tick(Seconds /*delta*/) override { note(*this, "tick"); }
    void on_end_play(EndPlayReason /*reason*/) override { note(*this, "end"); }
};
class Chest : public Actor {
    SHEAF_CLASS(Chest, Actor);
    static void describe(ClassBuilder<Self>& type) { type.replicated().default_subobject<&Self::lid>("Lid"); }

public:
    Ref<Item> lid;
};

struct Store : Rig {
    Store() : Rig(fleet(), NetMode::dedicated_server) { engine.load_module(module_of<Item, Torch, Chest>("store")); }

    /// Notes the object's three signals under that name.
    void watch(const Object& object, const std::string& name) const {
        object.inner_added().subscribe(engine, [name](Object& inner) { note(inner, "into " + name); });
        object.inner_removed().subscribe(engine, [name](Object& inner) { note(inner, "out of " + name); });
        object.outer_changed().subscribe(
            engine, [&object](Object& previous) { note(object, "came from a " + previous.type().class_name()); });
    }
};

TEST_CASE_METHOD(Store, "a moved object keeps its inners and its references, and outlives its old outer") {
    auto& bag = spawn();
    auto& chest = spawn<Chest>();
    const Ref<Item> pouch = bag.create_subobject<Item>();
    const Ref<Item> coin = pouch->create_subobject<Item>();
    pouch->move_to(chest);
    CHECK(bag.inners().empty());
    CHECK(chest.inners<Item>() == std::vector{chest.lid.get(), pouch.get()});
    CHECK(coin->find_outer<Actor>() == &chest);

    bag.destroy();
    tick();
    CHECK(coin->outer() == pouch.get());
    chest.destroy();
    tick();
    CHECK_FALSE(coin);
}

TEST_CASE_METHOD(Store, "a moved component plays on, and each inner_added has one inner_removed") {
    auto& bag = spawn();
    auto& shelf = spawn();
    watch(bag, "bag");
    watch(shelf, "shelf");
    auto& torch = bag.add_component<Torch>();
    watch(torch, "torch");
    CHECK(take() == "Torch.begin Torch.into bag");

    torch.move_to(bag);
    CHECK(take().empty());
    torch.move_to(shelf);
    tick();
    CHECK(take() == "Torch.out of bag Torch.into shelf Torch.came from a Actor Torch.tick");
    CHECK(&torch.actor() == &shelf);

    shelf.destroy();
    bag.destroy();
    tick();
    CHECK(take() == "Torch.end Torch.out of shelf");
}

TEST_CASE_METHOD(Store, "a moved object replicates if its new outer does") {
    auto& local = spawn();
    auto& pouch = local.create_subobject<Item>();
    const auto& coin = pouch.create_subobject<Item>();
    CHECK_FALSE(coin.is_replicated());
    pouch.move_to(spawn<Chest>());
    CHECK(coin.is_replicated());
    pouch.move_to(local);
    CHECK_FALSE(coin.is_replicated());
}

TEST_CASE_METHOD(Store, "a move that cannot be made throws the cause and changes nothing") {
    auto& chest = spawn<Chest>();
    auto& other = spawn<Chest>();
    auto& pouch = chest.create_subobject<Item>();
    SHEAF_CHECK_THROWS_SAYING(chest.move_to(other), "use set_owner");
    SHEAF_CHECK_THROWS_SAYING(chest.lid->move_to(other), "a default subobject");
    SHEAF_CHECK_THROWS_SAYING(pouch.move_to(pouch), "inside itself");
    SHEAF_CHECK_THROWS_SAYING(pouch.move_to(pouch.create_subobject<Item>()), "inside itself");
    SHEAF_CHECK_THROWS_SAYING(chest.add_component<Torch>().move_to(pouch), "Actor");
    SHEAF_CHECK_THROWS_SAYING(world().move_to(chest), "belongs to the engine");
    SHEAF_CHECK_THROWS_SAYING(pouch.move_to(Store().spawn<Chest>()), "another engine");

    Object* deepest = &other;
    for (int depth = 0; depth < 29; ++depth) deepest = &deepest->create_subobject<Item>();
    SHEAF_CHECK_THROWS_SAYING(pouch.move_to(*deepest), "outers deep");
    other.destroy();
    SHEAF_CHECK_THROWS_SAYING(pouch.move_to(other), "that is being destroyed");
    chest.destroy();
    SHEAF_CHECK_THROWS_SAYING(pouch.move_to(spawn<Chest>()), "move it before destroy()");
    CHECK(pouch.outer() == &chest);
}

TEST_CASE_METHOD(Store, "a handler of inner_added may move the object on") {
    auto& chute = spawn();
    auto& bin = spawn();
    chute.inner_added().subscribe(bin, [&](Object& inner) { inner.move_to(bin); });
    watch(bin, "bin");
    auto& torch = spawn().add_component<Torch>();
    torch.move_to(chute);
    CHECK(take() == "Torch.begin Torch.into bin");
    CHECK(torch.outer() == &bin);
}

TEST_CASE_METHOD(Store, "an outer never hears of a subsystem that a handler of its removal moves on or ends") {
    auto& ship = spawn<ManualShip>();
    auto& stopover = spawn<ManualShip>();
    auto& home = spawn<ManualShip>();
    ship.init_subsystems<Pilot>();
    for (ManualShip* each : {&stopover, &home}) each->init_subsystems<>();
    watch(stopover, "stopover");
    watch(home, "home");
    stopover.collection().added.subscribe(ship, [](Subsystem& each) { note(each, "came"); });
    stopover.collection().removed.subscribe(ship, [](Subsystem& each) { note(each, "left"); });
    const bool ends = GENERATE(false, true);
    ship.inner_removed().subscribe(ship, [&](Object& inner) {
        if (ends)
            stopover.remove_subsystem<Pilot>();
        else
            inner.move_to(home);
    });
    take();
    ship.subsystem<Pilot>()->move_to(stopover);
    CHECK(take() == (ends ? "Pilot.uninit" : "Pilot.into home"));
}

class Crate : public Actor {
    SHEAF_CLASS(Crate, Actor);

public:
    Crate() {
        set_relevance(Relevance::group());
        set_group(std::string(group()) + "red");
    }
};

TEST_CASE_METHOD(Store, "a constructor may set its actor's relevance and plain group, though it has no engine yet") {
    engine.load_module(module_of<Crate>("crates"));
    CHECK(spawn<Crate>().group() == "red");
    CHECK(spawn<Crate>().relevance().rule == Relevance::Rule::group);
}

TEST_CASE_METHOD(Store, "an outer hears nothing of an object that a handler has taken away again") {
    auto& bag = spawn();
    auto& shelf = spawn();
    auto& bin = spawn();
    auto& torch = bag.add_component<Torch>();
    watch(shelf, "shelf");
    watch(bin, "bin");
    take();
    SECTION("by moving it on") {
        bag.inner_removed().subscribe(bag, [&](Object& inner) { inner.move_to(bin); });
        torch.move_to(shelf);
        CHECK(take() == "Torch.into bin");
    }
    SECTION("by ending it") {
        bag.inner_removed().subscribe(bag, [&](Object& /*inner*/) { shelf.remove_component(torch); });
        torch.move_to(shelf);
        CHECK(take() == "Torch.end");
    }
}

TEST_CASE_METHOD(Store, "a moved subsystem changes collections without another init") {
    auto& ship = spawn<ManualShip>();
    auto& cabin = spawn().add_component<Cabin>();
    ship.init_subsystems<Pilot, Cook>();
    Pilot& pilot = *ship.subsystem<Pilot>();
    SHEAF_CHECK_THROWS_SAYING(pilot.move_to(cabin), "already has a Pilot");
    SHEAF_CHECK_THROWS_SAYING(pilot.move_to(spawn()), "not a Manager of its family");
    cabin.remove_subsystem<Pilot>();
    cabin.remove_subsystem<Ace>();
    ship.collection().removed.subscribe(ship, [](Subsystem& each) { note(each, "left"); });
    cabin.collection().added.subscribe(cabin, [](Subsystem& each) { note(each, "came"); });
    take();

    pilot.move_to(cabin);
    tick();
    CHECK(take() == "Pilot.left Pilot.came Pilot.tick");
    CHECK(ship.subsystem<Pilot>() == nullptr);
    CHECK(cabin.subsystem<Pilot>() == &pilot);
    CHECK(pilot.manager() == &cabin);
    ship.collection().uninit();
    CHECK(take() == "Cook.uninit Cook.left");
    cabin.actor().destroy();
    tick();
    CHECK(take() == "Pilot.uninit Cook.uninit");
}

TEST_CASE_METHOD(Store, "a subsystem may move in its own tick, but not in its init") {
    auto& ship = spawn<ManualShip>();
    auto& other = spawn<ManualShip>();
    Pilot& pilot = *ship.add_subsystem<Pilot>();
    pilot.when_initialising = [&] { SHEAF_CHECK_THROWS_SAYING(pilot.move_to(other), "on_init"); };
    pilot.when_ticking = [&] { pilot.move_to(other); };
    ship.init_subsystems<>();
    other.init_subsystems<>();
    tick();
    ship.collection().tick();
    CHECK(take() == "Pilot.init Pilot.tick");
    tick();
    ship.collection().tick();
    CHECK(take().empty());
    other.collection().tick();
    CHECK(take() == "Pilot.tick");
}

TEST_CASE_METHOD(Store, "a held subsystem is initialised when it moves to a collection that is") {
    auto& running = spawn<ManualShip>();
    running.init_subsystems<>();
    spawn<ManualShip>().add_subsystem<Cook>()->move_to(running);
    CHECK(take() == "Cook.init");
    CHECK(running.subsystem<Cook>() != nullptr);
}

}  // namespace core_tests::moves

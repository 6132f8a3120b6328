#include "rig.hpp"

namespace core_tests::play {
using namespace sheaf;

std::string ending(EndPlayReason reason) {
    return std::array{"destroyed", "irrelevant", "travel", "quit"}.at(static_cast<std::size_t>(reason));
}

class Wheel : public Component {
    SHEAF_CLASS(Wheel, Component);
    void on_register() override { note(*this, "register"); }
    void on_begin_play() override { note(*this, "begin"); }
    void on_end_play(EndPlayReason reason) override { note(*this, ending(reason)); }
    void on_unregister() override { note(*this, "unregister"); }
};

class Cart : public Actor {
    SHEAF_CLASS(Cart, Actor);

public:
    std::function<void()> when_beginning;
    std::function<void()> when_ticking;

private:
    static void describe(ClassBuilder<Self>& type) { type.replicated().default_subobject<Wheel>("wheel"); }
    void on_begin_play() override {
        note(*this, "begin");
        if (when_beginning) when_beginning();
    }
    void on_tick(Seconds /*delta*/) override { when_ticking(); }
    void on_end_play(EndPlayReason reason) override { note(*this, ending(reason)); }
};

ModuleDefinition carts() {
    return module_of<Wheel, Cart>();
}

TEST_CASE("an actor begins play before its components and ends after them, with the reason") {
    Journal journal;
    {
        Engine engine({.modules = {carts()}, .log_sink = journal.sink()});
        World& world = engine.open_level({});
        world.spawn<Cart>([](const Cart& cart) { note(cart, "initialise"); }).destroy();
        CHECK(journal.take() == "Cart.initialise Wheel.register Cart.begin Wheel.begin");
        engine.tick(1s);
        CHECK(journal.take() == "Wheel.destroyed Wheel.unregister Cart.destroyed");

        world.spawn<Cart>();
        journal.take();
        engine.game()->travel({.actors = {{"cart", "Cart"}}});
        engine.tick(1s);
        CHECK(journal.take() == "Wheel.travel Wheel.unregister Cart.travel Wheel.register Cart.begin Wheel.begin");
        CHECK(engine.game()->current_world()->time() == 0s);
    }
    CHECK(journal.take() == "Wheel.quit Wheel.unregister Cart.quit");
}

TEST_CASE("components come and go at run time") {
    Rig rig(carts());
    Actor& actor = rig.spawn();
    auto& wheel = actor.add_component<Wheel>();
    SHEAF_CHECK_THROWS_SAYING(rig.spawn().remove_component(wheel), "is not a component of");
    actor.remove_component(wheel);
    CHECK(actor.component<Wheel>() == nullptr);
    rig.tick();
    CHECK(rig.take() == "Wheel.register Wheel.begin Wheel.destroyed Wheel.unregister");
}

TEST_CASE("actors tick in order of creation, whenever they asked to") {
    Rig rig(carts());
    std::string order;
    auto& older = rig.spawn<Cart>();
    auto& younger = rig.spawn<Cart>();
    older.when_ticking = [&] { order += 'a'; };
    younger.when_ticking = [&] { order += 'b'; };
    younger.set_tick_interval(0s);
    rig.tick();
    older.set_tick_interval(0s);
    rig.tick();
    CHECK(order == "bab");
}

TEST_CASE("on a client, placed actors are proxies and its own spawns are not") {
    Rig rig(carts(), NetMode::client);
    const Cart& placed = *rig.engine.open_level({.actors = {{"cart", "Cart"}}}).find_actor<Cart>();
    CHECK(placed.is_placed());
    CHECK(placed.role() == NetRole::proxy);
    CHECK(placed.component<Wheel>()->role() == NetRole::proxy);
    const Cart& own = rig.spawn<Cart>();
    CHECK(own.role() == NetRole::authority);
    CHECK_FALSE(own.is_replicated());
    SHEAF_CHECK_THROWS_SAYING(rig.game().travel({}), "only the authority can travel");
}

TEST_CASE("a bad level is refused and the old world plays on") {
    Rig rig(carts());
    const Ref<World> world = rig.world();
    SHEAF_CHECK_THROWS_SAYING(rig.game().travel({.actors = {{"a", "Cart"}, {"a", "Cart"}}}), "two actors are named a");
    SHEAF_CHECK_THROWS_SAYING(rig.game().travel({.actors = {{"a", "Wheel"}}}), "Wheel, the class of a, is not");
    SHEAF_CHECK_THROWS_SAYING(rig.engine.open_level({.name = "a/b"}), "\"a/b\" cannot be a name");
    const std::string package = rig.engine.find_class("Cart")->outer()->name();
    SHEAF_CHECK_THROWS_SAYING(rig.game().travel({.name = "Cart", .package = package}), "the same path");
    rig.tick();
    CHECK(world);
}

TEST_CASE("a callback cannot free the objects that are running it") {
    Rig rig(carts());
    int attempts = 0;
    const auto attempt = [&] {
        ++attempts;
        SHEAF_CHECK_THROWS_SAYING(rig.engine.open_level({}), "cannot open a level from inside");
        SHEAF_CHECK_THROWS_SAYING(rig.engine.tick(1s), "cannot tick from inside");
    };
    const auto configure = [&](Actor& actor) {
        cast<Cart>(&actor)->when_beginning = cast<Cart>(&actor)->when_ticking = attempt;
        actor.set_tick_interval(0s);
    };
    rig.engine.open_level({.actors = {{"cart", "Cart", configure}}});
    rig.tick();
    CHECK(attempts == 2);
}

}  // namespace core_tests::play

#include "rig.hpp"

#include <optional>

namespace core_tests::destruction {
using namespace sheaf;

class Part : public Component {
    SHEAF_CLASS(Part, Component);
    void on_destroy() override { note(*this, "destroy"); }
};

class Whole : public Actor {
    SHEAF_CLASS(Whole, Actor);

public:
    std::function<void()> when_ending;

private:
    static void describe(ClassBuilder<Self>& type) { type.tick_interval(0s).default_subobject<Part>("part"); }
    void on_tick(Seconds /*delta*/) override { note(*this, "tick"); }
    void on_end_play(EndPlayReason /*reason*/) override {
        if (when_ending) when_ending();
    }
    void on_destroy() override { note(*this, world() != nullptr ? "destroy" : "destroy_without_world"); }
};

ModuleDefinition parts() {
    return module_of<Part, Whole>();
}

TEST_CASE("destruction waits for the end of the tick and takes inner objects first") {
    Rig rig(parts());
    const Ref<Whole> whole = rig.spawn<Whole>();
    const Ref<Component> part = whole->component<Part>();
    whole->destroy();
    whole->destroy();
    CHECK(part->is_destroying());
    CHECK(rig.world().actors().empty());
    CHECK(rig.take().empty());

    rig.tick();
    CHECK(rig.take() == "Part.destroy Whole.destroy");
    CHECK(whole.state() == RefState::gone);
    CHECK(part == nullptr);
    SHEAF_CHECK_THROWS_SAYING(*whole, "its target was destroyed");
}

TEST_CASE("what an end of play destroys goes in the same tick") {
    Rig rig(parts());
    auto& first = rig.spawn<Whole>();
    const Ref<Actor> second = rig.spawn();
    first.when_ending = [&] { second->destroy(); };
    first.destroy();
    rig.tick();
    CHECK(second.state() == RefState::gone);
}

TEST_CASE("an exception in an end of play is logged and teardown finishes") {
    Rig rig(parts());
    const Ref<Whole> whole = rig.spawn<Whole>();
    whole->when_ending = [] { throw std::runtime_error("stuck"); };
    whole->destroy();
    rig.tick();
    CHECK_THAT(rig.take(), ContainsSubstring("on_end_play threw: stuck Part.destroy Whole.destroy"));
    CHECK_FALSE(whole);
}

TEST_CASE("an actor can reach its world until it is freed") {
    Journal journal;
    std::optional<Engine> engine(std::in_place, EngineOptions{.modules = {parts()}, .log_sink = journal.sink()});
    engine->open_level({}).spawn<Whole>();
    engine->open_level({}).spawn<Whole>();
    CHECK(journal.take() == "Part.destroy Whole.destroy");
    engine.reset();
    CHECK(journal.take().starts_with("Part.destroy Whole.destroy "));
}

TEST_CASE("an actor whose initialiser throws never plays") {
    Rig rig(parts());
    SHEAF_CHECK_THROWS_SAYING(rig.world().spawn<Whole>([](Whole&) { throw std::runtime_error("no room"); }), "no room");
    rig.tick();
    CHECK(rig.take() == "Part.destroy Whole.destroy");
}

TEST_CASE("a Ref never reaches the object that took its target's place") {
    Rig rig(parts());
    const Ref<Actor> old = rig.spawn();
    old->destroy();
    rig.tick();
    const Ref<Actor> fresh = rig.spawn();
    CHECK(old.get() == nullptr);
    CHECK(old != fresh);
    CHECK(Ref<Actor>().state() == RefState::null);
}

TEST_CASE("Refs and subscriptions may outlive their engine") {
    std::vector<Ref<const Object>> refs;
    Subscription timer;
    ScopedSubscription listener;
    {
        Rig rig(parts());
        refs = {rig.spawn<Whole>(), rig.world(), rig.engine, rig.engine.class_of<Whole>()};
        timer = rig.engine.set_timer(1s, [] {});
        listener = rig.world().actor_began_play.subscribe([](Actor&) {});
        CHECK(timer.is_active());
        CHECK(listener.is_active());
    }
    for (const auto& ref : refs) CHECK(ref.state() == RefState::gone);
    CHECK_FALSE(timer.is_active());
    CHECK_FALSE(listener.is_active());
}

}  // namespace core_tests::destruction

// Each test is a fault that sheaf-sim found, cut down to its cause.

#include <sheaf/testing.hpp>

#include <catch.hpp>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace sim_tests::faults {

using sheaf::Relevance;

/// What the objects of one side have seen.
class Diary : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Diary, sheaf::EngineSubsystem);

public:
    std::vector<int> calls;
    std::vector<int> codes;
    int key_changes = 0;
    std::vector<std::string> events;
};

class Lock : public sheaf::Component {
    SHEAF_CLASS(Lock, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::pins>("pins"); }

public:
    sheaf::Replicated<int> pins;
};

class Door : public sheaf::Actor {
    SHEAF_CLASS(Door, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.default_subobject<Lock>("Lock");
        type.property<&Self::code>("code").on_rep<&Self::on_code>();
        type.property<&Self::key>("key").on_rep<&Self::on_key>();
        type.multicast_rpc<&Self::knock>("knock").reliable();
    }

public:
    sheaf::Replicated<int> code;
    sheaf::Replicated<sheaf::Ref<sheaf::Actor>> key;
    bool is_shown = true;

    Lock& lock() const { return *find_inner<Lock>(); }
    void knock(int number) { find_subsystem<Diary>()->calls.push_back(number); }

private:
    void on_code() { find_subsystem<Diary>()->codes.push_back(code); }
    void on_key() { ++find_subsystem<Diary>()->key_changes; }
    bool is_relevant_to(const sheaf::Connection& /*connection*/) const override { return is_shown; }
};

class Siren : public sheaf::WorldSubsystem {
    SHEAF_CLASS(Siren, sheaf::WorldSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.multicast_rpc<&Self::wail>("wail").reliable();
    }

public:
    void wail(int number) { find_subsystem<Diary>()->calls.push_back(number); }
};

class Chime : public sheaf::GameSubsystem {
    SHEAF_CLASS(Chime, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.multicast_rpc<&Self::ring>("ring").reliable();
    }

public:
    void ring(int number) { find_subsystem<Diary>()->calls.push_back(is_initialised() ? number : -number); }
};

class Bell : public sheaf::ManagerActor<Chime> {
    SHEAF_CLASS(Bell, sheaf::ManagerActor<Chime>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

SHEAF_MODULE(doors, module) {
    module.add<Diary, Lock, Door, Siren, Chime, Bell>();
}

struct Hallway {
    Hallway() { match.settle(); }

    sheaf::testing::Match match{
        {.modules = {doors_module()}, .levels = {{.name = "hall", .package = "doors", .actors = {{"Front", "Door"}}}}}};
    sheaf::World& world = match.world();
    Door& front = *world.find_actor<Door>();
    sheaf::testing::MatchClient& ada = match.join("ada");
    Diary& diary = *ada.engine().subsystem<Diary>();
};

TEST_CASE_METHOD(Hallway, "An actor that is hidden and destroyed in one tick keeps its last values to itself") {
    Door& leader = world.spawn<Door>();
    Door& door = world.spawn<Door>();
    const auto once_seen = [&](const Relevance& relevance) {
        door.set_relevance(relevance);
        match.settle();
        REQUIRE(ada.find(door) != nullptr);
    };
    SECTION("by following nobody") {
        once_seen(Relevance::always());
        door.set_relevance(Relevance::with_owner());
    }
    SECTION("by its leader") {
        door.set_owner(&leader);
        once_seen(Relevance::with_owner());
        leader.set_relevance(Relevance::owner_only());
        SECTION("which lives") {}
        SECTION("which dies first") {
            leader.destroy();
        }
    }
    SECTION("by its filter") {
        once_seen(Relevance::custom());
        door.is_shown = false;
    }
    SECTION("by moving away") {
        ada.connection().set_view_target(&leader);
        once_seen(Relevance::within(10));
        door.location = sheaf::Vec3(500, 0, 0);
    }
    door.code = 7;
    door.destroy();
    match.settle();
    CHECK(diary.codes.empty());
    CHECK(match.differences().empty());
}

TEST_CASE_METHOD(Hallway, "An actor that dies with its leader or with the viewer still sends its last values") {
    Door& other = world.spawn<Door>();
    Door& door = world.spawn<Door>();
    SECTION("its owner") {
        door.set_owner(&other);
        door.set_relevance(Relevance::with_owner());
    }
    SECTION("the view target") {
        ada.connection().set_view_target(&other);
        door.set_relevance(Relevance::within(10));
    }
    match.settle();
    door.code = 7;
    other.destroy();
    door.destroy();
    match.settle();
    CHECK(diary.codes == std::vector{7});
}

TEST_CASE_METHOD(Hallway, "A placed actor that is out of view is told when its reference's target comes and goes") {
    Door& key = world.spawn<Door>();
    key.set_relevance(Relevance::owner_only());
    front.key = &key;
    match.settle();
    front.set_relevance(Relevance::owner_only());
    match.settle();
    REQUIRE(diary.key_changes == 0);

    key.set_relevance(Relevance::always());
    match.settle();
    CHECK(diary.key_changes == 1);
    key.destroy();
    match.settle();
    CHECK(diary.key_changes == 2);
}

TEST_CASE_METHOD(Hallway, "A placed actor returns to view without the values of a default subobject that was hidden") {
    front.lock().pins = 5;
    match.settle();
    front.set_relevance(Relevance::owner_only());
    match.settle();
    REQUIRE(ada.find(front)->lock().pins == 5);

    front.set_subobject_visibility(front.lock(), sheaf::Visibility::owner_only);
    front.set_relevance(Relevance::always());
    match.settle();
    CHECK(ada.find(front)->lock().pins == 0);
}

TEST_CASE_METHOD(Hallway, "Reliable multicasts reach a client while the actor's earlier leaving is being acked") {
    Door& door = world.spawn<Door>();
    match.settle();
    ada.to_server().hold();
    door.set_relevance(Relevance::owner_only());
    match.step();
    door.set_relevance(Relevance::always());
    match.step();

    for (int number = 1; number <= 5; ++number) {
        REQUIRE(door.call<&Door::knock>(number) == sheaf::CallResult::queued);
        if (number == 2) ada.to_server().release_all();
        match.step();
    }
    match.settle();
    CHECK(diary.calls == std::vector{1, 2, 3, 4, 5});
}

TEST_CASE_METHOD(Hallway, "A world subsystem's successor does not overtake it") {
    // The first channel's last words are lost, and the second's open would come before they are sent again.
    const auto replace = [&] {
        world.remove_subsystem<Siren>();
        match.step();
        return world.add_subsystem<Siren>();
    };
    auto* siren = world.subsystem<Siren>();
    SECTION("that the client has") {}
    SECTION("that the client has yet to get") {
        world.remove_subsystem<Siren>();
        match.settle();
        siren = world.add_subsystem<Siren>();
    }
    REQUIRE(siren->call<&Siren::wail>(1) == sheaf::CallResult::queued);
    ada.to_client().drop_next(1);
    siren = replace();
    REQUIRE(siren->call<&Siren::wail>(2) == sheaf::CallResult::queued);
    match.settle();
    CHECK(diary.calls == std::vector{1, 2});
    CHECK(ada.find(*siren) != nullptr);
}

TEST_CASE_METHOD(Hallway, "A subsystem that arrives together with its successor is initialised for its calls") {
    Bell& bell = world.spawn<Bell>();
    ada.to_client().drop_next(1);
    match.step();
    REQUIRE(bell.subsystem<Chime>()->call<&Chime::ring>(1) == sheaf::CallResult::queued);
    bell.remove_subsystem<Chime>();
    REQUIRE(bell.add_subsystem<Chime>()->call<&Chime::ring>(2) == sheaf::CallResult::queued);
    match.settle();
    CHECK(diary.calls == std::vector{1, 2});
    CHECK(match.differences().empty());
}

TEST_CASE_METHOD(Hallway, "An actor that is called while a client loads still leaves its view with its leader") {
    match.game().travel(sheaf::LevelDescription{.name = "hall", .package = "doors", .actors = {{"Front", "Door"}}});
    match.step_server();
    Door& leader = match.world().spawn<Door>();
    Door& door = match.world().spawn<Door>();
    ada.connection().set_view_target(&match.world().spawn<Door>());
    leader.set_relevance(Relevance::within(10));
    door.tie_relevance_to(leader);
    door.call<&Door::knock>(1);
    match.step_server();
    leader.location = sheaf::Vec3(500, 0, 0);
    match.step_server();
    door.code = 5;
    match.settle();
    CHECK(diary.calls == std::vector{1});
    CHECK(diary.codes.empty());
}

using Events = std::vector<std::string>;

void note(const sheaf::Object& object, const std::string& event) {
    object.find_subsystem<Diary>()->events.push_back(event);
}

class Buzzer : public sheaf::GameSubsystem {
    SHEAF_CLASS(Buzzer, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().multicast_rpc<&Self::buzz>("buzz").reliable();
        type.multicast_rpc<&Self::hum>("hum");
    }
    void on_init() override { note(*this, "init"); }
    void on_uninit() override {
        note(*this, "uninit among " + std::to_string(outer()->owned_collection()->all().size()));
    }

public:
    void hum() { note(*this, "hum"); }
    void buzz() { note(*this, is_initialised() ? "buzz" : "buzz while not initialised"); }
};

class Panel : public sheaf::Manager<Buzzer> {
    SHEAF_CLASS(Panel, sheaf::Manager<Buzzer>);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::floor>("floor").on_rep<&Self::on_floor>();
        type.property<&Self::rumour>("rumour").skip_owner();
        type.multicast_rpc<&Self::press>("press").reliable();
        type.multicast_rpc<&Self::blink>("blink");
        type.server_rpc<&Self::summon>("summon").reliable().open_to_all();
    }
    void on_begin_play() override { note(*this, "begin"); }
    void on_end_play(sheaf::EndPlayReason /*reason*/) override { note(*this, "end"); }
    void on_floor() { note(*this, "floor " + std::to_string(floor)); }

public:
    sheaf::Replicated<int> floor, rumour;

    void press() { note(*this, "press with rumour " + std::to_string(rumour)); }
    void summon() { ++floor; }
    void blink() { note(*this, "blink at " + std::to_string(floor)); }
};

class Lift : public sheaf::Actor {
    SHEAF_CLASS(Lift, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().default_subobject<Panel>("Panel");
        type.property<&Self::alarm>("alarm");
    }
    void on_end_play(sheaf::EndPlayReason /*reason*/) override {
        note(*this, "stop with " + std::to_string(components().size()));
    }
    void on_ownership_changed() override { note(*this, "changed hands"); }

public:
    sheaf::Replicated<sheaf::Ref<Buzzer>> alarm;
};

SHEAF_MODULE(lifts, module) {
    module.add<Diary, Buzzer, Panel, Lift>();
}

/// A placed lift with its own panel and an added one, which a client has.
struct Lobby {
    Lobby() { events(); }

    /// What the client has seen since the last call, once all has arrived.
    Events events() {
        match.settle();
        return std::exchange(ada.engine().subsystem<Diary>()->events, {});
    }

    sheaf::LevelDescription level{.name = "lobby", .package = "lifts", .actors = {{"Left", "Lift"}}};
    sheaf::testing::Match match{{.modules = {lifts_module()}, .levels = {level}}};
    Lift& lift = *match.world().find_actor<Lift>();
    Panel& own = *lift.component<Panel>();
    Panel& added = lift.add_component<Panel>();
    sheaf::testing::MatchClient& ada = match.join("ada");
};

TEST_CASE_METHOD(Lobby, "A removed subsystem is not listed during its own uninit") {
    own.remove_subsystem<Buzzer>();
    CHECK(events() == Events{"uninit among 0"});
}

TEST_CASE_METHOD(Lobby, "At a travel a placed actor ends with the components that the server added") {
    match.game().travel(level);
    CHECK(std::ranges::count(events(), "stop with 2") == 1);
}

TEST_CASE_METHOD(Lobby, "A default subobject that is hidden after a call loses what is inside it, and its values") {
    own.floor = 3;
    events();
    own.call<&Panel::press>();
    lift.set_subobject_visibility(own, sheaf::Visibility::owner_only);
    SECTION("in an actor that lives") {
        CHECK(events() == Events{"uninit among 0", "press with rumour 0", "floor 0"});
        CHECK(match.differences().empty());
    }
    SECTION("in one that is destroyed") {
        lift.destroy();
        CHECK(std::ranges::count(events(), "floor 0") == 1);
    }
}

TEST_CASE_METHOD(Lobby, "An unreliable call on a removed component runs on its last values, and hurries no other") {
    added.floor = 3;
    added.call<&Panel::blink>();
    lift.remove_component(added);
    lift.add_component<Panel>().subsystem<Buzzer>()->call<&Buzzer::buzz>();
    CHECK(events() == Events{"floor 3", "blink at 3", "end", "uninit among 1", "begin", "init", "buzz"});
}

TEST_CASE_METHOD(Lobby, "A hidden component that is sent for its calls reveals nothing to a former owner") {
    lift.set_owning_connection(&ada.connection());
    lift.set_subobject_visibility(added, sheaf::Visibility::owner_only);
    added.rumour = 7;
    events();
    added.call<&Panel::press>();
    lift.set_owning_connection(nullptr);
    CHECK(std::ranges::count(events(), "press with rumour 0") == 1);
}

TEST_CASE_METHOD(Lobby, "A subsystem that joins a running Manager waits for a component that began before it") {
    own.remove_subsystem<Buzzer>();
    events();
    lift.add_component<Panel>();
    own.add_subsystem<Buzzer>();
    CHECK(events() == Events{"begin", "init", "init"});
}

TEST_CASE_METHOD(Lobby, "A removed component is notified of its last values, also if its calls have already run") {
    ada.to_server().hold();
    added.call<&Panel::press>();
    match.step();
    added.floor = 3;
    lift.remove_component(added);
    match.step();
    ada.to_server().release_all();
    CHECK(events() == Events{"press with rumour 0", "floor 3", "end", "uninit among 1"});
}

TEST_CASE_METHOD(Lobby, "A reference into a component that is hidden with a call on its way stays pending") {
    lift.alarm = added.subsystem<Buzzer>();
    match.settle();
    added.call<&Panel::press>();
    lift.set_subobject_visibility(added, sheaf::Visibility::owner_only);
    match.settle();
    CHECK(ada.find(lift)->alarm.state() == sheaf::RefState::pending);
}

TEST_CASE_METHOD(Lobby, "Calls on a subobject that is already removed run in order with those on newer ones") {
    SECTION("after one on a subsystem of a newer Manager") {
        lift.remove_component(added);
        lift.add_component<Panel>().subsystem<Buzzer>()->call<&Buzzer::buzz>();
        added.call<&Panel::press>();
        CHECK(events() == Events{"begin", "init", "buzz", "press with rumour 0", "end", "uninit among 1"});
    }
    SECTION("after one on its successor") {
        Buzzer& old = *own.subsystem<Buzzer>();
        old.call<&Buzzer::hum>();
        own.remove_subsystem<Buzzer>();
        own.add_subsystem<Buzzer>()->call<&Buzzer::buzz>();
        old.call<&Buzzer::buzz>();
        CHECK(events() == Events{"hum", "uninit among 0", "init", "buzz", "buzz while not initialised"});
    }
}

TEST_CASE_METHOD(Lobby, "A subsystem that is replaced in a Manager that is then removed runs its calls first") {
    added.subsystem<Buzzer>()->call<&Buzzer::buzz>();
    added.remove_subsystem<Buzzer>();
    added.add_subsystem<Buzzer>()->call<&Buzzer::buzz>();
    lift.remove_component(added);
    CHECK(events() == Events{"buzz", "uninit among 0", "init", "buzz", "end", "uninit among 1"});
}

TEST_CASE_METHOD(Lobby, "A client can call a default subobject that has just been revealed, before it hears of that") {
    Lift& spawned = match.world().spawn<Lift>();
    Panel& panel = *spawned.component<Panel>();
    spawned.set_subobject_visibility(panel, sheaf::Visibility::owner_only);
    match.settle();
    spawned.set_subobject_visibility(panel, sheaf::Visibility::everyone);
    REQUIRE(ada.find(spawned)->component<Panel>()->call<&Panel::summon>() == sheaf::CallResult::queued);
    match.settle();
    CHECK(panel.floor.get() == 1);
}

TEST_CASE_METHOD(Lobby, "A component that was hidden with a call on its way comes back for good with the next") {
    added.call<&Panel::blink>();
    lift.set_subobject_visibility(added, sheaf::Visibility::owner_only);
    match.step();
    added.floor = 3;
    lift.set_subobject_visibility(added, sheaf::Visibility::everyone);
    added.call<&Panel::press>();
    match.settle();
    CHECK(match.differences().empty());
}

TEST_CASE("The host is told that it owns an actor that one of its notifications spawned") {
    sheaf::testing::Match match({.modules = {lifts_module()}, .net_mode = sheaf::NetMode::listen_server});
    Panel& panel = *match.world().spawn<Lift>().component<Panel>();
    const sheaf::ScopedSubscription spawning = panel.floor.subscribe([&](int /*previous*/) {
        match.world().spawn<Lift>([&](Lift& lift) { lift.set_owning_connection(match.game().connections().at(0)); });
    });
    panel.floor = 1;
    match.step(2);
    CHECK(std::ranges::count(match.engine().subsystem<Diary>()->events, "changed hands") == 1);
}

}  // namespace sim_tests::faults

#include "stage.hpp"

namespace withdrawn_secrets {

using namespace sample;

std::string long_secret() {
    std::string text;
    while (text.size() < 300'000) text += "classified ";
    return text;
}

TEST_CASE("what is not yet sent of a large value stays unsent once the client may no longer see it") {
    const std::uint64_t seed = GENERATE(0, 1, 2);
    Stage stage({.modules = {game_module()}, .bytes_per_second = 200'000, .seed = seed, .trace = false});
    Thing& thing = stage.thing;
    sheaf::Connection& player = stage.ada.connection();
    thing.set_owning_connection(&player);
    thing.set_group("red");
    player.join_group("red");
    auto& part = thing.add_component<Part>();
    auto& spare = thing.add_component<Part>();
    stage.calm();
    // With no delay on the way there, the tap below hears only what is sent after the withdrawal.
    if (seed > 0) stage.ada.set_link({.loss = 0.3, .duplicate = 0.1}, bad_link());

    std::function<void()> withdraw;
    bool has_calls = true;
    SECTION("an owner's value") {
        thing.secret = long_secret();
        withdraw = [&] { thing.set_owning_connection(nullptr); };
    }
    SECTION("a group's value") {
        thing.plan = long_secret();
        withdraw = [&] { player.leave_group("red"); };
    }
    SECTION("a subobject") {
        part.text = long_secret();
        withdraw = [&] { thing.set_subobject_visibility(part, sheaf::Visibility::skip_owner); };
    }
    SECTION("an owner's value in an actor that dies") {
        thing.secret = long_secret();
        withdraw = [&] {
            thing.set_owning_connection(nullptr);
            thing.destroy();
        };
    }
    SECTION("a whole actor") {
        has_calls = false;
        thing.label = long_secret();
        withdraw = [&] {
            thing.call<&Thing::hint>(1);
            thing.set_owning_connection(nullptr);
            thing.set_relevance(sheaf::Relevance::owner_only());
        };
    }
    // Calls that travel with the value must survive it, even one whose target is gone.
    if (has_calls) {
        thing.call<&Thing::ping>(1);
        spare.call<&Part::ring>(2);
        spare.destroy();
    }
    stage.match.step(3);

    withdraw();
    const Wiretap tap(stage.ada);
    converge(stage.match);
    CHECK_FALSE(tap.heard("classified"));
    const Lines lines = take_journal(stage.ada);
    CHECK(count_lines(lines, {"ping 1"}) == (has_calls ? 1 : 0));
    CHECK(count_lines(lines, {"ring 2"}) == (has_calls ? 1 : 0));
}

class Turncoat : public Thing {
    SHEAF_CLASS(Turncoat, Thing);
    bool is_relevant_to(const sheaf::Connection& /*connection*/) const override { return x == 0; }
    void on_end_play(sheaf::EndPlayReason /*reason*/) override {
        if (!has_authority()) return;
        set_owning_connection(nullptr);
        secret = "for the next owner";
    }
};

SHEAF_MODULE(turncoats, module) {
    module.add<Turncoat>();
}

TEST_CASE("a hidden actor that changes hands as it dies tells its former owner nothing more") {
    Stage stage({.modules = {game_module(), turncoats_module()}});
    auto& turncoat = stage.match.world().spawn<Turncoat>();
    turncoat.set_relevance(sheaf::Relevance::custom());
    turncoat.set_owning_connection(&stage.ada.connection());
    stage.calm();

    const Wiretap tap(stage.ada);
    turncoat.call<&Thing::ping>(1);
    turncoat.x = 1;
    turncoat.destroy();
    converge(stage.match);
    CHECK(count_lines(take_journal(stage.ada), {"ping 1"}) == 1);
    CHECK_FALSE(tap.heard("for the next owner"));
}

TEST_CASE_METHOD(Stage, "the parts of a value that was given up do no harm, whenever they arrive") {
    thing.set_owning_connection(&ada.connection());
    calm();
    ada.to_client().hold();
    thing.secret = std::string(3000, 's');
    thing.call<&Thing::ping>(1);
    auto& part = thing.add_component<Part>();
    part.call<&Part::ring>(2);
    part.destroy();
    match.step();
    const std::size_t parts = ada.to_client().held().size();
    thing.set_owning_connection(nullptr);
    match.step();

    // Some or all of the parts come first, then what replaces them, then the rest.
    const std::size_t early = std::min(parts, static_cast<std::size_t>(GENERATE(0, 1, 100)));
    for (std::size_t i = 0; i < early; ++i) ada.to_client().deliver(0);
    while (ada.to_client().held().size() > parts - early) ada.to_client().deliver(parts - early);
    ada.to_client().release_all();
    converge(match);

    CHECK(copy_of(ada, thing).secret.get().empty());
    const Lines lines = take_journal(ada);
    for (const char* once : {"ping 1", "ring 2", "part begins", "part destroyed"})
        CHECK(count_lines(lines, {once}) == 1);
}

TEST_CASE("a change of owner, or hiding something else, does not restart a large value that everybody may see") {
    Stage stage({.modules = {game_module()}, .bytes_per_second = 200'000, .trace = false});
    const Wiretap tap(stage.ada);
    stage.thing.label = long_secret();
    for (int round = 0; round < 10; ++round) {
        stage.match.step(3);
        stage.thing.set_subobject_visibility(stage.thing.add_component<Part>(), sheaf::Visibility::group_only);
        stage.thing.set_owning_connection(round % 2 == 0 ? &stage.ada.connection() : nullptr);
    }
    converge(stage.match);
    CHECK(tap.bytes() < long_secret().size() * 11 / 10);
}

}  // namespace withdrawn_secrets

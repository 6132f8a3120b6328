#include "inventory_game.hpp"
#include "stage.hpp"

#include <stdexcept>

namespace reentrancy {

using namespace sample;

TEST_CASE("nothing that frees objects can be called from a callback, on any side") {
    sheaf::testing::MatchOptions chosen = with_inventory();
    chosen.net_mode = sheaf::NetMode::listen_server;
    Stage stage(chosen);
    const bool is_on_client = GENERATE(false, true);
    sheaf::Engine& engine = is_on_client ? stage.ada.engine() : stage.match.engine();

    const std::vector<std::function<void()>> actions{
        [&] { engine.open_level({}); }, [&] { engine.tick(1s); }, [&] { engine.unload_module("inventory"); },
        [&] { is_on_client ? stage.ada.client().tick() : stage.match.server().tick(); }};
    const std::function<void()>& action = actions.at(GENERATE(0, 1, 2, 3));

    std::size_t refusals = 0;
    engine.subsystem<Hook>()->run = [&](sheaf::Object& /*object*/, const std::string& /*callback*/) {
        try {
            action();
        } catch (const std::logic_error& error) {
            if (std::string_view(error.what()).find("from inside a tick") != std::string_view::npos) ++refusals;
        }
    };
    // A begin of play, a call, a notification and an end of play. On the server the first two run between ticks.
    auto& bag = stage.match.world().spawn<Bag>();
    Item& axe = bag.add("axe");
    bag.call<&Bag::shake>();
    ++bag.gold;
    converge(stage.match);
    bag.remove_component(axe);
    converge(stage.match);

    engine.subsystem<Hook>()->run = {};
    CHECK(take_journal(engine).size() == 4);
    CHECK(refusals == 4);
}

TEST_CASE_METHOD(Stage, "an initialiser and a signal handler cannot open a level either") {
    const auto expect_refusal = [&] { CHECK_THROWS_AS(match.engine().open_level({}), std::logic_error); };
    match.world().spawn<Pebble>([&](Pebble& /*pebble*/) { expect_refusal(); });

    sheaf::Signal<> signal;
    signal.subscribe(thing, expect_refusal);
    signal.emit();

    const auto login = match.game().logged_in.subscribe([&](sheaf::Connection& /*player*/) { expect_refusal(); });
    match.join("bob");
    converge(match);
    CHECK(ada.find(thing) != nullptr);
}

}  // namespace reentrancy

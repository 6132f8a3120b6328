#include "inventory_game.hpp"

namespace local_player {

using namespace sample;

/// What one player is told in each step of a story, as the host or as a client.
std::vector<Lines> told_to(bool is_host) {
    sheaf::testing::MatchOptions chosen = with_inventory();
    chosen.net_mode = is_host ? sheaf::NetMode::listen_server : sheaf::NetMode::dedicated_server;
    Match match(chosen);
    const sheaf::Engine& engine = is_host ? match.engine() : match.join("ada").engine();
    sheaf::Connection& player = *match.game().connections().front();

    std::vector<Lines> told;
    const auto after = [&](const std::function<void()>& change) {
        change();
        match.settle();
        // The host hears of a new owner at once, and a client after the values.
        std::ranges::sort(told.emplace_back(take_journal(engine)));
    };
    Bag* bag = nullptr;
    after([&] {
        bag = &match.world().spawn<Bag>([&](Bag& made) {
            made.set_owning_connection(&player);
            made.set_group("red");
            made.pin = 1234;
            made.orders.push_back("hold");
        });
    });
    after([&] { bag->set_owning_connection(nullptr); });
    after([&] { bag->pin = 4321; });
    after([&] { bag->set_owning_connection(&player); });
    after([&] { player.join_group("red"); });
    after([&] { bag->set_group("blue"); });
    after([&] {
        bag->gold = 5;
        bag->destroy();
    });
    return told;
}

TEST_CASE("a listen server's player is told what a client is, whatever the cause") {
    const std::vector<Lines> expected{
        {"mine []", "pin []"}, {"not mine []", "pin []"}, {},         {"mine []", "pin []"},
        {"order hold []"},     {"no order hold []"},      {"gold []"}};
    CHECK(told_to(false) == expected);
    CHECK(told_to(true) == expected);
}

class Hero : public sheaf::Pawn {
    SHEAF_CLASS(Hero, sheaf::Pawn);
    void on_ownership_changed() override { note(*this, is_locally_owned() ? "my hero" : "a hero"); }
};

class Quest : public sheaf::GameMode {
    SHEAF_CLASS(Quest, sheaf::GameMode);
    Quest() { pawn_class.set<Hero>(); }
};

class Curtain : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Curtain, sheaf::GameInstanceSubsystem);
    void on_init() override {
        sheaf::GameInstance& game = *game_instance();
        game.first_view_complete.subscribe(*this, [this, &game] {
            note(*this, "heroes in view: " + std::to_string(game.current_world()->actors<Hero>().size()));
        });
    }
};

SHEAF_MODULE(quest, module) {
    module.add<Hero, Quest, Curtain>();
}

TEST_CASE("the host gets its pawn from a game mode as a client does, before and after a travel") {
    const bool is_host = GENERATE(false, true);
    const sheaf::LevelDescription hall{.name = "hall", .actors = {{"Mode", "Quest"}}};
    Match match({.modules = {game_module(), quest_module()},
                 .levels = {hall},
                 .net_mode = is_host ? sheaf::NetMode::listen_server : sheaf::NetMode::dedicated_server});
    const sheaf::Engine& engine = is_host ? match.engine() : match.join("ada").engine();
    for (int visit = 0; visit < 2; ++visit) {
        match.settle();
        Lines told = take_journal(engine);
        std::ranges::sort(told);
        CHECK(told == Lines{"heroes in view: 1", "my hero"});
        match.game().travel(hall);
    }
}

}  // namespace local_player

#include "stage.hpp"

namespace readiness {

using namespace sample;

class Reins : public sheaf::PawnComponent {
    SHEAF_CLASS(Reins, sheaf::PawnComponent);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.on_ready<&Self::bind>().when<&Self::has_player>(); }
    void bind() {
        const bool is_whole = is_playing() && pawn()->controller()->is_playing();
        note(*this, (is_whole ? "bound to " : "too early for ") + *pawn()->player_state()->player_name);
    }
};
class Horse : public sheaf::Pawn {
    SHEAF_CLASS(Horse, sheaf::Pawn);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.default_subobject<Reins>("Reins"); }
};
class Stable : public sheaf::GameMode {
    SHEAF_CLASS(Stable, sheaf::GameMode);
    Stable() { pawn_class.set<Horse>(); }
    void on_login(sheaf::PlayerController& controller) override {
        GameMode::on_login(controller);
        // These take many packets, so that the three actors arrive in any order.
        for (sheaf::Actor* each :
             std::array<sheaf::Actor*, 3>{&controller, controller.pawn(), controller.player_state()})
            each->add_component<Part>().text = std::string(3000, 'x');
    }
};

SHEAF_MODULE(stables, module) {
    module.add<Reins, Horse, Stable>();
}

TEST_CASE("A pawn's component is ready once on the server and on its own client, whatever arrives last") {
    Match match({.modules = {game_module(), stables_module()},
                 .levels = {{.name = "farm", .actors = {{"Mode", "Stable"}}}},
                 .link = bad_link(),
                 .seed = GENERATE(1U, 2U, 3U, 4U),
                 .trace = false});
    const auto bindings = [](const sheaf::Engine& engine) {
        Lines lines = take_journal(engine);
        std::erase_if(lines, [](const std::string& line) { return line.starts_with("part"); });
        return lines;
    };
    const MatchClient& ada = match.join("ada");
    const MatchClient& bob = match.join("bob");
    converge(match);
    CHECK(bindings(match.engine()) == Lines{"bound to ada", "bound to bob"});
    CHECK(bindings(ada.engine()) == Lines{"bound to ada"});
    CHECK(bindings(bob.engine()) == Lines{"bound to bob"});
}

}  // namespace readiness

#include "farm.hpp"

#include <algorithm>

/// The farm a release later.
namespace replay_tests::changed_game {

using sheaf::Replicated;

/// It has lost its bell and its stock, and gained a colour.
class Barn : public sheaf::Actor {
    SHEAF_CLASS(Barn, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::colour>("colour");
        type.property<&Self::hay>("hay");
    }

public:
    Replicated<std::string> colour;
    Replicated<int> hay = 3;
};

class Hen : public sheaf::Actor {
    SHEAF_CLASS(Hen, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::age>("age");
        type.property<&Self::hunger>("hunger").range(-1000, 1000).precision(0.01);
        type.property<&Self::eggs>("eggs").range(5, 20);
        type.property<&Self::secret>("secret");
        type.property<&Self::home>("home");
        type.property<&Self::chicks>("chicks");
        type.multicast_rpc<&Self::crow>("crow");
        type.multicast_rpc<&Self::flap>("flap");
    }
    void crow() { flaps = -1; }
    void flap(int times) { flaps += times; }

public:
    Replicated<int> age = 2;
    Replicated<float> hunger = 0;
    Replicated<int> eggs = 5;
    Replicated<int> secret = 0;
    Replicated<sheaf::Ref<sheaf::Actor>> home;
    sheaf::ReplicatedArray<std::string> chicks;
    int flaps = 0;
};

SHEAF_MODULE(farm, module) {
    module.add<farm::Diary, farm::Bell, Barn, Hen, farm::Ledger>();
}

TEST_CASE("a replay plays in a changed game, and names once each thing that it skips") {
    const farm::Season season;
    const auto paint = [](sheaf::Actor& barn) { static_cast<Barn&>(barn).colour = "crimson"; };
    Viewing viewing({.file = GENERATE(true, false) ? season.file() : FIXTURES "/format1.replay",
                     .modules = {farm_module()},
                     .levels = {{.name = "yard", .actors = {{"red", "Barn", paint}, {"new", "Barn"}}}}});
    const sheaf::ReplayPlayer& player = viewing.player;

    viewing.play_to(15);
    const Hen& hen = *player.world()->find_actor<Hen>();
    CHECK(hen.eggs == 15);
    CHECK(hen.hunger == 3.75F);
    CHECK(hen.age == 2);
    CHECK(hen.secret == 0);
    CHECK(hen.chicks.size() == 2);
    CHECK(hen.flaps == 2);
    const Barn& red = *sheaf::cast<Barn>(player.world()->level().find_placed("red"));
    CHECK(red.hay == 7);
    CHECK(*red.colour == "crimson");
    viewing.play_to(30);
    CHECK(hen.eggs == 20);

    viewing.play_to();
    viewing.player.seek(25);
    viewing.play_to();
    CHECK_FALSE(player.failure());
    CHECK(player.game().subsystem<farm::Ledger>()->days == 60U);

    const Lines skipped{"the property Barn.stock",
                        "the default subobject Barn.bell",
                        "the property Hen.pedigree",
                        "the property Hen.secret: it was recorded as string, and is int32",
                        "calls of Hen.cluck",
                        "the class Fox",
                        "yard/old",
                        "the level meadow",
                        "meadow/shed"};
    CAPTURE(viewing.warnings);
    CHECK(viewing.warnings.size() == skipped.size());
    for (const std::string& name : skipped) {
        const auto names_it = [&](const std::string& warning) { return warning.find(name) != std::string::npos; };
        CAPTURE(name);
        CHECK(std::ranges::count_if(viewing.warnings, names_it) == 1);
    }
}

}  // namespace replay_tests::changed_game

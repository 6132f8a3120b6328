#include "stage.hpp"

#include <sheaf/serialize.hpp>

#include <cereal/types/map.hpp>

#include <cmath>
#include <limits>
#include <optional>

namespace value_types {

using namespace sample;

enum class Mood : std::uint8_t { calm, cross, wild };

struct Loadout {
    std::string weapon;
    std::vector<int> ammo;
    std::map<std::string, sheaf::Vec2> marks;
    Ref<Thing> buddy;

    bool operator==(const Loadout&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(weapon), CEREAL_NVP(ammo), CEREAL_NVP(marks), CEREAL_NVP(buddy));
    }
};

struct Tree {
    std::vector<Tree> branches;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(branches);
    }
};

/// Powers of two, as their exponent.
struct Doublings {
    static constexpr const char* name = "doublings";
    static constexpr std::array<unsigned, 1> bits{5};
    static std::array<std::uint64_t, 1> quantise(double value) {
        return {static_cast<std::uint64_t>(std::log2(std::max(value, 1.0)))};
    }
    static double restore(const std::array<std::uint64_t, 1>& lanes) {
        return std::exp2(static_cast<double>(lanes[0]));
    }
};

class Sampler : public sheaf::Actor {
    SHEAF_CLASS(Sampler, sheaf::Actor);

    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::flag>("flag");
        type.property<&Self::tiny>("tiny");
        type.property<&Self::huge>("huge");
        type.property<&Self::bounded>("bounded").range(-5, 100);
        type.property<&Self::mood>("mood").range(Mood::calm, Mood::wild);
        type.property<&Self::raw>("raw");
        type.property<&Self::exact>("exact");
        type.property<&Self::stepped>("stepped").range(-10, 10).precision(0.25);
        type.property<&Self::aim>("aim").bits(8);
        type.property<&Self::size>("size").quantiser(Doublings{});
        type.property<&Self::maybe>("maybe");
        type.property<&Self::loadout>("loadout");
        type.property<&Self::tree>("tree");
        type.multicast_rpc<&Self::equip>("equip").reliable();
    }

public:
    Replicated<bool> flag = true;
    Replicated<std::int8_t> tiny;
    Replicated<std::uint64_t> huge;
    Replicated<int> bounded = 0;
    Replicated<Mood> mood = Mood::calm;
    Replicated<float> raw;
    Replicated<double> exact;
    Replicated<float> stepped;
    Replicated<sheaf::Rotator> aim;
    Replicated<double> size = 1.0;
    Replicated<std::optional<std::string>> maybe;
    Replicated<Loadout> loadout;
    Replicated<Tree> tree;

    Loadout equipped;
    void equip(const Loadout& given) { equipped = given; }
};

SHEAF_MODULE(values, module) {
    module.add<Sampler>();
}

struct SamplerStage : Stage {
    SamplerStage() : Stage({.modules = {game_module(), values_module()}}), sampler(match.world().spawn<Sampler>()) {
        calm();
    }
    Sampler& copy() const { return copy_of(ada, sampler); }

    Sampler& sampler;
};

TEST_CASE("Every kind of value arrives, for a client that is there and for one that joins") {
    SamplerStage stage;
    Sampler& sampler = stage.sampler;
    sampler.flag = false;
    sampler.tiny = -128;
    sampler.huge = std::numeric_limits<std::uint64_t>::max();
    sampler.bounded = 250;
    sampler.mood = Mood::wild;
    sampler.raw = 0.1F;
    sampler.exact = 1e-300;
    sampler.stepped = -3.3F;
    sampler.aim = sheaf::Rotator{45.3F, -90, 720};
    sampler.size = 1000.0;
    sampler.maybe = "né\n";
    sampler.loadout = Loadout{"bow", {1, -2}, {{"home", {1, 2}}}, stage.thing};
    stage.match.step();
    stage.match.join("late");
    converge(stage.match);

    for (const MatchClient* client : stage.match.clients()) {
        const Sampler& copy = copy_of(*client, sampler);
        CHECK_FALSE(copy.flag);
        CHECK(copy.tiny == -128);
        CHECK(copy.huge == std::numeric_limits<std::uint64_t>::max());
        CHECK(copy.bounded == 100);
        CHECK(copy.mood == Mood::wild);
        CHECK(copy.raw == 0.1F);
        CHECK(copy.exact == 1e-300);
        CHECK(copy.stepped == -3.25F);
        CHECK(copy.aim == sheaf::Rotator{45, 270, 0});
        CHECK(copy.size == 512.0);
        CHECK(copy.maybe.get() == "né\n");
        CHECK(copy.loadout == Loadout{"bow", {1, -2}, {{"home", {1, 2}}}, client->find(stage.thing)});
    }
    CHECK(sampler.bounded == 250);
    CHECK(count_lines(stage.ada.trace(), {R"("weapon":"bow")", R"("ammo":[1,-2])"}) == 1);
}

TEST_CASE("A struct goes as an argument too") {
    SamplerStage stage;
    stage.sampler.call<&Sampler::equip>(Loadout{"sling", {7}, {}, stage.thing});
    converge(stage.match);
    CHECK(stage.copy().equipped == Loadout{"sling", {7}, {}, stage.ada.find(stage.thing)});
}

TEST_CASE("A value that nests too deeply is an error that names it and the limit") {
    SamplerStage stage;
    Tree* tip = &stage.sampler.tree.edit();
    // Each level is a struct and a list.
    for (std::size_t depth = 2; depth < sheaf::limits::value_depth; depth += 2) tip = &tip->branches.emplace_back();
    stage.match.settle();
    REQUIRE(stage.copy().tree->branches.size() == 1);

    stage.sampler.tree = Tree{{stage.sampler.tree}};
    REQUIRE(stage.match.step_until([&] { return !stage.ada.is_connected(); }));
    CHECK_THAT(stage.ada.reason(), ContainsSubstring("Sampler.tree") && ContainsSubstring("limits::value_depth"));
}

TEST_CASE("NaN and infinity are sent once, as they are if raw and within the range if quantised") {
    SamplerStage stage;
    const auto write = [&](float value) {
        const Wiretap tap(stage.ada);
        for (int i = 0; i < 20; ++i) {
            stage.sampler.raw = value;
            stage.sampler.stepped = value;
            stage.match.step();
        }
        CHECK(tap.packets() == 1);
        converge(stage.match);
    };
    const float infinity = std::numeric_limits<float>::infinity();
    write(-infinity);
    CHECK(stage.copy().raw == -infinity);
    CHECK(stage.copy().stepped == -10.0F);
    write(std::numeric_limits<float>::quiet_NaN());
    CHECK(std::isnan(stage.copy().raw));
    CHECK(stage.copy().stepped == 0.0F);
    write(1);
    CHECK(stage.copy().raw == 1.0F);
    CHECK(stage.copy().stepped == 1.0F);
}

TEST_CASE("A write that quantises to the same value sends nothing") {
    SamplerStage stage;
    const Wiretap tap(stage.ada);
    stage.sampler.stepped = 0.1F;
    stage.sampler.loadout.edit().weapon = "";
    stage.match.step(3);
    CHECK(tap.packets() == 0);
}

TEST_CASE("Outside code can subscribe to a property") {
    SamplerStage stage;
    Lines seen;
    auto numbers = stage.copy().bounded.subscribe([&](int previous) {
        seen.push_back(std::to_string(previous) + " to " + std::to_string(stage.copy().bounded));
    });
    const auto items = copy_of(stage.ada, stage.thing).items.subscribe([&] { seen.emplace_back("items"); });
    stage.sampler.bounded = 4;
    stage.thing.items.push_back("a");
    stage.thing.items.push_back("b");
    converge(stage.match);
    numbers.cancel();
    stage.sampler.bounded = 5;
    converge(stage.match);
    CHECK(seen == Lines{"items", "0 to 4"});
}

TEST_CASE("An initial-only property freezes at the end of its first tick") {
    Stage stage;
    auto& fresh = stage.match.world().spawn<Thing>();
    fresh.seed = 1;
    fresh.seed = 2;
    converge(stage.match);
    CHECK_THROWS_WITH(fresh.seed = 3, ContainsSubstring("Thing.seed") && ContainsSubstring("initial-only"));
    CHECK(copy_of(stage.ada, fresh).seed == 2);
    CHECK(fresh.seed == 2);
}

}  // namespace value_types

#pragma once

#include "temp_folder.hpp"

#include <sheaf/serialize.hpp>
#include <sheaf/testing.hpp>

#include <cereal/types/map.hpp>

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

// A game with one of everything that a save holds. The stored sample of save format 1 was made from it, so add to it
// and change nothing. One source file of a program may include this.
namespace castle {

using namespace sheaf;

struct Loot {
    int price = 0;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(price));
    }
};

struct Bundle {
    std::string label{};
    std::map<std::string, std::uint16_t> counts{};
    std::vector<Bundle> inner{};

    bool operator==(const Bundle&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(label), CEREAL_NVP(counts), CEREAL_NVP(inner));
    }
};

enum class Metal : std::uint8_t { iron, gold };

class Gem : public Object {
    SHEAF_CLASS(Gem, Object);
    static void describe(ClassBuilder<Self>& type) { type.replicated().saved().property<&Self::mark>("mark").saved(); }

public:
    Replicated<int> mark = 0;
};

class Lock : public Component {
    SHEAF_CLASS(Lock, Component);
    static void describe(ClassBuilder<Self>& type) { type.replicated().property<&Self::mark>("mark").saved(); }

public:
    Replicated<int> mark = 0;
};

/// The feature `feast` adds it to each chest.
class Banner : public Lock {
    SHEAF_CLASS(Banner, Lock);
};

class Chest : public ModularActor {
    SHEAF_CLASS(Chest, ModularActor);
    static void describe(ClassBuilder<Self>& type) {
        type.replicated().default_subobject<&Self::lock>("lock");
        type.property<&Self::is_open>("is_open").saved();
        type.property<&Self::debt>("debt").saved();
        type.property<&Self::serial>("serial").saved();
        type.property<&Self::heat>("heat").saved();
        type.property<&Self::mass>("mass").saved();
        type.property<&Self::metal>("metal").saved();
        type.property<&Self::motto>("motto").saved();
        type.property<&Self::guard>("guard").saved();
        type.property<&Self::bundle>("bundle").saved();
        type.property<&Self::loot>("loot").saved();
        type.property<&Self::keys>("keys").saved();
        type.field<&Self::maybe>("maybe").saved();
        type.field<&Self::kind>("kind").saved();
        type.field<&Self::porter>("porter").saved();
        type.field<&Self::shelf>("shelf").saved();
    }

public:
    Replicated<bool> is_open = false;
    Replicated<std::int64_t> debt = 0;
    Replicated<std::uint64_t> serial = 0;
    Replicated<float> heat = 0;
    Replicated<double> mass = 0;
    Replicated<Metal> metal = Metal::iron;
    Replicated<std::string> motto;
    Replicated<Ref<Actor>> guard;
    Replicated<Bundle> bundle;
    ReplicatedArray<Row<Loot>> loot;
    ReplicatedMap<std::string, Ref<Object>> keys;
    std::vector<std::optional<int>> maybe;
    Ref<const Class> kind;
    SubclassOf<Pawn> porter;
    std::pair<Vec2, Rotator> shelf{};
    Ref<Lock> lock;
};

class Hound : public Actor {
    SHEAF_CLASS(Hound, Actor);
    static void describe(ClassBuilder<Self>& type) { type.replicated().saved(); }
};

class Knight : public Pawn {
    SHEAF_CLASS(Knight, Pawn);
    static void describe(ClassBuilder<Self>& type) { type.property<&Self::mark>("mark").saved(); }

public:
    Replicated<int> mark = 0;
};

class Horse : public Actor {
    SHEAF_CLASS(Horse, Actor);
    static void describe(ClassBuilder<Self>& type) { type.replicated().saved_with_player(); }
};

class Chronicle : public EngineSubsystem {
    SHEAF_CLASS(Chronicle, EngineSubsystem);
    static void describe(ClassBuilder<Self>& type) { type.field<&Self::mark>("mark").saved(); }

public:
    int mark = 0;
};

class Treasury : public GameInstanceSubsystem {
    SHEAF_CLASS(Treasury, GameInstanceSubsystem);
    static void describe(ClassBuilder<Self>& type) { type.replicated().property<&Self::champion>("champion").saved(); }

public:
    Replicated<Ref<Actor>> champion;
};

class Season : public WorldSubsystem {
    SHEAF_CLASS(Season, WorldSubsystem);
    static void describe(ClassBuilder<Self>& type) { type.replicated().property<&Self::mark>("mark").saved(); }

public:
    Replicated<int> mark = 0;
};

// NOLINTNEXTLINE(misc-definitions-in-headers)
SHEAF_MODULE(castle, module) {
    module.add<Gem, Lock, Banner, Chest, Hound, Knight, Horse, Chronicle, Treasury, Season>().table<Loot>("loot");
}

/// It starts in the level `tower`. The store must be added.
inline testing::MatchOptions options() {
    static const struct Content : support::TempFolder {
        Content() {
            const std::string chest = "format = 1\n[[actor]]\nname = 'chest'\nclass = 'Chest'\n";
            write("levels/tower.toml", chest);
            write("levels/cellar.toml", chest);
            write("levels/hall.toml", chest + "[[actor]]\nname = 'rotten'\nclass = 'Chest'\n" +
                                          "[[actor]]\nname = 'mode'\nclass = 'GameMode'\npawn_class = 'Knight'\n");
            write("features/feast.toml",
                  "format = 1\n[[action]]\nclass = 'AddComponent'\nactor = 'Chest'\ncomponent = 'Banner'\n");
            write("tables/loot.toml", "format = 1\n[axe]\nprice = 30\n[bread]\nprice = 2\n");
        }
    } content;
    return {.modules = {castle_module()}, .content_dirs = {content.root()}, .level = "tower", .trace = false};
}

inline Chest& chest_in(const Level& level) {
    return *Ref<Chest>(cast<Chest>(level.find_placed("chest")));
}

inline Bundle full_bundle() {
    return {"tea", {{"cups", 6}, {"pots", 65535}}, {{.label = "leaves"}, {}}};
}

inline void fill(Chest& chest) {
    chest.is_open = true;
    chest.debt = std::numeric_limits<std::int64_t>::min();
    chest.serial = std::numeric_limits<std::uint64_t>::max();
    chest.heat = 0.1F;
    chest.mass = -1.0 / 3;
    chest.metal = Metal::gold;
    chest.motto = std::string("Tür\0zu", 7);
    chest.bundle = full_bundle();
    chest.loot.push_back(chest.engine().table<Loot>("loot").find("bread"));
    chest.loot.push_back({});
    chest.maybe = {std::nullopt, -7};
    chest.kind = chest.engine().class_of<Hound>();
    chest.porter.set<Knight>();
    chest.shelf = {Vec2(1.5F, -2), Rotator{10, 20, 30}};
    chest.lock->mark = 1;
    auto& gem = chest.create_subobject<Gem>();
    gem.mark = 2;
    chest.set_subobject_visibility(gem, GroupOnly("party"));
    chest.keys.set("gem", gem);
    chest.keys.set("none", {});
}

/// Plays a new game up to a state with every kind of record, in the level `hall`.
inline void furnish(testing::Match& match) {
    chest_in(match.world().level()).debt = 3;
    match.game().travel("hall").value();
    match.step();
    World& world = match.world();
    match.game().subsystem<FeatureManager>()->activate("feast").value();
    match.engine().subsystem<Chronicle>()->mark = 4;
    world.subsystem<Season>()->mark = 5;
    world.level().find_placed("rotten")->destroy();
    Chest& chest = chest_in(world.level());
    fill(chest);
    chest.component<Banner>()->mark = 6;

    Level& cellar = world.add_level("cellar", {.group = "guards", .name = "crypt"});
    chest_in(cellar).debt = 7;
    auto& hound = cellar.spawn<Hound>(&chest);
    hound.location = Vec3(0.1F, 2, -3);
    hound.set_group("party", "blue");
    hound.set_relevance(Relevance::within(40));
    hound.remove_replicated_subobject(hound.create_subobject<Gem>());
    chest.guard = hound;

    Connection& ada = match.join("ada").connection();
    world.find_actor<Knight>()->mark = 8;
    auto& horse = world.spawn<Horse>([&](Horse& each) { each.set_owning_connection(&ada); });
    horse.location = Vec3(9, 0, 0);
    match.game().subsystem<Treasury>()->champion = horse;
    match.step(30);
}

}  // namespace castle

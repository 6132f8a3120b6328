#pragma once

#include "rig.hpp"

// A small game with one class for each way of being saved.
namespace saves {

/// What has begun on this side, and with which values.
class Journal : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Journal, sheaf::EngineSubsystem);
    static void describe(ClassBuilder<Self>& type) { type.field<&Self::starts>("starts").saved(); }
    void on_init() override { ++starts; }

public:
    int starts = 0;
    Lines lines;
};

/// A number and a reference. `tag` tells the objects apart after a restart.
template <class Base>
class Saving : public Base {
public:
    Replicated<int> tag = 0;
    Replicated<int> value = 0;
    Replicated<Ref<sheaf::Object>> link;

protected:
    template <class T>
    static void describe_members(ClassBuilder<T>& type) {
        type.replicated();
        type.template property<&Saving::tag>("tag").saved();
        type.template property<&Saving::value>("value").saved();
        type.template property<&Saving::link>("link").saved();
    }
    void note_beginning() {
        this->template find_subsystem<Journal>()->lines.push_back(this->type().class_name() + " " +
                                                                  std::to_string(value.get()));
    }
};

class Item : public Saving<sheaf::Object> {
    SHEAF_CLASS(Item, sheaf::Object);
    static void describe(ClassBuilder<Self>& type) { describe_members(type.saved()); }
};

/// It is not `saved()`, so it comes back only as a default subobject or from an init.
class Lock : public Saving<sheaf::Component> {
    SHEAF_CLASS(Lock, sheaf::Component);
    static void describe(ClassBuilder<Self>& type) { describe_members(type); }
    void on_begin_play() override { note_beginning(); }
};

class Bag : public sheaf::Component {
    SHEAF_CLASS(Bag, sheaf::Component);
    static void describe(ClassBuilder<Self>& type) { type.replicated(); }
};

class Perk : public Saving<sheaf::GameSubsystem> {
    SHEAF_CLASS(Perk, sheaf::GameSubsystem);
    static void describe(ClassBuilder<Self>& type) { describe_members(type.abstract()); }

protected:
    void on_init() override { note_beginning(); }
};

class Speed : public Perk {
    SHEAF_CLASS(Speed, Perk);
};

/// It is added only on request, and its init makes a subobject.
class Luck : public Perk {
    SHEAF_CLASS(Luck, Perk);
    bool should_create(const Object& /*outer*/) const override { return false; }
    void on_init() override;
};

class Charm : public Saving<sheaf::Object> {
    SHEAF_CLASS(Charm, sheaf::Object);
    static void describe(ClassBuilder<Self>& type) { describe_members(type); }
};

inline void Luck::on_init() {
    Perk::on_init();
    if (has_authority()) create_subobject<Charm>();
}

class Perks : public sheaf::Manager<Perk> {
    SHEAF_CLASS(Perks, sheaf::Component);
    static void describe(ClassBuilder<Self>& type) { type.replicated(); }
};

class SavedPerks : public Perks {
    SHEAF_CLASS(SavedPerks, Perks);
    static void describe(ClassBuilder<Self>& type) { type.saved(); }
};

class Door : public Saving<sheaf::ModularActor> {
    SHEAF_CLASS(Door, sheaf::ModularActor);
    static void describe(ClassBuilder<Self>& type) {
        describe_members(type);
        type.default_subobject<&Self::lock>("lock").default_subobject<&Self::perks>("perks");
        type.property<&Self::knocks>("knocks");
    }
    void on_begin_play() override { note_beginning(); }

public:
    Replicated<int> knocks = 0;
    Ref<Lock> lock;
    Ref<Perks> perks;
};

/// It has no saved member.
class Rock : public sheaf::Actor {
    SHEAF_CLASS(Rock, sheaf::Actor);
    static void describe(ClassBuilder<Self>& type) { type.replicated().default_subobject<&Self::bag>("bag"); }
    void on_begin_play() override { find_subsystem<Journal>()->lines.push_back(name()); }

public:
    Ref<Bag> bag;
};

class Crate : public Saving<sheaf::Actor> {
    SHEAF_CLASS(Crate, sheaf::Actor);
    static void describe(ClassBuilder<Self>& type) {
        describe_members(type.saved());
        type.default_subobject<&Self::lock>("lock");
        type.property<&Self::links>("links").saved();
        type.property<&Self::serial>("serial").initial_only().saved();
    }
    void on_begin_play() override { note_beginning(); }

public:
    sheaf::ReplicatedArray<Ref<Object>> links;
    Replicated<int> serial = 0;
    Ref<Lock> lock;
};

class Banner : public Saving<sheaf::Actor> {
    SHEAF_CLASS(Banner, sheaf::Actor);
    static void describe(ClassBuilder<Self>& type) { describe_members(type.saved().survives_travel()); }
};

/// It is not `saved()`, so it comes back only from an init or with a player.
class Sword : public Saving<sheaf::Actor> {
    SHEAF_CLASS(Sword, sheaf::Actor);
    static void describe(ClassBuilder<Self>& type) { describe_members(type); }
};

class Pet : public Saving<sheaf::Actor> {
    SHEAF_CLASS(Pet, sheaf::Actor);
    static void describe(ClassBuilder<Self>& type) { describe_members(type.saved_with_player()); }
    void on_begin_play() override { note_beginning(); }
};

class Ledger : public Saving<sheaf::GameInstanceSubsystem> {
    SHEAF_CLASS(Ledger, sheaf::GameInstanceSubsystem);
    static void describe(ClassBuilder<Self>& type) { describe_members(type); }
    void on_init() override { note_beginning(); }
};

class Weather : public Saving<sheaf::WorldSubsystem> {
    SHEAF_CLASS(Weather, sheaf::WorldSubsystem);
    static void describe(ClassBuilder<Self>& type) {
        describe_members(type);
        type.field<&Self::watched>("watched").saved();
    }
    void on_init() override { note_beginning(); }

public:
    Ref<Object> watched;
};

/// Its begin of play adds a Manager.
class Realm : public sheaf::GameState {
    SHEAF_CLASS(Realm, sheaf::GameState);
    void on_begin_play() override {
        if (has_authority()) add_component<Perks>();
    }
};

class Profile : public Saving<sheaf::PlayerState> {
    SHEAF_CLASS(Profile, sheaf::PlayerState);
    static void describe(ClassBuilder<Self>& type) {
        describe_members(type);
        type.default_subobject<&Self::perks>("perks");
    }
    void on_begin_play() override { note_beginning(); }

public:
    Ref<Perks> perks;
};

/// It has two bags, and starts with an item in the second.
class Hero : public Saving<sheaf::Pawn> {
    SHEAF_CLASS(Hero, sheaf::Pawn);
    static void describe(ClassBuilder<Self>& type) {
        describe_members(type);
        type.property<&Self::location>("location").saved();
    }
    void on_begin_play() override {
        note_beginning();
        if (!has_authority()) return;
        left = add_component<Bag>();
        right = add_component<Bag>();
        if (!is_restored()) right->create_subobject<Item>();
    }

public:
    Ref<Bag> left;
    Ref<Bag> right;
};

class Rules : public sheaf::GameMode {
    SHEAF_CLASS(Rules, sheaf::GameMode);

protected:
    Rules() {
        game_state_class.set<Realm>();
        player_state_class.set<Profile>();
        pawn_class.set<Hero>();
    }
};

inline void add_realm_classes(sheaf::ModuleBuilder& module) {
    module
        .add<Journal, Item, Lock, Bag, Perk, Speed, Luck, Charm, Perks, SavedPerks, Door, Rock, Crate, Banner, Sword>();
    module.add<Pet, Ledger, Weather, Realm, Profile, Hero, Rules>();
}

/// It starts in `town`. `cave` has no game mode, and is for adding.
inline MatchOptions realm() {
    return {.modules = {{"realm", &add_realm_classes}},
            .levels = {{.name = "town",
                        .actors = {{"rules", "Rules"}, {"gate", "Door"}, {"rock", "Rock"}, {"pebble", "Rock"}}},
                       {.name = "field", .actors = {{"rules", "Rules"}, {"gate", "Door"}}},
                       {.name = "cave", .actors = {{"hatch", "Door"}, {"boulder", "Rock"}}}}};
}

inline Lines& journal(const sheaf::Object& context) {
    return context.find_subsystem<Journal>()->lines;
}

inline sheaf::PlayerController& controller_of(Rig& rig, std::string_view player) {
    const sheaf::Connection* connection = rig->game().find_connection(player);
    REQUIRE(connection != nullptr);
    return *rig.only<Rules>().controller_of(*connection);
}

inline Hero& hero_of(Rig& rig, std::string_view player) {
    return *controller_of(rig, player).pawn<Hero>();
}

inline Profile& profile_of(Rig& rig, std::string_view player) {
    return *controller_of(rig, player).player_state<Profile>();
}

inline Item& add_item(sheaf::Object& outer, int value) {
    return outer.create_subobject<Item>([&](Item& item) { item.value = value; });
}

inline Crate& add_crate(sheaf::Level& level, int value, sheaf::Actor* owner = nullptr) {
    return level.spawn<Crate>(owner, [&](Crate& crate) { crate.value = value; });
}

template <class T>
std::vector<int> values_of(const std::vector<T*>& objects) {
    std::vector<int> values;
    values.reserve(objects.size());
    for (const T* each : objects) values.push_back(each->value);
    return values;
}

inline std::vector<int> items_in(const sheaf::Object& outer) {
    return values_of(outer.inners<Item>());
}

}  // namespace saves

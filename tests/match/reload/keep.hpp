#pragma once

#include "catch.hpp"
#include "temp_folder.hpp"

#include <sheaf/serialize.hpp>
#include <sheaf/testing.hpp>

#include <map>
#include <string>
#include <vector>

// A game in two builds. The classes that differ between them are in the namespaces `first` and `second`.
namespace keep {

using sheaf::Ref;
using sheaf::Replicated;
using sheaf::Result;
using sheaf::testing::MatchClient;
using sheaf::testing::MatchOptions;
using Lines = std::vector<std::string>;
using Numbers = std::vector<int>;

inline constexpr sheaf::LinkSpec bad_link{.loss = 0.2, .duplicate = 0.1, .delay = 50ms, .jitter = 80ms};

/// What the game's code has run on any side, by event. It is outside the game, so that no reload touches it.
std::map<std::string, Numbers>& journal();

struct Item {
    int price = 0;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(price));
    }
};

class Gem : public sheaf::Component {
    SHEAF_CLASS(Gem, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    Replicated<int> carats = 0;
};

/// The feature `shine` gives one to each hero.
class Glow : public Gem {
    SHEAF_CLASS(Glow, Gem);
};

class Box : public sheaf::Actor {
    SHEAF_CLASS(Box, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    Replicated<int> gold = 0;
    Replicated<double> weight = 0;
    sheaf::ReplicatedArray<std::string> loot;
    sheaf::ReplicatedMap<std::string, int> prices;
    Replicated<Ref<sheaf::Object>> twin;
    Replicated<sheaf::Row<Item>> item;
    std::string note;
    int undescribed = 0;
};

class SavedBox : public Box {
    SHEAF_CLASS(SavedBox, Box);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.saved(); }
};

class Lamp : public Box {
    SHEAF_CLASS(Lamp, Box);
};

/// Its init makes things and never asks `is_restored`.
class Mason : public sheaf::Actor {
    SHEAF_CLASS(Mason, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
    void on_begin_play() override;
};

/// The feature `lamps` spawns a lamp in each world.
class LightUp : public sheaf::FeatureAction {
    SHEAF_CLASS(LightUp, sheaf::FeatureAction);
    Result<void> on_activate() override;
};

class Hero : public sheaf::Pawn {
    SHEAF_CLASS(Hero, sheaf::Pawn);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void move(const float& speed, const sheaf::Step& step);

public:
    Replicated<int> level = 1;
};

class Mode : public sheaf::GameMode {
    SHEAF_CLASS(Mode, sheaf::GameMode);
    Mode() { pawn_class.set<Hero>(); }
    void on_login(sheaf::PlayerController& controller) override;
};

class Ledger : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Ledger, sheaf::GameInstanceSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_init() override;

public:
    Replicated<int> logins = 0;
    Replicated<int> entries = 0;
};

class Options : public sheaf::LocalPlayerSubsystem {
    SHEAF_CLASS(Options, sheaf::LocalPlayerSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.field<&Self::volume>("volume"); }

public:
    int volume = 5;
};

/// The handlers of `Post`, which each build lists in another order.
class Mail : public sheaf::Actor {
    SHEAF_CLASS(Mail, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract().replicated(); }

public:
    void up(int number);
    void down(int number);
    void shout(int number);
    Result<int> ask(int number);
    void order(sheaf::Row<Item> wanted, Ref<sheaf::Actor> from);
    void removed(int number);
    void retyped(int number);
    void retyped_anew(const std::string& text);
};

namespace first {

class Chest : public Box {
    SHEAF_CLASS(Chest, Box);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_begin_play() override;

public:
    Replicated<int> removed = 0;
    Replicated<int> hits = 0;
    Replicated<int> tier = 0;
    Replicated<int> shape = 0;
    Replicated<int> locks = 0;
};

class Rat : public Box {
    SHEAF_CLASS(Rat, Box);
};

class Barrel : public Box {
    SHEAF_CLASS(Barrel, Box);
};

}  // namespace first

namespace second {

class Chest : public Box {
    SHEAF_CLASS(Chest, Box);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_begin_play() override;
    void convert_tier(const int& old) { tier = "tier " + std::to_string(old); }

public:
    Replicated<std::string> added = std::string("new");
    Replicated<int> locks = 0;
    Replicated<std::string> shape = std::string("round");
    Replicated<std::string> tier;
    Replicated<int> health = 0;
};

class Cask : public Box {
    SHEAF_CLASS(Cask, Box);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.renamed_from("Barrel"); }
};

class Weather : public sheaf::WorldSubsystem {
    SHEAF_CLASS(Weather, sheaf::WorldSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

}  // namespace second

sheaf::ModuleDefinition first_build();
sheaf::ModuleDefinition second_build();

struct Content {
    Content();

    support::TempFolder folder;
};

/// A match of the first build in the level `hall`.
struct Keep : Content, sheaf::testing::Match {
    explicit Keep(MatchOptions options = {});

    template <class T = Box>
    T& placed(std::string_view name) const {
        return *sheaf::cast<T>(world().level().find_placed(name));
    }
    Hero& hero_of(const std::string& player) const;

    /// These two fail the test on an error, and on any difference between the sides.
    void upgrade(const sheaf::ModuleDefinition& build = second_build());
    void converge();

    /// The path and the GUID of each object in the game that replicates.
    Lines census() const;
};

Mail& mail_of(const sheaf::World& world);

}  // namespace keep

#pragma once

// The classes that the tests' level and feature files name.

#include <sheaf/serialize.hpp>
#include <sheaf/sheaf.hpp>

#include <cereal/types/map.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace town {

using Lines = std::vector<std::string>;

/// What happened in one engine, in order.
class Journal : public sheaf::EngineSubsystem {
    SHEAF_CLASS(Journal, sheaf::EngineSubsystem);

public:
    Lines lines;

    Lines take() { return std::exchange(lines, {}); }
    std::ptrdiff_t count(const std::string& line) const { return std::count(lines.begin(), lines.end(), line); }
};

Journal& journal(const sheaf::Object& context);
void note(const sheaf::Object& context, const std::string& line);

struct Loot {
    std::string item;
    int count = 1;

    bool operator==(const Loot&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(item), CEREAL_NVP(count));
    }
};

enum class Wood : std::uint8_t { oak, pine };

class Lock : public sheaf::Component {
    SHEAF_CLASS(Lock, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    int code = 0;
};

class Gate : public sheaf::Actor {
    SHEAF_CLASS(Gate, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    sheaf::Replicated<bool> open = false;
    sheaf::Replicated<int> health = 100;
    sheaf::Replicated<float> width = 0.5F;
    sheaf::Ref<Lock> lock;
};

class Chest : public sheaf::Actor {
    SHEAF_CLASS(Chest, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type);

public:
    std::string label;
    std::uint8_t slots = 0;
    Wood wood = Wood::oak;
    std::optional<double> weight = 1;
    std::map<std::string, int> prices;
    sheaf::ReplicatedArray<Loot> loot;
    sheaf::ReplicatedMap<int, std::string> runes;
    sheaf::Replicated<sheaf::Ref<Gate>> gate;
    sheaf::Ref<Lock> key_for;
    sheaf::Ref<const sheaf::Class> kind;
    sheaf::SubclassOf<sheaf::Pawn> guard;
};

class House : public sheaf::ModularActor {
    SHEAF_CLASS(House, sheaf::ModularActor);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }

    void on_begin_play() override { note(*this, "house begins with " + std::to_string(components().size())); }
};

class Inn : public House {
    SHEAF_CLASS(Inn, House);
};

/// Registers as a receiver by hand.
class Tent : public sheaf::Actor {
    SHEAF_CLASS(Tent, sheaf::Actor);

    void on_begin_play() override { sheaf::ComponentManager::add_receiver(*this); }
};

class Lamp : public sheaf::Component {
    SHEAF_CLASS(Lamp, sheaf::Component);

    void on_register() override { note(*this, "lamp registers"); }
    void on_begin_play() override { note(*this, "lamp begins"); }
    void on_end_play(sheaf::EndPlayReason /*reason*/) override { note(*this, "lamp ends"); }
    void on_unregister() override { note(*this, "lamp unregisters"); }
};

class Flag : public Lamp {
    SHEAF_CLASS(Flag, Lamp);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

class Fuse : public sheaf::Component {
    SHEAF_CLASS(Fuse, sheaf::Component);

    void on_begin_play() override { throw std::runtime_error("the fuse blew"); }
};

class Office : public sheaf::GameSubsystem {
    SHEAF_CLASS(Office, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract(); }

    void on_init() override { note(*this, type().class_name() + " opens"); }
    void on_uninit() override { note(*this, type().class_name() + " closes"); }
};

class Treasury : public Office {
    SHEAF_CLASS(Treasury, Office);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated().property<&Self::gold>("gold"); }

public:
    sheaf::Replicated<int> gold = 0;
};

/// Exists only on request.
class Customs : public Office {
    SHEAF_CLASS(Customs, Office);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }

    bool should_create(const sheaf::Object& /*outer*/) const override { return false; }
};

class Council : public sheaf::Manager<Office> {
    SHEAF_CLASS(Council, sheaf::Manager<Office>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

class Hall : public sheaf::ManagerActor<Office> {
    SHEAF_CLASS(Hall, sheaf::ManagerActor<Office>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

/// A user's own action.
class Announce : public sheaf::FeatureAction {
    SHEAF_CLASS(Announce, sheaf::FeatureAction);
    static void describe(sheaf::ClassBuilder<Self>& type);

    sheaf::Result<void> check() const override;
    sheaf::Result<void> on_activate() override;
    void on_deactivate() override { note(*this, text_ + " off"); }

    std::string text_;
    bool fails_ = false;
    bool repeats_ = false;
    std::string activates_;
};

/// Notes each event that a pawn forwards.
class PawnWatch : public sheaf::PawnComponent {
    SHEAF_CLASS(PawnWatch, sheaf::PawnComponent);

    void on_controller_changed() override { note(*this, pawn()->controller() ? "controlled" : "uncontrolled"); }
    void on_restarted() override { note(*this, "restarted"); }
};

/// Notes each event that a controller forwards.
class ControllerWatch : public sheaf::ControllerComponent {
    SHEAF_CLASS(ControllerWatch, sheaf::ControllerComponent);

public:
    sheaf::Seconds ticked{0};

private:
    void on_player_received() override { note(*this, "player received"); }
    void on_player_tick(sheaf::Seconds delta) override { ticked += delta; }
    void on_pawn_changed() override { note(*this, controller()->pawn() ? "has pawn" : "has no pawn"); }
};

class ModeWatch : public sheaf::GameModeComponent {
    SHEAF_CLASS(ModeWatch, sheaf::GameModeComponent);

    void on_login(sheaf::PlayerController& player) override {
        note(*this, "in: " + *player.player_state()->player_name);
    }
    void on_logout(sheaf::PlayerController& player) override {
        note(*this, "out: " + *player.player_state()->player_name);
    }
};

class Villager : public sheaf::Pawn {
    SHEAF_CLASS(Villager, sheaf::Pawn);
};

class TownMode : public sheaf::GameMode {
    SHEAF_CLASS(TownMode, sheaf::GameMode);

    TownMode() { pawn_class.set<Villager>(); }

    void on_begin_play() override {}
    void on_login_request(sheaf::LoginRequest& request) override {
        if (request.player_name == "bandit") request.refusal = "no bandits";
    }
    void prepare_pawn(sheaf::Pawn& pawn, sheaf::PlayerController& /*controller*/) override {
        pawn.location.edit().z += 1;
    }
};

}  // namespace town

SHEAF_DECLARE_MODULE(town);

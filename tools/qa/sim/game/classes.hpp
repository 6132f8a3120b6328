#pragma once

#include "game/laden.hpp"

#include <vector>

namespace sim {

/// The family of a gearbox's subsystems. Each gearbox starts with a plain gear and a cog.
class Gear : public Serving<sheaf::GameSubsystem> {
    SHEAF_CLASS(Gear, Serving<sheaf::GameSubsystem>);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

class Cog : public Gear {
    SHEAF_CLASS(Cog, Gear);
};

/// Comes with the feature `spares`.
class Spare : public Gear {
    SHEAF_CLASS(Spare, Gear);
    bool should_create(const sheaf::Object& /*outer*/) const override { return false; }
};

class Gearbox : public Playing<Laden<sheaf::Manager<Gear>>> {
    SHEAF_CLASS(Gearbox, Playing<Laden<sheaf::Manager<Gear>>>);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_register() override { hear({}); }
    void on_unregister() override { hear({}); }
};

/// A plain subobject, of an actor or of a gearbox. On a client it lives from one replication callback to the other.
class Item : public Laden<sheaf::Object> {
    SHEAF_CLASS(Item, Laden<sheaf::Object>);
    static void describe(sheaf::ClassBuilder<Self>& type);
    Item() { is_plain = true; }
    void on_created_from_replication() override { hear({Hook::began}); }
    void on_destroyed_from_replication() override { hear({Hook::ended}); }
};

/// Comes with the feature `turbo`.
class Turbo : public Gearbox {
    SHEAF_CLASS(Turbo, Gearbox);
};

/// An actor with everything.
class Rover : public Acting<Laden<sheaf::ModularActor>> {
    SHEAF_CLASS(Rover, Acting<Laden<sheaf::ModularActor>>);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

/// Has a gearbox as a default subobject, and an interpolated gauge.
class GearedRover : public Rover {
    SHEAF_CLASS(GearedRover, Rover);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

/// Has a capped update rate, and an interpolated location.
class SlowRover : public GearedRover {
    SHEAF_CLASS(SlowRover, GearedRover);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

/// An actor of a few numbers that all may see, of which there can be crowds.
class Drone : public Acting<Light<sheaf::Actor>> {
    SHEAF_CLASS(Drone, Acting<Light<sheaf::Actor>>);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

class Scout : public Drone {
    SHEAF_CLASS(Scout, Drone);
    static void describe(sheaf::ClassBuilder<Self>& type);
    Scout() { cargo.secret = &secret_; }

    sheaf::Replicated<std::uint64_t> secret_;
};

class SlowDrone : public Drone {
    SHEAF_CLASS(SlowDrone, Drone);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

/// Changes on every tick and goes first, so it shows whether large values hold others up.
class Pulse : public Drone {
    SHEAF_CLASS(Pulse, Drone);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

class Climate : public Serving<sheaf::WorldSubsystem> {
    SHEAF_CLASS(Climate, Serving<sheaf::WorldSubsystem>);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

/// Comes with the feature `spares`.
class Storm : public Climate {
    SHEAF_CLASS(Storm, Climate);
    bool should_create(const sheaf::Object& /*outer*/) const override { return false; }
};

/// Outlives travel and is seen by all, so a call to it is never refused.
class Ledger : public Serving<sheaf::GameInstanceSubsystem> {
    SHEAF_CLASS(Ledger, Serving<sheaf::GameInstanceSubsystem>);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

class Captain : public Acting<Laden<sheaf::PlayerController>> {
    SHEAF_CLASS(Captain, Acting<Laden<sheaf::PlayerController>>);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_player_received() override { hear({}); }
    void on_pawn_changed() override { hear({}); }
};

class Walker : public Acting<Laden<sheaf::Pawn>> {
    SHEAF_CLASS(Walker, Acting<Laden<sheaf::Pawn>>);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_controller_changed() override { hear({}); }
    void on_restarted() override { hear({}); }
};

/// A pawn that its player steers, with prediction. Its input is its speed.
class Runner : public Walker {
    SHEAF_CLASS(Runner, Walker);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void step(const int& speed, const sheaf::Step& step);
};

class Scorecard : public Acting<Light<sheaf::PlayerState>> {
    SHEAF_CLASS(Scorecard, Acting<Light<sheaf::PlayerState>>);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

/// Gives each player a captain, a scorecard and a walker.
class Stroll : public sheaf::GameMode {
    SHEAF_CLASS(Stroll, sheaf::GameMode);
    void on_login(sheaf::PlayerController& controller) override;

public:
    Stroll();
};

/// The same with runners.
class Race : public Stroll {
    SHEAF_CLASS(Race, Stroll);
    Race() { pawn_class.set<Runner>(); }
};

/// The first to hear the game instance's signals. It notes those of a listen server's start, when nobody listens yet.
class Usher : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Usher, sheaf::GameInstanceSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.server_only(); }
    void on_init() override;

public:
    int entries = 0;
    bool has_login = false;
    bool has_first_view_after_login = false;
};

/// The game's classes, with the folder of its features.
sheaf::ModuleDefinition game_module();
/// It has no classes, so only a running callback can be a reason not to unload it.
sheaf::ModuleDefinition empty_module();
/// The first has a few placed actors, the second is bare, and the third has a crowd. All place `game_mode`, unless that
/// is empty.
std::vector<sheaf::LevelDescription> game_levels(const std::string& game_mode);

}  // namespace sim

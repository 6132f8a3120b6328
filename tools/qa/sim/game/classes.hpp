#pragma once

#include "game/mixins.hpp"
#include "game/motion.hpp"

#include <vector>

namespace sim {

/// The base class of a `Gearbox`'s subsystems. Each gearbox starts with a `Gear` and a `Cog`.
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

class Gearbox : public Playing<WithCargo<sheaf::Manager<Gear>>> {
    SHEAF_CLASS(Gearbox, Playing<WithCargo<sheaf::Manager<Gear>>>);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_register() override { hear({}); }
    void on_unregister() override { hear({}); }
};

/// A plain subobject of an actor or a gearbox. It has no begin or end of play, so on a client the replication callbacks
/// mark its lifetime.
class Item : public WithCargo<sheaf::Object> {
    SHEAF_CLASS(Item, WithCargo<sheaf::Object>);
    static void describe(sheaf::ClassBuilder<Self>& type);
    Item() { is_plain = true; }
    void on_created_from_replication() override { hear({Hook::began}); }
    void on_destroyed_from_replication() override { hear({Hook::ended}); }
};

/// Comes with the feature `turbo`.
class Turbo : public Gearbox {
    SHEAF_CLASS(Turbo, Gearbox);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.saved(false); }
};

/// An actor with every kind of property and RPC.
class Rover : public Acting<WithCargo<sheaf::ModularActor>> {
    SHEAF_CLASS(Rover, Acting<WithCargo<sheaf::ModularActor>>);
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

/// Is updated less often from afar. Its reliable multicasts and its end wait for a client's view time.
class Comet : public GearedRover {
    SHEAF_CLASS(Comet, GearedRover);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

class Nomad : public GearedRover {
    SHEAF_CLASS(Nomad, GearedRover);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.survives_travel(); }
};

/// Leaves with the player who owns it, and returns with them.
class Pet : public Rover {
    SHEAF_CLASS(Pet, Rover);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.saved_with_player(); }
};

/// A small actor with only public numbers. Crowds are made of these.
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

/// Changes on every tick and has the highest priority, so it shows whether large values delay other actors.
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

/// Survives travel and is relevant to every client, so a call to it is never refused.
class Ledger : public Serving<sheaf::GameInstanceSubsystem> {
    SHEAF_CLASS(Ledger, Serving<sheaf::GameInstanceSubsystem>);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

class Captain : public Acting<WithCargo<sheaf::PlayerController>> {
    SHEAF_CLASS(Captain, Acting<WithCargo<sheaf::PlayerController>>);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_player_received() override { hear({}); }
    void on_pawn_changed() override { hear({}); }
};

class Walker : public Acting<WithCargo<sheaf::Pawn>> {
    SHEAF_CLASS(Walker, Acting<WithCargo<sheaf::Pawn>>);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void on_controller_changed() override { hear({}); }
    void on_restarted() override { hear({}); }
};

/// A pawn that its player steers, with prediction.
class Runner : public Walker {
    SHEAF_CLASS(Runner, Walker);
    static void describe(sheaf::ClassBuilder<Self>& type);
    void step(const Steering& steering, const sheaf::Step& step);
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

/// Like `Stroll`, but each pawn is a `Runner`.
class Race : public Stroll {
    SHEAF_CLASS(Race, Stroll);
    Race() { pawn_class.set<Runner>(); }
};

class LastingCaptain : public Captain {
    SHEAF_CLASS(LastingCaptain, Captain);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.survives_travel(); }
};

class LastingWalker : public Walker {
    SHEAF_CLASS(LastingWalker, Walker);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.survives_travel(); }
};

class LastingScorecard : public Scorecard {
    SHEAF_CLASS(LastingScorecard, Scorecard);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.survives_travel(); }
};

/// Like `Stroll`, but each pawn survives travel.
class Hike : public Stroll {
    SHEAF_CLASS(Hike, Stroll);
    Hike() { pawn_class.set<LastingWalker>(); }
};

/// The controllers and the player states do too.
class Trek : public Stroll {
    SHEAF_CLASS(Trek, Stroll);

public:
    Trek();
};

/// Subscribes to the game instance's signals before anything else. It records those that fire while a listen server
/// starts, before the simulator has attached its listener.
class Usher : public sheaf::GameInstanceSubsystem {
    SHEAF_CLASS(Usher, sheaf::GameInstanceSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.server_only(); }
    void on_init() override;

public:
    int entries = 0;
    bool has_login = false;
    bool has_first_view_after_login = false;
    /// The actors that were in play as the last logout began. They may have been freed since.
    std::vector<sheaf::Actor*> actors_at_logout;
};

/// The game's classes, with the folder of its features.
sheaf::ModuleDefinition game_module();
/// A module without classes, so only a running callback can prevent unloading it.
sheaf::ModuleDefinition empty_module();
/// `field` has a few placed actors, `plain` none and `fair` a crowd, and `camp` is like `field` with a survivor. Each
/// also places `game_mode`, unless that is empty. `cave` and `den`, the latter with a survivor, are only ever added.
std::vector<sheaf::LevelDescription> game_levels(const std::string& game_mode);

}  // namespace sim

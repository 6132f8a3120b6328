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

/// Has a gearbox as a default subobject.
class GearedRover : public Rover {
    SHEAF_CLASS(GearedRover, Rover);
    static void describe(sheaf::ClassBuilder<Self>& type);
};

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

/// The game's classes, with the folder of its features.
sheaf::ModuleDefinition game_module();
/// The first has placed actors, and the second is bare.
std::vector<sheaf::LevelDescription> game_levels();

}  // namespace sim

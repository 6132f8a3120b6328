#pragma once

#include "dice.hpp"

namespace arena {

/// The family of the weather's subsystems.
class WeatherSubsystem : public sheaf::GameSubsystem {
    SHEAF_CLASS(WeatherSubsystem, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract(); }
};

/// A Manager that is an actor.
class Weather : public sheaf::ManagerActor<WeatherSubsystem> {
    SHEAF_CLASS(Weather, sheaf::ManagerActor<WeatherSubsystem>);

public:
    float strongest_wind = 1;

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().field<&Self::strongest_wind>("strongest_wind");
    }
};

/// Turns once a second, and carries projectiles off course.
class WindSubsystem : public WeatherSubsystem {
    SHEAF_CLASS(WindSubsystem, WeatherSubsystem);

public:
    sheaf::Replicated<sheaf::Vec2> velocity = sheaf::Vec2(0);

private:
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().within<Weather>();
        type.property<&Self::velocity>("velocity").range(-10, 10).precision(0.1);
    }

    void on_init() override {
        if (!has_authority()) return;
        set_repeating_timer(1s, [this, dice = Dice(engine(), 0)]() mutable {
            const float strongest = manager<Weather>()->strongest_wind;
            velocity = {dice.within(strongest), dice.within(strongest)};
        });
    }
};

}  // namespace arena

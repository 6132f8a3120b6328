#pragma once

#include "race.hpp"

#include <glm/gtc/quaternion.hpp>

/// A game of discs that push each other, which uses every kind of step.
namespace rink {

using race::Course;
using race::MatchClient;
using race::MatchOptions;
using sheaf::Quat;
using sheaf::Seconds;
using sheaf::Step;
using sheaf::Vec2;
using sheaf::Vec3;

/// A round trip of 100 ms.
inline const sheaf::LinkSpec lossy_link{.loss = 0.05, .delay = 50ms};
inline const sheaf::LinkSpec clean_link{.delay = 50ms};

inline float seconds_of(const Step& step) {
    return static_cast<float>(step.delta.count());
}

struct Controls {
    Vec2 thrust{0};
    bool fire = false;
    bool dash = false;
    bool drop = false;

    template <class Archive>
    void serialize(Archive& archive) {
        archive(thrust, fire, dash, drop);
    }
};

/// The world step moves it.
class Disc : public sheaf::Actor {
    SHEAF_CLASS(Disc, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::location>("location").precision(0.001).interpolated().predicted().tolerance(0.01);
        type.property<&Self::velocity>("velocity").precision(0.001).predicted().tolerance(0.05);
    }
};

/// It counts what happens to it.
class Shot : public sheaf::Actor {
    SHEAF_CLASS(Shot, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::location>("location").interpolated();
        type.property<&Self::power>("power");
    }
    void on_created_from_replication() override { ++creations; }
    void on_begin_play() override { ++begins; }

public:
    sheaf::Replicated<int> power = 0;
    int creations = 0;
    int begins = 0;
};

class Rocket : public Shot {
    SHEAF_CLASS(Rocket, Shot);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.property<&Self::location>("location").predicted();
        type.step<&Self::fly>();
    }
    void fly(const Step& step) { location.edit().y += 30 * seconds_of(step); }
};

class Gun : public sheaf::Component {
    SHEAF_CLASS(Gun, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::ammo>("ammo").predicted();
        type.property<&Self::shots>("shots");
        type.property<&Self::log_book>("log_book");
        type.step<&Self::step>();
    }
    void step(const Controls& controls, const Step& step) {
        if (controls.drop) step.spawn_predicted<Shot>(actor(), [&](Shot& mine) { mine.location = actor().location; });
        if (!controls.fire || ammo == 0 || is_jammed) return;
        --ammo;
        step.spawn_predicted<Rocket>(actor(), [&](Rocket& rocket) {
            rocket.location = actor().location;
            rocket.power = ammo;
        });
    }

public:
    sheaf::Replicated<int> ammo = 10;
    sheaf::Replicated<int> shots = 0;
    sheaf::ReplicatedArray<int> log_book;
    bool is_jammed = false;
};

class Ability : public sheaf::GameSubsystem {
    SHEAF_CLASS(Ability, sheaf::GameSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.abstract().replicated(); }
};

class Dash : public Ability {
    SHEAF_CLASS(Dash, Ability);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.property<&Self::cooldown>("cooldown").owner_only().predicted();
        type.step<&Self::step>();
    }
    void step(const Controls& controls, const Step& /*step*/) {
        if (cooldown > 0) --cooldown;
        if (!controls.dash || cooldown > 0) return;
        cooldown = 30;
        find_outer<sheaf::Actor>()->velocity += Vec3(5, 0, 0);
    }

public:
    sheaf::Replicated<int> cooldown = 0;
};

class Abilities : public sheaf::Manager<Ability> {
    SHEAF_CLASS(Abilities, sheaf::Manager<Ability>);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.replicated(); }
};

class Car : public Disc {
    SHEAF_CLASS(Car, Disc);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.default_subobject<Gun>("gun").default_subobject<Abilities>("abilities");
        type.input<&Self::drive>("controls").validate<&Self::is_fair>();
    }
    bool is_fair(const Controls& controls) const { return glm::length(controls.thrust) <= 1.001F; }
    void drive(const Controls& controls, const Step& step) {
        velocity += Vec3(controls.thrust * 12.0F * seconds_of(step), 0);
        fired += controls.fire && step.is_new ? 1 : 0;
        if (after_step) after_step(controls, step);
    }

public:
    Gun& gun() const { return *component<Gun>(); }
    Dash& dash() const { return *component<Abilities>()->subsystem<Dash>(); }

    int fired = 0;
    std::function<void(const Controls&, const Step&)> after_step;
};

/// It moves every disc, as a game would that does not ask which of them a client predicts.
class Physics : public sheaf::WorldSubsystem {
    SHEAF_CLASS(Physics, sheaf::WorldSubsystem);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.world_step<&Self::step>(); }
    void step(const Step& step) {
        ++runs;
        const std::vector<Disc*> discs = world()->actors<Disc>();
        for (Disc* each : discs) each->location += each->velocity * seconds_of(step);
        for (Disc* a : discs) {
            for (Disc* b : discs) {
                if (a->net_guid() < b->net_guid()) bounce(*a, *b);
            }
        }
    }
    static void bounce(Disc& a, Disc& b) {
        const Vec3 apart = b.location - a.location;
        if (glm::length(apart) >= 2 || apart == Vec3(0)) return;
        const Vec3 push =
            glm::normalize(apart) * std::max(0.0F, glm::dot(a.velocity - b.velocity, glm::normalize(apart)));
        a.velocity -= push;
        b.velocity += push;
    }

public:
    int runs = 0;
};

inline sheaf::ModuleDefinition rink_module() {
    return {"rink", [](sheaf::ModuleBuilder& module) {
                module.add<Disc, Shot, Rocket, Gun, Ability, Dash, Abilities, Car, Physics>();
            }};
}

/// ada drives a car, at 60 ticks a second.
struct Rink : race::Race {
    explicit Rink(sheaf::LinkSpec link = clean_link, double frames_per_second = 60, std::uint64_t seed = 0)
        : Race({.modules = {rink_module()}, .tick_rate = 60, .link = link, .seed = seed}, frames_per_second) {}

    template <class T>
    T& place(Vec3 where) {
        return world().spawn<T>([&](T& each) { each.location = where; });
    }
    sheaf::Smoothing& smoothing() const { return ada.engine().smoothing(); }

    MatchClient& ada = join("ada");
    Car& car = enter<Car>(&ada);
    Car& own = *ada.find(car);
};

}  // namespace rink

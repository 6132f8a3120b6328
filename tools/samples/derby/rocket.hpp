#pragma once

#include "car.hpp"

namespace derby {

/// The flash of an explosion. It is not replicated: each side spawns its own.
class Flash : public sheaf::Actor {
    SHEAF_CLASS(Flash, sheaf::Actor);

    void on_begin_play() override {
        began_ = world()->time();
        set_timer(lifetime, [this] { destroy(); });
    }

    static constexpr sheaf::Seconds lifetime{0.4};
    sheaf::Seconds began_{0};

public:
    /// From 0 to 1.
    [[nodiscard]] float progress() const {
        return std::min(1.0F, static_cast<float>((world()->time() - began_) / lifetime));
    }
};

/// It flies until it hits something, and then blows cars and the ball away. Its shooter predicts all of that. The other
/// players draw it a little in the past, so its explosion and its end wait for their view time.
class Rocket : public sheaf::Actor {
    SHEAF_CLASS(Rocket, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        describe_motion(type);
        type.step<&Self::fly>().ends_at_view_time();
        type.multicast_rpc<&Self::explode>("explode").reliable().at_view_time();
    }

    void fly(const Step& step) {
        if (velocity == Vec3(0)) return;
        location += velocity * seconds_of(step);
        if (!has_hit()) return;

        velocity = Vec3(0);
        for (Actor* target : targets()) blow_away(*target);
        if (has_authority()) {
            call<&Rocket::explode>(*location);
            destroy();
        } else if (step.is_new) {
            explode(location);
        }
    }

    /// A client leaves out what it does not predict, since it knows only where that was.
    [[nodiscard]] std::vector<Actor*> targets() const {
        std::vector<Actor*> found = world()->actors();
        std::erase_if(found, [](const Actor* each) {
            return !(each->is_a<Car>() || each->is_a<Ball>()) || !each->is_simulated();
        });
        return found;
    }

    [[nodiscard]] bool has_hit() const {
        constexpr float reach = 1.3F;
        const auto is_hit = [&](const Actor* each) {
            return each != owner() && glm::distance(*each->location, *location) < reach;
        };
        const auto* pitch = world()->find_actor<Pitch>();
        return pitch == nullptr || !pitch->contains(Vec2(*location)) || std::ranges::any_of(targets(), is_hit);
    }

    void blow_away(Actor& target) const {
        constexpr float strongest_push = 16;
        const Vec3 away = target.location - location;
        const float distance = glm::length(away);
        if (distance > 0 && distance < blast_radius)
            target.velocity += away / distance * (strongest_push * (1 - distance / blast_radius));
    }

    /// The shooter may have run this already.
    void explode(Vec3 where) {
        if (std::exchange(has_exploded_, true)) return;
        world()->spawn<Flash>([&](Flash& flash) { flash.location = where; });
    }

    bool has_exploded_ = false;

public:
    static constexpr float speed = 30;
    static constexpr float blast_radius = 4;

    [[nodiscard]] bool has_exploded() const { return has_exploded_; }
};

/// A component of a car. It steps with the car's input, and is rolled back with the car.
class Launcher : public sheaf::Component {
    SHEAF_CLASS(Launcher, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().step<&Self::reload_and_fire>();
        type.property<&Self::reloading>("reloading").precision(0.001).owner_only().predicted();
    }

    void reload_and_fire(const Controls& controls, const Step& step) {
        if (reloading > 0) reloading = std::max(0.0F, reloading - seconds_of(step));
        if (!controls.fire || reloading > 0) return;
        reloading = reload_seconds;
        const Vec3 ahead = direction_of(actor().rotation->yaw);
        step.spawn_predicted<Rocket>(actor(), [&](Rocket& rocket) {
            rocket.location = *actor().location + ahead * (Car::length / 2);
            rocket.velocity = ahead * Rocket::speed;
        });
    }

public:
    static constexpr float reload_seconds = 1.5F;

    sheaf::Replicated<float> reloading = 0;  ///< The seconds until it can fire.
};

}  // namespace derby

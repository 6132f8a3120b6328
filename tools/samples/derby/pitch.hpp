#pragma once

#include "motion.hpp"

#include <string>
#include <vector>

namespace derby {

/// The walls. Each side reads them from the level's file, so nothing is replicated.
class Pitch : public sheaf::Actor {
    SHEAF_CLASS(Pitch, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.field<&Self::outline>("outline"); }

public:
    /// Clockwise, which makes Box2D's one-sided edges face inwards.
    std::vector<Vec2> outline;

    /// A ray from a point inside crosses the outline an odd number of times.
    [[nodiscard]] bool contains(Vec2 point) const {
        bool is_inside = false;
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const Vec2 from = outline[i] - point;
            const Vec2 to = outline[(i + 1) % outline.size()] - point;
            if ((from.y > 0) != (to.y > 0) && glm::mix(from.x, to.x, from.y / (from.y - to.y)) > 0)
                is_inside = !is_inside;
        }
        return is_inside;
    }
};

/// A box of the size `scale`. Each goal makes a team: those who attack it.
class Goal : public sheaf::Actor {
    SHEAF_CLASS(Goal, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.field<&Self::attackers>("attackers");
        type.property<&Self::score>("score");
    }

public:
    std::string attackers;
    sheaf::Replicated<int> score = 0;

    [[nodiscard]] bool contains(Vec3 point) const {
        const Vec3 offset = glm::abs(point - location.get());
        return offset.x < scale->x / 2 && offset.y < scale->y / 2;
    }
};

/// `Physics` moves it. Its own step only changes its speed and turns it.
class Ball : public sheaf::Actor {
    SHEAF_CLASS(Ball, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        describe_motion(type);
        // It is only for show, so a small error is not worth a rollback.
        type.property<&Self::orientation>("orientation").bits(12).interpolated().predicted().tolerance(10);
        type.step<&Self::roll>();
    }

    void roll(const Step& step) {
        constexpr float rolling_friction = 2;
        constexpr float slope = 12;
        // The ground rises towards the walls, where no car could get behind the ball.
        const auto* pitch = world()->find_actor<Pitch>();
        if (pitch != nullptr && !pitch->contains(Vec2(*location) * 1.15F))
            velocity -= direction_of(yaw_of(location)) * (slope * seconds_of(step));
        velocity = slowed(velocity, rolling_friction * seconds_of(step));
        if (velocity == Vec3(0)) return;
        const Vec3 turn = glm::cross(Vec3(0, 0, 1), *velocity) * seconds_of(step) / radius;
        orientation = glm::angleAxis(glm::length(turn), glm::normalize(turn)) * *orientation;
    }

public:
    static constexpr float radius = 1;

    sheaf::Replicated<sheaf::Quat> orientation;
};

}  // namespace derby

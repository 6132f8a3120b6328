#pragma once

#include "pitch.hpp"

namespace derby {

struct Controls {
    float throttle = 0;  ///< From -1, backwards, to 1.
    float steer = 0;     ///< From -1, right, to 1.
    bool fire = false;   ///< Set it with `press_input`.

    template <class Archive>
    void serialize(Archive& archive) {
        archive(CEREAL_NVP(throttle), CEREAL_NVP(steer), CEREAL_NVP(fire));
    }
};

/// Its input step turns the controls into velocities, and `Physics` then moves it.
class Car : public sheaf::Pawn {
    SHEAF_CLASS(Car, sheaf::Pawn);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        describe_motion(type);
        type.property<&Self::rotation>("rotation").interpolated().predicted().tolerance(0.5);
        type.property<&Self::spin>("spin").precision(0.01).predicted().tolerance(2);
        type.property<&Self::goal>("goal");
        type.input<&Self::drive>("controls").validate<&Self::is_fair>();
    }

    [[nodiscard]] bool is_fair(const Controls& controls) const {
        return std::abs(controls.throttle) <= 1 && std::abs(controls.steer) <= 1;
    }

    void drive(const Controls& controls, const Step& step) {
        constexpr float acceleration = 18;
        constexpr float tyre_grip = 30;
        constexpr float rolling_friction = 3;
        constexpr float top_spin = 170;
        constexpr float spin_acceleration = 1200;

        const float seconds = seconds_of(step);
        const Vec3 ahead = direction_of(rotation->yaw);
        const Vec3 rolling = ahead * glm::dot(*velocity, ahead);
        velocity = slowed(rolling, rolling_friction * seconds) + slowed(*velocity - rolling, tyre_grip * seconds) +
                   ahead * (controls.throttle * acceleration * seconds);
        spin += std::clamp(controls.steer * top_spin - spin, -spin_acceleration * seconds, spin_acceleration * seconds);
    }

public:
    static constexpr float length = 2.6F;
    static constexpr float width = 1.5F;

    sheaf::Replicated<float> spin = 0;         ///< In degrees a second, to the left.
    sheaf::Replicated<sheaf::Ref<Goal>> goal;  ///< The one that it attacks.
};

}  // namespace derby

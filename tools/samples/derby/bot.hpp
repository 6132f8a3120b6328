#pragma once

#include "rocket.hpp"

namespace derby {

/// How far the car must turn to its left to face a spot, from -180 to 180 degrees.
inline float bearing_of(Vec3 spot, const Car& car) {
    return std::remainder(yaw_of(spot - car.location.smoothed()) - car.rotation.smoothed().yaw, 360.0F);
}

inline Controls drive_to(Vec3 spot, const Car& car) {
    const float bearing = bearing_of(spot, car);
    return {.throttle = std::abs(bearing) < 50 ? 1 : 0.2F, .steer = std::clamp(bearing / 25, -1.0F, 1.0F)};
}

/// Drives for a `--bot`, from what would be drawn. It gets behind the ball, and then rams it or shoots at it.
class Driver : public sheaf::PlayerController {
    SHEAF_CLASS(Driver, sheaf::PlayerController);

public:
    [[nodiscard]] bool is_bot() const {
        return std::ranges::any_of(game_instance()->local_players(), &sheaf::LocalPlayer::is_bot);
    }

private:
    void on_player_tick(sheaf::Seconds delta) override {
        auto* car = pawn<Car>();
        const auto* ball = world()->find_actor<Ball>();
        if (!is_bot() || car == nullptr || !car->goal || ball == nullptr) return;

        stuck_for_ = glm::length(car->velocity.predicted()) < 1 ? stuck_for_ + delta : 0s;
        if (stuck_for_ > 1s) backs_off_until_ = world()->time() + 0.6s;
        if (world()->time() < backs_off_until_)
            car->set_input(Controls{.throttle = -1, .steer = 0.5F});
        else
            attack(*car, ball->location.smoothed());
    }

    static void attack(Car& car, Vec3 ball) {
        const Vec3 shot = direction_of(yaw_of(*car.goal->location - ball));
        const Vec3 to_ball = ball - car.location.smoothed();
        const float alignment = glm::dot(direction_of(yaw_of(to_ball)), shot);
        // The worse the angle, the further behind the ball it aims.
        car.set_input(drive_to(ball - shot * std::min(0.8F + 6 * (1 - alignment), 4.0F), car));
        if (alignment > 0.7F && glm::length(to_ball) > Rocket::blast_radius && std::abs(bearing_of(ball, car)) < 4)
            car.press_input(&Controls::fire);
    }

    sheaf::Seconds stuck_for_{0};
    sheaf::Seconds backs_off_until_{0};
};

}  // namespace derby

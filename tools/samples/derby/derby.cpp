#include "derby.hpp"

#include <array>

namespace derby {

/// Makes the teams, counts the goals, and chooses what each client predicts.
class DerbyMode : public sheaf::GameMode {
    SHEAF_CLASS(DerbyMode, sheaf::GameMode);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.tick_interval(0s); }

public:
    DerbyMode() {
        controller_class.set<Driver>();
        pawn_class.set<Car>();
    }

private:
    void prepare_pawn(sheaf::Pawn& pawn, sheaf::PlayerController& /*controller*/) override {
        auto* car = sheaf::cast<Car>(&pawn);
        const std::vector<Goal*> goals = world()->actors<Goal>();
        if (car == nullptr || goals.empty()) return;
        Goal* goal = std::ranges::min(goals, {}, [&](const Goal* each) { return attackers_of(*each).size(); });
        line_up(*car, *goal, attackers_of(*goal).size());
        car->goal = goal;
        car->add_component<Launcher>();
    }

    void on_tick(sheaf::Seconds /*delta*/) override {
        auto* ball = world()->find_actor<Ball>();
        if (ball != nullptr && !is_celebrating_) look_for_goal(*ball);
        if (engine().setting("predict") == "own") return;
        for (const Car* car : world()->actors<Car>()) {
            if (const sheaf::Connection* player = car->owning_connection()) choose_predicted(*player, *car, ball);
        }
    }

    /// A client predicts the ball, and the rivals who may soon touch that or its own car. It interpolates the others,
    /// which is cheaper and never wrong. The gap between the two distances keeps a rival from switching back and forth.
    void choose_predicted(const sheaf::Connection& player, const Car& own, Ball* ball) const {
        constexpr float near_distance = 10;
        constexpr float far_distance = 14;
        if (ball != nullptr) ball->predict_for(player);
        for (Car* rival : world()->actors<Car>()) {
            if (rival == &own) continue;
            float distance = glm::distance(*rival->location, *own.location);
            if (ball != nullptr) distance = std::min(distance, glm::distance(*rival->location, *ball->location));
            if (distance < near_distance) rival->predict_for(player);
            if (distance > far_distance) rival->stop_predicting_for(player);
        }
    }

    void look_for_goal(const Ball& ball) {
        for (Goal* goal : world()->actors<Goal>()) {
            if (!goal->contains(ball.location)) continue;
            ++goal->score;
            log().info("a goal for " + goal->attackers);
            is_celebrating_ = true;
            set_timer(1.5s, [this] { kick_off(); });
        }
    }

    void kick_off() {
        is_celebrating_ = false;
        for (Ball* ball : world()->actors<Ball>()) {
            ball->location.teleport(Vec3(0));
            ball->velocity = Vec3(0);
        }
        for (const Goal* goal : world()->actors<Goal>()) {
            std::size_t place = 0;
            for (Car* car : attackers_of(*goal)) line_up(*car, *goal, place++);
        }
    }

    /// In rows of five in its own half, facing the ball.
    static void line_up(Car& car, const Goal& goal, std::size_t place) {
        constexpr std::array lanes{3.0F, -3.0F, 7.0F, -7.0F, 0.0F};
        const std::size_t row = place / lanes.size() % 3;
        const float depth = 0.5F + 0.15F * static_cast<float>(row);
        car.location.teleport(*goal.location * -depth + Vec3(0, lanes[place % lanes.size()], 0));
        car.rotation.teleport({.yaw = yaw_of(-*car.location)});
        car.velocity = Vec3(0);
        car.spin = 0;
    }

    [[nodiscard]] std::vector<Car*> attackers_of(const Goal& goal) const {
        std::vector<Car*> cars = world()->actors<Car>();
        std::erase_if(cars, [&](const Car* each) { return each->goal.get().get() != &goal; });
        return cars;
    }

    bool is_celebrating_ = false;
};

}  // namespace derby

SHEAF_MODULE(derby, module) {
    using namespace derby;

    module.add<DerbyMode, Driver, Physics, Pitch, Goal, Ball, Car, Launcher, Rocket, Flash>();
    module.default_level("stadium");
}

#pragma once

#include "derby.hpp"

#include <smoothing/race.hpp>

#include <map>

namespace derby::tests {

using race::MatchClient;
using sheaf::Seconds;

/// Keeps where a side had its car after each input: the server's result, or a client's first prediction.
class Recorder : public sheaf::Component {
    SHEAF_CLASS(Recorder, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().step<&Self::count>().world_step<&Self::record>();
        type.property<&Self::inputs>("inputs").owner_only().predicted();
    }
    void count(const Step& /*step*/) { ++inputs; }
    /// It is younger than `Physics`, so this runs after that.
    void record(const Step& step) {
        if (step.is_new) places.try_emplace(inputs, actor().location);
    }

public:
    sheaf::Replicated<int> inputs = 0;
    std::map<int, Vec3> places;
};

/// The derby at 60 ticks a second, with a round trip of 100 ms and 5% loss each way.
struct Stadium : race::Race {
    explicit Stadium(std::uint64_t seed = 1, double frames_per_second = 60, const sheaf::KeyValues& settings = {})
        : Race({.modules = {derby_module(), {"recorder", [](sheaf::ModuleBuilder& each) { each.add<Recorder>(); }}},
                .tick_rate = 60,
                .link = {.loss = 0.05, .delay = 50ms},
                .seed = seed,
                .settings = settings,
                .strict = true},
               frames_per_second) {}

    /// The server's.
    Car& car_of(const MatchClient& player) const {
        return *world().find_actor<sheaf::GameMode>()->controller_of(player.connection())->pawn<Car>();
    }
    Ball& ball() const { return *world().find_actor<Ball>(); }

    /// A kick-off would move every car.
    void close_goals() const {
        for (Goal* each : world().actors<Goal>()) each->scale = Vec3(0);
    }
    static void place(sheaf::Actor& actor, Vec2 spot, float yaw = 0) {
        actor.location.teleport({spot, 0});
        actor.rotation = sheaf::Rotator{.yaw = yaw};
    }
    bool play_until(Seconds limit, const std::function<bool()>& condition) {
        for (; limit > 0s && !condition(); limit -= frame_time) frame();
        return condition();
    }
};

}  // namespace derby::tests

#pragma once

#include <sheaf/serialize.hpp>
#include <sheaf/testing.hpp>

#include <catch.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <vector>

namespace race {

using sheaf::Seconds;
using sheaf::Vec2;
using sheaf::Vec3;
using sheaf::testing::Match;
using sheaf::testing::MatchClient;
using sheaf::testing::MatchOptions;

/// Each way, so a round trip takes 150 ms and up to 60 ms more.
inline const sheaf::LinkSpec poor_link{.loss = 0.05, .delay = 75ms, .jitter = 30ms};
inline const sheaf::LinkSpec slow_link{.delay = 75ms};
inline constexpr float speed = 7;
inline constexpr float stride = speed / 30;

struct Move {
    Vec2 direction{0};
    std::optional<Vec3> shot_at{};

    template <class Archive>
    void serialize(Archive& archive) {
        archive(direction, shot_at);
    }
};

class Runner : public sheaf::Actor {
    SHEAF_CLASS(Runner, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated();
        type.property<&Self::location>("location").interpolated().predicted();
        type.property<&Self::stamina>("stamina").range(0, 10).bits(10).predicted();
        type.property<&Self::score>("score");
        type.input<&Self::move>("move").validate<&Self::is_fair>();
    }

public:
    sheaf::Replicated<float> stamina = 10;
    sheaf::Replicated<int> score = 0;

    int new_steps = 0;
    std::function<void(const Move&, const sheaf::Step&)> after_step;

private:
    bool is_fair(const Move& input) const { return glm::length(input.direction) <= 1.001F; }
    void move(const Move& input, const sheaf::Step& step) {
        const auto seconds = static_cast<float>(step.delta.count());
        location += Vec3(input.direction * speed * seconds, 0);
        if (input.direction != Vec2(0)) stamina = stamina > 1 ? stamina * (1 - seconds) : 10;
        if (step.is_new) ++new_steps;
        if (after_step) after_step(input, step);
    }
};

/// The server moves it by its velocity.
class Drone : public sheaf::Actor {
    SHEAF_CLASS(Drone, sheaf::Actor);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().tick_interval(0s);
        type.property<&Self::location>("location").interpolated();
        type.property<&Self::rotation>("rotation").interpolated();
        type.property<&Self::fuel>("fuel").interpolated().owner_only();
    }

    void on_tick(Seconds delta) override {
        if (has_authority()) location += velocity * static_cast<float>(delta.count());
    }

public:
    sheaf::Replicated<double> fuel = 0;
};

class CappedDrone : public Drone {
    SHEAF_CLASS(CappedDrone, Drone);
    static void describe(sheaf::ClassBuilder<Self>& type) { type.max_update_rate(5); }
};

class Antenna : public sheaf::Component {
    SHEAF_CLASS(Antenna, sheaf::Component);
    static void describe(sheaf::ClassBuilder<Self>& type) {
        type.replicated().property<&Self::length>("length").interpolated();
    }

public:
    sheaf::Replicated<float> length = 0;
};

inline sheaf::ModuleDefinition race_module() {
    return {"race", [](sheaf::ModuleBuilder& module) { module.add<Runner, Drone, CappedDrone, Antenna>(); }};
}

/// A match whose clients draw frames at a rate of their own.
struct Race : Match {
    explicit Race(const MatchOptions& options, double frames_per_second = 30)
        : Match(with_game(options)), frame_time(1 / frames_per_second), tick_rate_(options.tick_rate) {}

    static MatchOptions with_game(MatchOptions options) {
        if (options.modules.empty()) options.modules = {race_module()};
        options.trace = false;
        return options;
    }

    /// The server ticks when it is due, and then each client does.
    void frame() {
        due_ += frame_time.count() * tick_rate_;
        const double ticks = std::floor(due_ + 1e-9);
        due_ -= ticks;
        step_server(static_cast<std::size_t>(ticks));
        for (const MatchClient* each : clients()) each->client().tick(frame_time * client_clock_speed);
    }
    /// Calls `after_frame` after each.
    void play(Seconds time, const std::function<void()>& after_frame = {}) {
        for (long left = std::lround(time / frame_time); left > 0; --left) {
            frame();
            if (after_frame) after_frame();
        }
    }

    /// Spawns one, and plays until the clocks and the queue of inputs have settled.
    template <class T>
    T& enter(const MatchClient* owner = nullptr) {
        T& actor = world().spawn<T>();
        if (owner != nullptr) actor.set_owning_connection(&owner->connection());
        play(3s);
        return actor;
    }

    Seconds frame_time;
    double client_clock_speed = 1;

private:
    double tick_rate_;
    double due_ = 0;
};

/// How a drawn coordinate changed from frame to frame.
struct Course {
    void see(float now) {
        if (last) {
            ++frames;
            backwards += now < *last ? 1 : 0;
            stalls += now == *last ? 1 : 0;
            longest_move = std::max(longest_move, std::abs(now - *last));
        }
        last = now;
        highest = std::max(highest, now);
    }

    std::optional<float> last;
    int frames = 0;
    int backwards = 0;
    int stalls = 0;
    float longest_move = 0;
    float highest = -1e9F;
};

/// The value that this share of them does not exceed.
inline float percentile(std::vector<float> values, double share) {
    REQUIRE_FALSE(values.empty());
    std::ranges::sort(values);
    return values[static_cast<std::size_t>(std::ceil(share * static_cast<double>(values.size()))) - 1];
}

/// `SHEAF_SEED_COUNT` asks for longer runs, whose results are printed.
inline bool wants_figures() {
    return std::getenv("SHEAF_SEED_COUNT") != nullptr;
}

inline void report_figure(bool is_on, const char* figure, auto... numbers) {
    if (!wants_figures()) return;
    std::cout << figure << (is_on ? ":" : ", control:");
    ((std::cout << ' ' << numbers), ...);
    std::cout << '\n';
}

}  // namespace race

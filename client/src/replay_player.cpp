#include <sheaf/client/replay_player.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/host/manager_tree.hpp>
#include <sheaf/observers/playback.hpp>
#include <sheaf/observers/state_dump.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace sheaf {

struct ReplayPlayer::Parts {
    enum class Activity : std::uint8_t { idle, stepping, seeking };

    explicit Parts(ReplayOptions options)
        : engine({.net_mode = NetMode::client,
                  .modules = std::move(options.modules),
                  .content_dirs = std::move(options.content_dirs),
                  .seed = options.seed,
                  .log_name = "replay",
                  .log_sink = std::move(options.log_sink),
                  .settings = std::move(options.settings),
                  .strict = options.strict,
                  .levels = std::move(options.levels)}),
          playback(detail::open_playback(engine, options.file)) {}

    void play(Activity next, detail::FunctionRef<void()> action) {
        if (activity != Activity::idle) throw std::logic_error("a replay cannot play or seek from inside a tick");
        detail::require_safe_point(engine, "play or seek");
        if (!failure) failure = engine.failure();
        if (failure) return;
        activity = next;
        try {
            action();
        } catch (...) {
            activity = Activity::idle;
            failure = fmt::format("gameplay threw at tick {}", playback->tick());
            throw;
        }
        activity = Activity::idle;
        failure = engine.failure() ? engine.failure() : playback->fault();
    }

    Engine engine;
    std::unique_ptr<detail::Playback> playback;
    Activity activity = Activity::idle;
    std::optional<std::string> failure;
    double speed = 1;
    double ticks_due = 0;
};

ReplayPlayer::ReplayPlayer(ReplayOptions options) : parts_(std::make_unique<Parts>(std::move(options))) {
    engine().start_game().add_local_player("replay");
    seek(first_tick());
    if (const std::optional<std::string>& cause = engine().failure()) throw std::runtime_error(*cause);
    if (const std::optional<std::string>& cause = failure()) throw std::invalid_argument(*cause);
}

ReplayPlayer::~ReplayPlayer() = default;

void ReplayPlayer::tick(Seconds delta) {
    // Tolerates rounding, so that a delta of exactly one tick always plays one tick.
    constexpr double almost_one = 1 - 1e-6;
    if (!(delta >= Seconds(0))) throw std::invalid_argument(fmt::format("a tick cannot last {} s", delta.count()));
    if (delta > Seconds(0) && speed() > 0) parts_->ticks_due += delta.count() * speed() * tick_rate();
    while (parts_->ticks_due >= almost_one && step()) parts_->ticks_due -= 1;
    if (is_at_end()) parts_->ticks_due = 0;
    engine().smoothing().set_time_since_tick(Seconds((is_at_end() ? 1 : parts_->ticks_due) / tick_rate()));
}

void ReplayPlayer::set_speed(double speed) {
    if (!(speed >= 0)) throw std::invalid_argument(fmt::format("a replay's speed cannot be {}", speed));
    parts_->speed = speed;
    // If a callback changes the speed during `tick`, the ticks that were due at the old speed are dropped.
    parts_->ticks_due = std::min(parts_->ticks_due, 1.0);
}

double ReplayPlayer::speed() const {
    return parts_->speed;
}

bool ReplayPlayer::step() {
    if (is_at_end()) return false;
    parts_->play(Parts::Activity::stepping, [&] { parts_->playback->step(); });
    return true;
}

void ReplayPlayer::seek(std::uint64_t tick) {
    parts_->play(Parts::Activity::seeking,
                 [&] { parts_->playback->seek(std::clamp(tick, first_tick(), last_tick())); });
    parts_->ticks_due = 0;
}

bool ReplayPlayer::is_seeking() const {
    return parts_->activity == Parts::Activity::seeking;
}

std::uint64_t ReplayPlayer::current_tick() const {
    return parts_->playback->tick();
}

std::uint64_t ReplayPlayer::first_tick() const {
    return parts_->playback->first_tick();
}

std::uint64_t ReplayPlayer::last_tick() const {
    return parts_->playback->last_tick();
}

double ReplayPlayer::tick_rate() const {
    return parts_->playback->tick_rate();
}

Seconds ReplayPlayer::length() const {
    return Seconds(static_cast<double>(last_tick() - first_tick()) / tick_rate());
}

bool ReplayPlayer::is_at_end() const {
    return failure() || current_tick() == last_tick();
}

const std::optional<std::string>& ReplayPlayer::failure() const {
    return parts_->failure;
}

Engine& ReplayPlayer::engine() const {
    return parts_->engine;
}

GameInstance& ReplayPlayer::game() const {
    return *engine().game();
}

World* ReplayPlayer::world() const {
    return game().current_world();
}

std::string ReplayPlayer::dump_state() const {
    return detail::dump_replay_state(engine(), parts_->playback->objects(), current_tick());
}

std::string ReplayPlayer::tree() const {
    return detail::manager_tree(engine());
}

}  // namespace sheaf

#pragma once

#include <sheaf/client/export.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sheaf {

/// A `ReplayPlayer`'s configuration. Set members by name: later versions add more.
struct ReplayOptions {
    /// What a server saved to its `record_file`.
    std::string file{};
    /// Loaded in this order.
    std::vector<ModuleDefinition> modules{};
    /// Folders with levels, features and tables, searched before the modules' own.
    std::vector<std::string> content_dirs{};
    /// Levels made in code. A recorded level is looked for here first.
    std::vector<LevelDescription> levels{};
    /// Becomes `EngineOptions::seed`.
    std::uint64_t seed = 0;
    /// Empty means standard error.
    LogSink log_sink{};
    /// For `Engine::setting`, on this side alone.
    KeyValues settings{};
    /// Becomes `EngineOptions::strict`.
    bool strict = false;
};

/// Plays a recorded match with no server. The game runs as on a client that sees everything and owns nothing.
/// It must stay on one thread at a time.
///
/// An exception ends only the gameplay callback that threw it. Any other, as from a constructor, comes out of the call
/// that played it, and is a `failure`. To step, tick or seek from a gameplay callback throws `std::logic_error`.
class SHEAF_CLIENT_API ReplayPlayer {
public:
    /// Plays the first tick. Throws `std::invalid_argument`, with one line that names the cause, for a file that is
    /// no replay, is of a newer format or has no whole tick. One that is cut short gives a warning.
    /// Throws `std::runtime_error` if the game calls `Engine::fail` in that tick.
    explicit ReplayPlayer(ReplayOptions options);
    ReplayPlayer(const ReplayPlayer&) = delete;
    ReplayPlayer& operator=(const ReplayPlayer&) = delete;
    ~ReplayPlayer();

    /// Plays the ticks that fall due in `delta` of real time.
    void tick(Seconds delta);
    /// 1 is the pace of the match, 0 pauses, and with infinity the next `tick` plays all the rest.
    /// Throws `std::invalid_argument` for a negative speed.
    void set_speed(double speed);
    double speed() const;
    /// Plays one tick, whatever the speed. False, with nothing played, at the end.
    bool step();
    /// Goes forwards or backwards to that tick, or to the nearer end. It may replace the world, as travel does, and
    /// every replicated object; the engine and the game instance stay.
    void seek(std::uint64_t tick);
    /// True in the callbacks that `seek` runs, so that a game can keep its sounds and effects quiet.
    bool is_seeking() const;

    /// Ticks are numbered as in the server's dump: N is the state after N ticks of gameplay.
    std::uint64_t current_tick() const;
    std::uint64_t first_tick() const;
    std::uint64_t last_tick() const;
    /// The recorded server's, in Hz.
    double tick_rate() const;
    /// From the first tick to the last, at speed 1.
    Seconds length() const;
    /// At the last tick, or after a failure.
    bool is_at_end() const;
    /// Why nothing more can be played: the file is corrupt, gameplay threw, or it called `Engine::fail`.
    const std::optional<std::string>& failure() const;

    Engine& engine() const;
    GameInstance& game() const;
    /// Null only after a failure.
    World* world() const;

    /// Every replicated object with all its properties, as JSON.
    std::string dump_state() const;
    /// The Manager graph, as the server console's `tree` shows it.
    std::string tree() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace sheaf

#pragma once

#include <sheaf/core/world/level.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

/// Plays a replay file into a client's engine, tick by tick. It has no clock.
///
/// Create it before the game starts, start the game, and `seek` before the first `step`. Destroy it before the engine.
class Playback {
public:
    /// Checks the whole file, and warns if it is cut short. Throws `std::invalid_argument` if it has nothing to play.
    Playback(Engine& engine, const std::string& file, std::vector<LevelDescription> made_levels);
    Playback(const Playback&) = delete;
    Playback& operator=(const Playback&) = delete;
    ~Playback();

    double tick_rate() const;
    std::uint64_t first_tick() const;
    std::uint64_t last_tick() const;
    /// The last tick that was played.
    std::uint64_t tick() const;

    /// Applies the next tick, which must exist, and ticks the engine.
    void step();
    /// Gets to a tick from `first_tick` to `last_tick`, by way of a checkpoint if that is needed or shorter.
    void seek(std::uint64_t target);
    /// Why it cannot go on. Once this is set, `step` and `seek` do nothing.
    const std::optional<std::string>& fault() const;

    /// Every replicated object, by rising GUID.
    std::vector<const Object*> objects() const;

private:
    class Cursor;
    std::unique_ptr<Cursor> cursor_;
};

}  // namespace sheaf::detail

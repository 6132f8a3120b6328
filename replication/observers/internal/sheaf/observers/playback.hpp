#pragma once

#include <sheaf/core/world/level.hpp>
#include <sheaf/observers/export.hpp>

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
    virtual ~Playback() = default;

    virtual double tick_rate() const = 0;
    virtual std::uint64_t first_tick() const = 0;
    virtual std::uint64_t last_tick() const = 0;
    /// The last tick that was played.
    virtual std::uint64_t tick() const = 0;

    /// Applies the next tick, which must exist, and ticks the engine.
    virtual void step() = 0;
    /// Gets to a tick from `first_tick` to `last_tick`, by way of a checkpoint if that is needed or shorter.
    virtual void seek(std::uint64_t target) = 0;
    /// Why it cannot go on. Once this is set, `step` and `seek` do nothing.
    virtual const std::optional<std::string>& fault() const = 0;

    /// Every replicated object, by rising GUID.
    virtual std::vector<const Object*> objects() const = 0;
};

/// Checks the whole file, and warns if it is cut short. Throws `std::invalid_argument` if it has nothing to play.
SHEAF_OBSERVERS_API std::unique_ptr<Playback> open_playback(Engine& engine, const std::string& file);

}  // namespace sheaf::detail

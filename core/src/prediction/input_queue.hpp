#pragma once

#include "prediction/input_state.hpp"
#include "smoothing/server_clock.hpp"

#include <deque>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// The capacity of the server's input queue. Beyond it inputs are dropped, so sending faster gains nothing.
inline constexpr Seconds longest_input_queue{1.0 / 3};

/// One step of a client: an input for each actor that it controls.
struct InputFrame {
    std::uint32_t number = 0;
    std::vector<std::pair<std::uint64_t, StampedInput>> inputs{};  ///< With the serials of their actors.

    /// Null if it has none for that actor.
    [[nodiscard]] const StampedInput* find(std::uint64_t actor) const;
};

/// The jitter buffer for one client's inputs. The server takes one frame from it each tick, so all of that client's
/// actors stay in step.
class InputQueue {
public:
    /// Ignores an input that is older than the newest frame, unless its own frame is still waiting.
    void push(std::uint64_t actor, const StampedInput& input, const ServerClock& clock);
    /// This tick's frame. One without inputs means the default for all. Nothing means that the actors skip this tick.
    std::optional<InputFrame> take(const ServerClock& clock);
    /// The inputs hold a module's code, which may be about to go.
    void forget(std::uint64_t actor);

    /// As in `InputMarks`.
    [[nodiscard]] std::uint32_t taken() const { return taken_; }
    [[nodiscard]] std::uint8_t spare() const { return spare_; }

private:
    void trim_to(double frames);
    void track_queue_length(const ServerClock& clock);

    std::deque<InputFrame> waiting_;
    std::optional<std::uint32_t> newest_;
    std::uint32_t taken_ = 0;
    double ticks_waited_ = 0;

    std::uint8_t spare_ = InputMarks().spare;
    std::size_t min_queue_length_ = InputMarks::most_spare;
    double ticks_watched_ = 0;
};

}  // namespace sheaf::detail

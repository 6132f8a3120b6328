#pragma once

#include "smoothing/marks.hpp"
#include "smoothing/server_clock.hpp"

#include <deque>
#include <optional>

namespace sheaf::detail {

/// The capacity of the server's input queue. Beyond it the oldest input is dropped, so sending faster gains nothing.
inline constexpr Seconds longest_input_queue{1.0 / 3};

/// Compares input numbers, which wrap around.
inline bool is_later_input(std::uint32_t number, std::uint32_t than) {
    return static_cast<std::int32_t>(number - than) > 0;
}

/// The resolution of `StampedInput::view`.
inline constexpr double view_stamps_per_tick = 32;

/// The jitter buffer for one remote owner's inputs. The server takes one input from it each tick.
class InputQueue {
public:
    /// Ignores an input that is not newer than all earlier ones.
    void push(StampedInput input, const ServerClock& clock);
    /// This tick's input. A null `value` means the default input. An empty result means that the actor skips this step.
    std::optional<StampedInput> take(const ServerClock& clock, InputMarks& marks);

private:
    void track_queue_length(const ServerClock& clock, InputMarks& marks);

    std::deque<StampedInput> waiting_;
    std::optional<std::uint32_t> newest_;
    double ticks_waited_ = 0;
    std::size_t min_queue_length_ = InputMarks::most_spare;
    double ticks_watched_ = 0;
};

}  // namespace sheaf::detail

#pragma once

#include "smoothing/marks.hpp"
#include "smoothing/server_clock.hpp"

#include <deque>
#include <optional>

namespace sheaf::detail {

/// The most inputs that wait on the server. Past that the oldest are dropped, so to send faster gains nothing.
inline constexpr Seconds longest_input_queue{1.0 / 3};

/// Numbers wrap.
inline bool is_later_input(std::uint32_t number, std::uint32_t than) {
    return static_cast<std::int32_t>(number - than) > 0;
}

/// An input's view is stamped in parts of a tick.
inline constexpr double view_stamps_per_tick = 32;

/// One remote owner's inputs, on their way from the network to the step. It evens out jitter: one leaves each tick.
class InputQueue {
public:
    /// Ignores one that is no newer than all before it.
    void push(StampedInput input, const ServerClock& clock);
    /// This tick's input. One without a value is the default input, and nothing means that the actor waits.
    std::optional<StampedInput> take(const ServerClock& clock, InputMarks& marks);

private:
    void note_spare(const ServerClock& clock, InputMarks& marks);

    std::deque<StampedInput> waiting_;
    std::optional<std::uint32_t> newest_;
    double ticks_waited_ = 0;
    std::size_t fewest_spare_ = InputMarks::most_spare;
    double ticks_watched_ = 0;
};

}  // namespace sheaf::detail

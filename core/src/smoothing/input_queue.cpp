#include "smoothing/input_queue.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail {
namespace {

/// How long an actor may pause for late inputs. Pausing avoids a correction, but without a limit a client could freeze
/// its actor by sending nothing. After the limit, the actor steps with the default input.
constexpr Seconds max_input_wait{0.25};
constexpr double wait_refund_per_input = 0.1;
constexpr Seconds spare_window{1};

}  // namespace

void InputQueue::push(StampedInput input, const ServerClock& clock) {
    if (newest_ && !is_later_input(input.number, *newest_)) return;
    newest_ = input.number;
    waiting_.push_back(std::move(input));
    const double room = std::max<double>(inputs_per_call, clock.ticks_in(longest_input_queue));
    if (static_cast<double>(waiting_.size()) > room) waiting_.pop_front();
}

std::optional<StampedInput> InputQueue::take(const ServerClock& clock, InputMarks& marks) {
    if (!newest_) return StampedInput{};
    std::optional<StampedInput> input;
    if (!waiting_.empty()) {
        input = std::move(waiting_.front());
        waiting_.pop_front();
        marks.taken = input->number;
        ticks_waited_ = std::max(0.0, ticks_waited_ - wait_refund_per_input);
    } else if (ticks_waited_ + 1 <= std::max(1.0, clock.ticks_in(max_input_wait))) {
        ++ticks_waited_;
    } else {
        input.emplace();
    }
    track_queue_length(clock, marks);
    return input;
}

void InputQueue::track_queue_length(const ServerClock& clock, InputMarks& marks) {
    min_queue_length_ = std::min(min_queue_length_, waiting_.size());
    if (++ticks_watched_ < clock.ticks_in(spare_window)) return;
    ticks_watched_ = 0;
    marks.spare = static_cast<std::uint8_t>(std::exchange(min_queue_length_, InputMarks::most_spare));
}

}  // namespace sheaf::detail

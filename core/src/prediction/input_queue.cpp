#include "prediction/input_queue.hpp"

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

const StampedInput* InputFrame::find(std::uint64_t actor) const {
    const auto found = std::ranges::find(inputs, actor, [](const auto& each) { return each.first; });
    return found != inputs.end() ? &found->second : nullptr;
}

void InputQueue::push(std::uint64_t actor, const StampedInput& input, const ServerClock& clock) {
    if (newest_ && !is_later_input(input.number, *newest_)) {
        const auto frame = std::ranges::find(waiting_, input.number, &InputFrame::number);
        if (frame != waiting_.end() && frame->find(actor) == nullptr) frame->inputs.emplace_back(actor, input);
        return;
    }
    newest_ = input.number;
    waiting_.push_back({input.number, {{actor, input}}});
    // All that a black-out has held up fits, so that `take` can choose among complete frames.
    trim_to(2 * clock.history());
}

void InputQueue::trim_to(double frames) {
    const auto is_repeat = [](const InputFrame& frame) {
        return std::ranges::all_of(frame.inputs, [](const auto& each) { return each.second.is_repeat; });
    };
    const auto has_no_press = [](const InputFrame& frame) {
        return std::ranges::none_of(frame.inputs, [](const auto& each) { return each.second.has_press; });
    };
    // A frame that only repeats the one before is missed least, and one with a press most.
    while (static_cast<double>(waiting_.size()) > frames) {
        auto dropped = std::ranges::find_if(waiting_, is_repeat);
        if (dropped == waiting_.end()) dropped = std::ranges::find_if(waiting_, has_no_press);
        waiting_.erase(dropped != waiting_.end() ? dropped : waiting_.begin());
    }
}

std::optional<InputFrame> InputQueue::take(const ServerClock& clock) {
    constexpr double least_room = 4;
    trim_to(std::max(least_room, clock.ticks_in(longest_input_queue)));
    std::optional<InputFrame> frame;
    if (!waiting_.empty()) {
        frame = std::move(waiting_.front());
        waiting_.pop_front();
        taken_ = frame->number;
        ticks_waited_ = std::max(0.0, ticks_waited_ - wait_refund_per_input);
    } else if (ticks_waited_ + 1 <= std::max(1.0, clock.ticks_in(max_input_wait))) {
        ++ticks_waited_;
    } else {
        frame = InputFrame{};
    }
    track_queue_length(clock);
    return frame;
}

void InputQueue::forget(std::uint64_t actor) {
    for (InputFrame& frame : waiting_)
        std::erase_if(frame.inputs, [&](const auto& each) { return each.first == actor; });
    std::erase_if(waiting_, [](const InputFrame& frame) { return frame.inputs.empty(); });
}

void InputQueue::track_queue_length(const ServerClock& clock) {
    min_queue_length_ = std::min(min_queue_length_, waiting_.size());
    if (++ticks_watched_ < clock.ticks_in(spare_window)) return;
    ticks_watched_ = 0;
    spare_ = static_cast<std::uint8_t>(std::exchange(min_queue_length_, InputMarks::most_spare));
}

}  // namespace sheaf::detail

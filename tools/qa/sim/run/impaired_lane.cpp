#include "run/impaired_lane.hpp"

#include <algorithm>
#include <utility>

namespace sim {

LinkConditions LinkConditions::draw(Dice& dice) {
    if (dice.one_in(6)) return {};
    return {.loss = dice.among({0, 2, 10, 20, 35, 50}),
            .burst = dice.among({0, 0, 1, 4}),
            .blackout = dice.among({0, 0, 0, 1}),
            .duplicate = dice.among({0, 0, 5, 30}),
            .straggle = dice.among({0, 0, 3, 20, 60}),
            .longest_hold = dice.among({1, 3, 8, 45})};
}

ImpairedLane::ImpairedLane(sheaf::testing::PacketLane& lane, const LinkConditions& conditions, std::uint64_t seed,
                           Tally& tally, Observer observer)
    : lane_(lane), conditions_(conditions), dice_(seed), tally_(tally), observer_(std::move(observer)) {
    // A tap runs before the lane decides what to do with the packet, and so can decide for it.
    lane_.tap([this](std::span<const std::uint8_t> bytes) { observer_(bytes, decide_delivery()); });
}

bool ImpairedLane::decide_delivery() {
    tally_.add(Event::packets);
    if (severity_ == Severity::clear) {
        lane_.hold(false);
        return true;
    }
    if (severity_ == Severity::as_drawn && burst_left_ == 0 && dice_.percent(conditions_.burst)) {
        burst_left_ = dice_.between(2, 12);
        tally_.add(Event::loss_bursts);
    }
    const bool is_in_burst = burst_left_ > 0;
    if (is_in_burst) --burst_left_;
    if (is_in_burst || tick_ < blackout_until_ ||
        dice_.percent(severity_ == Severity::calm ? std::min(conditions_.loss, 10) : conditions_.loss)) {
        lane_.drop_next(1);
        tally_.add(Event::packets_lost);
        return false;
    }

    const auto later = [&](int least) {
        return tick_ + static_cast<Tick>(dice_.between(least, conditions_.longest_hold));
    };
    const Tick due = dice_.percent(conditions_.straggle) ? later(1) : tick_;
    const Tick copy_due = dice_.percent(conditions_.duplicate) ? std::max(due, later(0)) : 0;
    if (due != tick_) tally_.add(Event::packets_overtaken);
    if (copy_due != 0) tally_.add(Event::packets_duplicated);
    const bool is_held = due != tick_ || copy_due != 0;
    lane_.hold(is_held);
    if (is_held) held_.push_back({due, copy_due});
    return due == tick_;
}

void ImpairedLane::step() {
    for (std::size_t index = 0; index < held_.size();) {
        Held& packet = held_[index];
        if (packet.due > tick_) {
            ++index;
        } else if (packet.copy_due != 0) {
            lane_.deliver_copy(index);
            packet = {packet.copy_due};
        } else {
            lane_.deliver(index);
            held_.erase(held_.begin() + static_cast<std::ptrdiff_t>(index));
        }
    }
    ++tick_;
    if (severity_ == Severity::as_drawn && tick_ > blackout_until_ + 30 && dice_.percent(conditions_.blackout)) {
        blackout_until_ = tick_ + static_cast<Tick>(dice_.among({10, 30, 90}));
        tally_.add(Event::blackouts);
    }
}

}  // namespace sim

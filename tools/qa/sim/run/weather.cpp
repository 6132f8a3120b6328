#include "run/weather.hpp"

#include <algorithm>
#include <utility>

namespace sim {

Weather Weather::draw(Dice& dice) {
    if (dice.one_in(6)) return {};
    return {.loss = dice.among({0, 2, 10, 20, 35, 50}),
            .burst = dice.among({0, 0, 1, 4}),
            .blackout = dice.among({0, 0, 0, 1}),
            .duplicate = dice.among({0, 0, 5, 30}),
            .straggle = dice.among({0, 0, 3, 20, 60}),
            .longest_hold = dice.among({1, 3, 8, 45})};
}

StormyLane::StormyLane(sheaf::testing::PacketLane& lane, const Weather& weather, std::uint64_t seed, Tally& tally,
                       Observer observer)
    : lane_(lane), weather_(weather), dice_(seed), tally_(tally), observer_(std::move(observer)) {
    // A tap runs before the lane decides what to do with the packet, and so can decide for it.
    lane_.tap([this](std::span<const std::uint8_t> bytes) { observer_(bytes, decide_fate()); });
}

bool StormyLane::decide_fate() {
    tally_.add(Event::packets);
    if (sky_ == Sky::clear) {
        lane_.hold(false);
        return true;
    }
    if (sky_ == Sky::as_drawn && burst_left_ == 0 && dice_.percent(weather_.burst)) {
        burst_left_ = dice_.between(2, 12);
        tally_.add(Event::loss_bursts);
    }
    const bool is_in_burst = burst_left_ > 0;
    if (is_in_burst) --burst_left_;
    if (is_in_burst || tick_ < dark_until_ ||
        dice_.percent(sky_ == Sky::calm ? std::min(weather_.loss, 10) : weather_.loss)) {
        lane_.drop_next(1);
        tally_.add(Event::packets_lost);
        return false;
    }

    const auto later = [&](int least) {
        return tick_ + static_cast<Tick>(dice_.between(least, weather_.longest_hold));
    };
    const Tick due = dice_.percent(weather_.straggle) ? later(1) : tick_;
    const Tick copy_due = dice_.percent(weather_.duplicate) ? std::max(due, later(0)) : 0;
    if (due != tick_) tally_.add(Event::packets_overtaken);
    if (copy_due != 0) tally_.add(Event::packets_duplicated);
    const bool is_held = due != tick_ || copy_due != 0;
    lane_.hold(is_held);
    if (is_held) held_.push_back({due, copy_due});
    return due == tick_;
}

void StormyLane::step() {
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
    if (sky_ == Sky::as_drawn && tick_ > dark_until_ + 30 && dice_.percent(weather_.blackout)) {
        dark_until_ = tick_ + static_cast<Tick>(dice_.among({10, 30, 90}));
        tally_.add(Event::blackouts);
    }
}

}  // namespace sim

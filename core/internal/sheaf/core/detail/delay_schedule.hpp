#pragma once

#include <sheaf/core/detail/class_info.hpp>
#include <sheaf/core/export.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <tuple>
#include <vector>

namespace sheaf::detail {

/// The ticks from one update to the next at that rate.
inline double ticks_between_updates(Seconds update_interval, Seconds tick_interval) {
    constexpr double longest = 10'000;
    return std::clamp(std::ceil(update_interval / tick_interval - 1e-6), 1.0, longest);
}

/// What a client adds to its view's two ticks of delay, so that it lies two such updates behind.
inline double delay_for_updates(double ticks_between) {
    return 2 * (ticks_between - 1);
}

/// The delay, in ticks, with which one client draws one actor whose update rate depends on distance. The server chooses
/// it and tells the client, so both know what is drawn. A change takes time, during which the actor is drawn a quarter
/// slower or faster.
class DelaySchedule {
public:
    /// The reliable client RPC that carries a change, and its arguments: the low bits of the tick, and the delay.
    static constexpr const char* rpc_name = "rate:delay";
    using Arguments = std::tuple<std::uint16_t, std::uint16_t>;

    void change(double tick, double delay) {
        const double from = at(tick);
        constexpr std::size_t most_ramps = 8;
        if (ramps_.size() == most_ramps) ramps_.erase(ramps_.begin());
        ramps_.push_back({tick, from, delay});
    }

    [[nodiscard]] double at(double tick) const {
        for (const Ramp& ramp : std::views::reverse(ramps_)) {
            const double reach = (tick - ramp.start) / 4;
            if (reach >= 0) return ramp.from + std::clamp(ramp.to - ramp.from, -reach, reach);
        }
        return ramps_.empty() ? 0 : ramps_.front().from;
    }

private:
    struct Ramp {
        double start = 0;
        double from = 0;
        double to = 0;
    };
    std::vector<Ramp> ramps_;
};

}  // namespace sheaf::detail

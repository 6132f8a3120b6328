#pragma once

#include <sheaf/core/base/time.hpp>
#include <sheaf/core/object/signal.hpp>

#include <cstdint>
#include <map>
#include <optional>

namespace sheaf::detail {

/// Sums of tick lengths fall a hair short of round times, which must not cost a whole tick.
inline constexpr Seconds time_tolerance{1e-7};

/// Callbacks in order of their due time, then of their setting.
class TimerQueue {
public:
    Subscription add(const Object& owner, Seconds due, std::optional<Seconds> period, std::function<void()> callback);
    /// Timers that a callback sets wait for the next run, however short their delay.
    void run_due(Seconds now);
    void clear() { timers_.clear(); }

private:
    struct Timer : TypedCallback<> {
        std::optional<Seconds> period;
    };

    std::multimap<Seconds, std::shared_ptr<Timer>> timers_;
    std::vector<decltype(timers_)::node_type> due_;
    std::size_t prune_at_size_ = 64;
};

}  // namespace sheaf::detail

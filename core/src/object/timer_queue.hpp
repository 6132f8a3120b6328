#pragma once

#include <sheaf/core/base/time.hpp>
#include <sheaf/core/object/signal.hpp>

#include <map>
#include <optional>

namespace sheaf::detail {

/// A sum of tick lengths can be a rounding error below the exact time. Without this, a timer would fire a tick late.
inline constexpr Seconds time_tolerance{1e-7};

/// The engine's timers, ordered by due time and then by creation.
class TimerQueue {
public:
    Subscription add(const Object& owner, Seconds due, std::optional<Seconds> period, std::function<void()> callback);
    /// Timers that a callback sets wait for the next run, however short their delay.
    void run_due(Seconds now);
    void clear() { timers_.clear(); }
    [[nodiscard]] std::size_t count_live() const;

private:
    struct Timer : TypedCallback<> {
        std::optional<Seconds> period;
    };

    std::multimap<Seconds, std::shared_ptr<Timer>> timers_;
    std::vector<decltype(timers_)::node_type> due_;
    std::size_t prune_at_size_ = 64;
};

}  // namespace sheaf::detail

#include "object/timer_queue.hpp"

#include "base/scope_exit.hpp"
#include "object/lasting_callbacks.hpp"

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/object/object.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {

Subscription TimerQueue::add(const Object& owner, Seconds due, std::optional<Seconds> period,
                             std::function<void()> callback) {
    if (timers_.size() >= prune_at_size_) {
        std::erase_if(timers_, [](const auto& entry) { return !entry.second->is_live(); });
        prune_at_size_ = std::max(prune_at_size_, timers_.size() * 2);
    }
    auto timer = std::make_shared<Timer>();
    timer->set_listener(&owner);
    LastingCallbacks::note(timer);
    timer->function = std::move(callback);
    timer->period = period;
    timers_.emplace(due, timer);
    return Subscription(timer);
}

std::size_t TimerQueue::count_live() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(timers_, [](const auto& entry) { return entry.second->is_live(); }));
}

void TimerQueue::run_due(Seconds now) {
    assert(due_.empty());
    while (!timers_.empty() && timers_.begin()->first <= now + time_tolerance) {
        due_.push_back(timers_.extract(timers_.begin()));
    }
    const ScopeExit requeue([this] {
        for (auto& entry : due_) {
            if (entry.mapped()->is_live()) timers_.insert(std::move(entry));
        }
        due_.clear();
    });
    for (auto& entry : due_) {
        Timer& timer = *entry.mapped();
        if (!timer.is_live() || timer.listener.object()->is_destroying()) continue;
        if (timer.period)
            entry.key() = std::max(entry.key() + *timer.period, now);
        else
            timer.cancelled = true;
        run_callback(*timer.listener.object(), "a timer", [&] { timer.function(); });
    }
}

}  // namespace sheaf::detail

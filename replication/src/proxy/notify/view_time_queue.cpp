#include "proxy/notify/view_time_queue.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/replication/limits.hpp>

#include <algorithm>

namespace sheaf::detail {

void ViewTimeQueue::add(const Object& head, const Object& target, double tick, std::size_t bytes,
                        std::function<void()> run) {
    Waiting& waiting = waiting_[NetView(head).serial()];
    waiting.head = AnchorPtr::of(&head);
    waiting.events.push_back({AnchorPtr::of(&target), tick, bytes, std::move(run)});
    bytes_ += bytes;
    if (++count_ > limits::queued_calls || bytes_ > limits::queued_call_bytes) run_all();
}

bool ViewTimeQueue::has_any(const Object& head) const {
    return !empty() && waiting_.contains(NetView(head).serial());
}

bool ViewTimeQueue::has_any_inside(const Object& object) const {
    const auto is_inside = [&](const Event& event) {
        const Object* each = event.target.object();
        while (each != nullptr && each != &object) each = each->outer();
        return each != nullptr;
    };
    return std::ranges::any_of(waiting_,
                               [&](const auto& entry) { return std::ranges::any_of(entry.second.events, is_inside); });
}

void ViewTimeQueue::run_events(std::uint64_t serial, bool only_due) {
    // An event may run others, as an end does, so the entry is looked up anew each time.
    for (auto entry = waiting_.find(serial); entry != waiting_.end(); entry = waiting_.find(serial)) {
        auto& [head, events] = entry->second;
        if (only_due && head.object() != nullptr && is_drawn_before(*head.object(), events.front().tick)) return;
        const Event event = std::move(events.front());
        events.pop_front();
        if (events.empty()) waiting_.erase(entry);
        --count_;
        bytes_ -= event.bytes;
        event.run();
    }
}

void ViewTimeQueue::run_due() {
    for (auto entry = waiting_.begin(); entry != waiting_.end();) {
        const std::uint64_t serial = entry->first;
        run_events(serial, true);
        entry = waiting_.upper_bound(serial);
    }
}

void ViewTimeQueue::run_all_of(const Object& head) {
    run_events(NetView(head).serial(), false);
}

void ViewTimeQueue::run_all() {
    while (!empty()) run_events(waiting_.begin()->first, false);
}

}  // namespace sheaf::detail

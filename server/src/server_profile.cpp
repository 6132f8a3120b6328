#include "server_profile.hpp"

#include <sheaf/core/detail/profiler.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sheaf::detail {

void ServerProfile::set_on(bool on) {
    if (on == is_on_) return;
    if (!on) {
        stopped_ = entries();
    } else if (!std::exchange(was_ever_on_, true)) {
        // The first reset also lists the Managers and subsystems that never cost anything.
        reset();
    } else {
        for (const ProfileEntry& entry : profiler_of(engine_).entries())
            watched_time_[{entry.manager, entry.subsystem}] = entry.time;
        for (const ProfileEntry& entry : stopped_) watched_time_[{entry.manager, entry.subsystem}] -= entry.time;
    }
    is_on_ = on;
    apply_switches();
}

void ServerProfile::set_watched(bool is_watched) {
    if (is_watched == is_watched_) return;
    if (!was_ever_on_ && timed_ticks_ == 0) profiler_of(engine_).reset(engine_);
    is_watched_ = is_watched;
    apply_switches();
}

void ServerProfile::set_suspended(bool is_suspended) {
    is_suspended_ = is_suspended;
    apply_switches();
}

void ServerProfile::apply_switches() {
    profiler_of(engine_).set_clock((is_on_ || is_watched_) && !is_suspended_ ? &steady_now : nullptr);
    const bool counts_bytes = is_on_ && !is_suspended_;
    if (counts_bytes && !traffic_) authority_.attach(traffic_.emplace());
    if (!counts_bytes && traffic_) {
        authority_.detach(*traffic_);
        traffic_.reset();
    }
}

void ServerProfile::reset() {
    if (!was_ever_on_) return;
    profiler_of(engine_).reset(engine_);
    stopped_ = profiler_of(engine_).entries();
    watched_time_.clear();
    ticks_ = 0;
    timed_ticks_ = 0;
}

void ServerProfile::count_tick() {
    ticks_ += is_on_ ? 1 : 0;
    timed_ticks_ += is_on_ || is_watched_ ? 1 : 0;
}

std::vector<ProfileEntry> ServerProfile::entries() const {
    if (!is_on_) return stopped_;
    std::vector<ProfileEntry> entries = profiler_of(engine_).entries();
    for (ProfileEntry& entry : entries) {
        const auto watched = watched_time_.find({entry.manager, entry.subsystem});
        if (watched != watched_time_.end()) entry.time -= watched->second;
    }
    return entries;
}

ManagerTimes ServerProfile::times() const {
    return {timed_ticks_, profiler_of(engine_).entries()};
}

std::string ServerProfile::table() const {
    const auto ticks = static_cast<double>(std::max<std::uint64_t>(ticks_, 1));
    std::string text =
        fmt::format("the profile is on, and covers {} ticks\n{:>10} {:>10} {:>12} {:>10}  Manager/subsystem\n", ticks_,
                    "ms", "us/tick", "bytes", "bytes/tick");
    for (const ProfileEntry& entry : entries()) {
        const double bytes = static_cast<double>(entry.sent_bits) / 8;
        text += fmt::format("{:>10.3f} {:>10.2f} {:>12.0f} {:>10.1f}  {}{}{}\n", entry.time.count() * 1e3,
                            entry.time.count() * 1e6 / ticks, bytes, bytes / ticks, entry.manager,
                            entry.subsystem.empty() ? "" : "/", entry.subsystem);
    }
    return text;
}

}  // namespace sheaf::detail

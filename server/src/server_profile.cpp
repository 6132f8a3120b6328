#include "server_profile.hpp"

#include <sheaf/core/detail/profiler.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sheaf::detail {

void ServerProfile::set_on(bool on) {
    if (on == is_on()) return;
    profiler_of(engine_).set_clock(on ? &steady_now : nullptr);
    if (on) {
        // The first reset also lists the Managers and subsystems that never cost anything.
        if (!std::exchange(was_ever_on_, true)) reset();
        authority_.attach(traffic_.emplace());
    } else {
        authority_.detach(*traffic_);
        traffic_.reset();
    }
}

void ServerProfile::reset() {
    if (was_ever_on_) profiler_of(engine_).reset(engine_);
    ticks_ = 0;
}

std::vector<ProfileEntry> ServerProfile::entries() const {
    return profiler_of(engine_).entries();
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

#pragma once

#include <sheaf/core/base/profile.hpp>
#include <sheaf/observers/traffic_profiler.hpp>
#include <sheaf/replication/detail/authority.hpp>

#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

/// Switches the measuring of time and of traffic together. While it is off, there is no clock and no observer.
class ServerProfile {
public:
    /// Destroy it before either.
    ServerProfile(Engine& engine, Authority& authority) : engine_(engine), authority_(authority) {}
    ServerProfile(const ServerProfile&) = delete;
    ServerProfile& operator=(const ServerProfile&) = delete;
    ~ServerProfile() { set_on(false); }

    bool is_on() const { return traffic_.has_value(); }
    /// The figures stay while it is off, and go on from there.
    void set_on(bool on);
    void reset();
    void count_tick() { ticks_ += is_on() ? 1 : 0; }

    std::vector<ProfileEntry> entries() const;
    /// For the console: a heading and a line for each entry.
    std::string table() const;

private:
    Engine& engine_;
    Authority& authority_;
    std::optional<TrafficProfiler> traffic_;
    std::uint64_t ticks_ = 0;
    bool was_ever_on_ = false;
};

}  // namespace sheaf::detail

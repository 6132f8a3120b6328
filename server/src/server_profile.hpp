#pragma once

#include <sheaf/core/base/profile.hpp>
#include <sheaf/observers/traffic_profiler.hpp>
#include <sheaf/replication/detail/authority.hpp>
#include <sheaf/server/detail/server_access.hpp>

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Switches the measuring of time and of traffic. While nobody wants them, there is no clock and no observer.
class ServerProfile {
public:
    /// Destroy it before either.
    ServerProfile(Engine& engine, Authority& authority) : engine_(engine), authority_(authority) {}
    ServerProfile(const ServerProfile&) = delete;
    ServerProfile& operator=(const ServerProfile&) = delete;
    ~ServerProfile() { set_suspended(true); }

    /// The console's switch. The figures stay while it is off, and go on from there.
    void set_on(bool on);
    /// The live inspector's switch. It measures time alone, since counting bytes reads each packet on the tick's
    /// thread.
    void set_watched(bool is_watched);
    /// Overrides both, as while a module is replaced.
    void set_suspended(bool is_suspended);
    void reset();
    void count_tick();

    /// The figures of the ticks in which the console's switch was on.
    std::vector<ProfileEntry> entries() const;
    /// For the console: a heading and a line for each entry.
    std::string table() const;
    /// Those of the ticks in which either switch was on.
    [[nodiscard]] ManagerTimes times() const;

private:
    void apply_switches();

    Engine& engine_;
    Authority& authority_;
    std::optional<TrafficProfiler> traffic_;
    std::uint64_t ticks_ = 0;
    std::uint64_t timed_ticks_ = 0;
    std::vector<ProfileEntry> stopped_;  ///< The figures while the console's switch is off.
    /// By Manager and subsystem: the time that was measured for the inspector alone.
    std::map<std::pair<std::string, std::string>, Seconds> watched_time_;
    bool is_on_ = false;
    bool is_watched_ = false;
    bool is_suspended_ = false;
    bool was_ever_on_ = false;
};

}  // namespace sheaf::detail

#pragma once

#include <sheaf/core/base/profile.hpp>
#include <sheaf/core/object/object.hpp>

#include <map>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Adds up time and bits by Manager and subsystem. While it is off, a callback only tests a flag.
class SHEAF_CORE_API Profiler {
public:
    using Clock = Seconds (*)();

    /// `core` has no clock of its own. Null turns it off, and keeps the figures.
    void set_clock(Clock clock);
    [[nodiscard]] bool is_on() const { return is_on_; }
    /// Sets all figures to zero, and adds an entry for each Manager and subsystem that exists.
    void reset(const Engine& engine);

    /// These two come in pairs, and may nest.
    void enter(const Object& object);
    void leave();
    /// What the object's costs are added to. It stays valid.
    ProfileEntry& entry_for(const Object& object);

    /// By Manager, then subsystem.
    [[nodiscard]] std::vector<ProfileEntry> entries() const;

private:
    void charge_running();
    void add_entries_in(const Object& object);

    std::map<std::pair<std::string, std::string>, ProfileEntry> entries_;
    /// The same by the classes' serials, which are quicker to compare.
    std::map<std::pair<std::uint64_t, std::uint64_t>, ProfileEntry*> by_serials_;
    std::vector<ProfileEntry*> running_;
    Clock clock_ = nullptr;
    Seconds charged_until_{0};
    bool is_on_ = false;
};

[[nodiscard]] SHEAF_CORE_API Profiler& profiler_of(const Engine& engine);

}  // namespace sheaf::detail

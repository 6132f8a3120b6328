#pragma once

#include <sheaf/core/detail/anchor.hpp>

#include <cstdint>
#include <vector>

namespace sheaf::detail {

/// The objects and collections that want ticks, in order of their objects' creation. The rest cost nothing.
class TickList {
public:
    enum class Target : std::uint8_t { object, collection };

    /// It first ticks on the next run, and leaves by itself when it no longer wants to.
    void add(const Object& object, Target target);
    void run();

private:
    struct Entry {
        std::uint64_t serial = 0;
        Target target = Target::object;
        AnchorPtr object;
    };

    /// False if the entry is to be dropped.
    static bool tick(const Entry& entry);

    std::vector<Entry> entries_;
    std::vector<Entry> newcomers_;
};

}  // namespace sheaf::detail

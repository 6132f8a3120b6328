#pragma once

#include <sheaf/core/detail/anchor.hpp>

#include <cstdint>
#include <vector>

namespace sheaf::detail {

/// The objects and collections that have a tick interval, in order of their objects' creation.
class TickList {
public:
    enum class Target : std::uint8_t { object, collection };

    /// Ticks the target, and returns whether it stays in the list.
    using TickFunction = bool (*)(Object&);

    /// The target first ticks on the next `run`.
    void add(const Object& object, Target target, TickFunction tick);
    void run();

private:
    struct Entry {
        std::uint64_t serial = 0;
        Target target = Target::object;
        AnchorPtr object;
        TickFunction tick = nullptr;
    };

    std::vector<Entry> entries_;
    std::vector<Entry> added_;
};

}  // namespace sheaf::detail

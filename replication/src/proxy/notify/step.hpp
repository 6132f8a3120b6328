#pragma once

#include <sheaf/core/base/net_mode.hpp>
#include <sheaf/core/object/object.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace sheaf::detail {

/// The begin or the end of one object, which waits until all of its update is applied.
struct Step {
    AnchorPtr object;
    std::uint64_t serial = 0;            ///< Rises with each step and claim, in the order in which they were queued.
    std::optional<EndPlayReason> end{};  ///< Nothing for a begin.
};

/// Calls `visit(object, index)` for each begin in order, with the object that begins and each replicated outer of it.
template <class Visit>
void for_each_begin_inside(std::span<const Step> steps, const Visit& visit) {
    for (std::size_t index = 0; index < steps.size(); ++index) {
        if (steps[index].end) continue;
        for (const Object* each = steps[index].object.object(); each->is_replicated(); each = each->outer())
            visit(*each, index);
    }
}

}  // namespace sheaf::detail

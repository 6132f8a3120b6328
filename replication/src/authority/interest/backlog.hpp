#pragma once

#include <sheaf/core/base/time.hpp>

#include <cstddef>
#include <cstdint>

namespace sheaf::detail {

/// Estimates how long a queue's oldest item has waited, without a timestamp for each. It marks one moment, and moves
/// the mark once all the items that had been added by then have left.
class Backlog {
public:
    /// The time so far does not count.
    void restart(Seconds now) { mark_ = now; }

    /// A lower bound for the wait of the oldest of the `queued` items, given how many were ever `added`. Call it as
    /// items are added too, so that the mark keeps up.
    Seconds age(std::uint64_t added, std::size_t queued, Seconds now) {
        if (added >= added_at_mark_ + queued) {
            added_at_mark_ = added;
            mark_ = now;
        }
        return now - mark_;
    }

private:
    std::uint64_t added_at_mark_ = 0;
    Seconds mark_{0};
};

}  // namespace sheaf::detail

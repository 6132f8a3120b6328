#pragma once

#include <sheaf/core/base/time.hpp>

#include <cstddef>
#include <cstdint>

namespace sheaf::detail {

/// Tells how far behind a queue's reader is, without a time for each item: it notes one moment, and waits until as
/// many items have left as had come by then.
class Backlog {
public:
    /// `queued` is how many the queue holds with the new one.
    void add(std::size_t queued, Seconds now) {
        ++added_;
        age(queued, now);
    }

    /// The time so far does not count.
    void excuse(Seconds now) { mark_ = now; }

    /// At most as long as the oldest of the `queued` items has waited.
    Seconds age(std::size_t queued, Seconds now) {
        if (added_ >= added_at_mark_ + queued) {
            added_at_mark_ = added_;
            mark_ = now;
        }
        return now - mark_;
    }

private:
    std::uint64_t added_ = 0;
    std::uint64_t added_at_mark_ = 0;
    Seconds mark_{0};
};

}  // namespace sheaf::detail

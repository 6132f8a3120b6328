#pragma once

#include "authority/link.hpp"

#include <vector>

namespace sheaf::detail {

/// Marks a changed actor's channels as pending, no more often than its class's maximum update rate.
class UpdatePacer {
public:
    explicit UpdatePacer(Links& links) : links_(links) {}

    /// The actor's `due_for` is not empty.
    void offer(ActorRecord& actor);
    void release_due(NetTime now);
    bool holds_any() const { return !throttled_.empty(); }

private:
    void mark_channels(ActorRecord& actor);

    Links& links_;
    std::vector<ActorRecord*> throttled_;
};

}  // namespace sheaf::detail

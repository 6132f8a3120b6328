#pragma once

#include "authority/link.hpp"
#include "authority/tick_changes.hpp"

#include <vector>

namespace sheaf::detail {

/// Marks a changed actor's channels as pending, no more often than its class's maximum update rate.
class UpdatePacer {
public:
    UpdatePacer(Links& links, TickChanges& changes) : links_(links), changes_(changes) {}

    /// The actor's `due_for` is not empty.
    void offer(ActorRecord& actor);
    void release_due(NetTime now);
    bool holds_any() const { return !throttled_.empty(); }

private:
    void mark_channels(ActorRecord& actor);

    Links& links_;
    TickChanges& changes_;
    std::vector<ActorRecord*> throttled_;
};

}  // namespace sheaf::detail

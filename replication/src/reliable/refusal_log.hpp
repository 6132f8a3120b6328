#pragma once

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/object/class.hpp>
#include <sheaf/replication/detail/observer.hpp>

#include <set>
#include <string>

namespace sheaf::detail {

/// Counts refused calls, and logs each kind once, so that a flood of them cannot flood the log.
class RefusalLog {
public:
    /// A call with no target is never logged, since a race with the target's destruction explains it.
    void add(const RefusedCall& call, bool is_logged = true) {
        ++count_;
        if (call.target == nullptr || !is_logged) return;
        const std::string what = "." + std::string(call.rpc) + " was refused: " + std::string(call.reason);
        if (logged_.insert(call.target->type().class_name() + what).second)
            call.target->log().warn(call.target->path() + what);
    }
    std::uint64_t count() const { return count_; }

private:
    std::set<std::string> logged_;
    std::uint64_t count_ = 0;
};

}  // namespace sheaf::detail

#pragma once

#include "wire/trace_content.hpp"

#include <sheaf/core/base/log.hpp>

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace sheaf::detail {

/// Counts and traces each refused call, and logs each kind once, so that a flood of them cannot flood the log.
class RefusalLog {
public:
    /// `target` is null if the call names nothing that exists, which a race with its destruction explains.
    void refuse(TraceSink* trace, std::uint64_t tick, std::uint32_t connection, const Object* target,
                std::string_view rpc, std::string_view reason) {
        count_refusal(trace, tick, connection, target, rpc, reason);
        if (target == nullptr) return;
        const std::string what = "." + std::string(rpc) + " was refused: " + std::string(reason);
        if (logged_.insert(target->type().class_name() + what).second) target->log().warn(target->path() + what);
    }

    /// The same with nothing in the log.
    void count_refusal(TraceSink* trace, std::uint64_t tick, std::uint32_t connection, const Object* target,
                       std::string_view rpc, std::string_view reason) {
        ++count_;
        if (trace != nullptr) trace_refusal(*trace, tick, connection, target, rpc, reason);
    }

    std::uint64_t count() const { return count_; }

private:
    std::set<std::string> logged_;
    std::uint64_t count_ = 0;
};

}  // namespace sheaf::detail

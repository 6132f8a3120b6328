#pragma once

#include "trace/decision.hpp"
#include "values/referrer_index.hpp"

#include <sheaf/core/detail/function_ref.hpp>

#include <cstdint>
#include <map>

namespace sheaf::detail {

/// Writes a client's decisions, which say of each reference whether it lacks its target.
class PendingReferenceLog {
public:
    PendingReferenceLog(TraceSink& trace, std::uint32_t connection) : trace_(trace), connection_(connection) {}

    /// Once a tick. Of a property's missing targets it names the lowest.
    void update(std::uint64_t tick, const ReferrerIndex& referrers, FunctionRef<bool(NetGuid)> is_missing);

private:
    struct Pending {
        NetGuid target;
        std::uint64_t round = 0;
    };

    TraceSink& trace_;
    std::uint32_t connection_;
    std::uint64_t round_ = 0;
    std::map<DecisionSubject, Pending> pending_;
};

}  // namespace sheaf::detail

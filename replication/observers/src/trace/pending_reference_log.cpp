#include "trace/pending_reference_log.hpp"

#include "json/report_values.hpp"

#include <utility>

namespace sheaf::detail {

void PendingReferenceLog::update(std::uint64_t tick, const ReferrerIndex& referrers,
                                 FunctionRef<bool(NetGuid)> is_missing) {
    ++round_;
    referrers.for_each([&](NetGuid target, ReferrerIndex::Referrer referrer) {
        if (!is_missing(target)) return;
        const ObjectCopy& holder = *referrer.holder;
        const DecisionSubject subject{holder.guid, "reference", holder.layout->properties[referrer.property].name};
        Pending& pending = pending_[subject];
        if (std::exchange(pending.round, round_) == round_ || std::exchange(pending.target, target) == target) return;
        trace_decision(trace_, tick, connection_, subject, "pending", {{"target", report::guid(target)}});
    });
    std::erase_if(pending_, [&](const auto& each) {
        if (each.second.round == round_) return false;
        trace_decision(trace_, tick, connection_, each.first, "resolved", {});
        return true;
    });
}

}  // namespace sheaf::detail

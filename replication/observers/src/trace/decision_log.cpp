#include "trace/decision_log.hpp"

#include "json/report_values.hpp"

#include <utility>

namespace sheaf::detail {

void DecisionLog::begin_round(std::uint64_t tick) {
    tick_ = tick;
    ++round_;
}

void DecisionLog::set(const Subject& subject, std::string_view state, std::uint64_t variant,
                      FunctionRef<Value::Record()> details) {
    Entry& entry = entries_[subject];
    if (std::exchange(entry.round, round_) == round_ || (entry.state == state && entry.variant == variant)) return;
    entry = {state, variant, round_};
    write(subject, state, details());
}

void DecisionLog::clear(const Subject& subject, std::string_view state) {
    if (entries_.erase(subject) > 0) write(subject, state, {});
}

void DecisionLog::set_pending(ReferrerIndex::Referrer referrer, NetGuid target) {
    const ObjectCopy& holder = *referrer.holder;
    set({holder.guid, "reference", holder.layout->properties[referrer.property].name}, "pending", target.value,
        [&] { return Value::Record{{"target", report::guid(target)}}; });
}

void DecisionLog::end_round() {
    std::erase_if(entries_, [&](const auto& each) {
        const bool is_resolved = each.second.round != round_ && each.first.about == "reference";
        if (is_resolved) write(each.first, "resolved", {});
        return is_resolved;
    });
}

void DecisionLog::forget(NetGuid guid) {
    entries_.erase(entries_.lower_bound({guid}), entries_.lower_bound({NetGuid{guid.value + 1}}));
}

void DecisionLog::write(const Subject& subject, std::string_view state, const Value::Record& details) {
    Value::Record fields{{"conn", report::natural(connection_)}, {"guid", report::guid(subject.guid)}};
    if (!subject.property.empty()) fields.push_back({"property", {subject.property}});
    fields.push_back({"about", report::text(subject.about)});
    fields.push_back({"state", report::text(state)});
    fields.insert(fields.end(), details.begin(), details.end());
    trace_.record("decision", tick_, fields);
}

}  // namespace sheaf::detail

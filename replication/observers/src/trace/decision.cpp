#include "trace/decision.hpp"

#include "json/report_values.hpp"

#include <cmath>

namespace sheaf::detail {

void trace_decision(TraceSink& trace, std::uint64_t tick, std::uint32_t connection, const DecisionSubject& subject,
                    std::string_view state, const Value::Record& details) {
    Value::Record fields{{"conn", report::natural(connection)}, {"guid", report::guid(subject.guid)}};
    if (!subject.property.empty()) fields.push_back({"property", {subject.property}});
    fields.push_back({"about", {subject.about}});
    fields.push_back({"state", report::text(state)});
    fields.insert(fields.end(), details.begin(), details.end());
    trace.record("decision", tick, fields);
}

Value in_hundredths(double number) {
    return {std::round(number * 100) / 100};
}

}  // namespace sheaf::detail

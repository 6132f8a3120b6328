#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/observers/trace_sink.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::detail {

/// What a `decision` record is about. It holds until the next one with the same subject and connection.
struct DecisionSubject {
    NetGuid guid;
    std::string about{};
    std::string property{};

    auto operator<=>(const DecisionSubject&) const = default;
};

void trace_decision(TraceSink& trace, std::uint64_t tick, std::uint32_t connection, const DecisionSubject& subject,
                    std::string_view state, const Value::Record& details);
/// As distances and priorities are written.
Value in_hundredths(double number);

}  // namespace sheaf::detail

#pragma once

#include "values/referrer_index.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/observers/trace_writer.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace sheaf::detail {

/// One connection's decisions. It is given all of them in each round, which is one tick, and writes those that changed.
class DecisionLog {
public:
    struct Subject {
        NetGuid guid;
        std::string_view about;
        std::string property{};

        auto operator<=>(const Subject&) const = default;
    };

    DecisionLog(TraceWriter& trace, std::uint32_t connection) : trace_(trace), connection_(connection) {}

    void begin_round(std::uint64_t tick);
    /// Only the first call for a subject in a round counts. A new `variant`, such as another rule, is a change too.
    void set(const Subject& subject, std::string_view state, std::uint64_t variant,
             FunctionRef<Value::Record()> details);
    /// Writes `state` only if the subject had been set.
    void clear(const Subject& subject, std::string_view state);
    void set_pending(ReferrerIndex::Referrer referrer, NetGuid target);
    /// The references that were not set as pending in this round are resolved.
    void end_round();
    void forget(NetGuid guid);

private:
    struct Entry {
        std::string_view state;
        std::uint64_t variant = 0;
        std::uint64_t round = 0;
    };

    void write(const Subject& subject, std::string_view state, const Value::Record& details);

    TraceWriter& trace_;
    std::uint32_t connection_;
    std::uint64_t tick_ = 0;
    std::uint64_t round_ = 0;
    std::map<Subject, Entry> entries_;
};

}  // namespace sheaf::detail

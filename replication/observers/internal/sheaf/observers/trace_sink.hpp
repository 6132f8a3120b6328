#pragma once

#include <sheaf/core/base/value.hpp>
#include <sheaf/observers/export.hpp>

#include <cstdint>
#include <string_view>

namespace sheaf::detail {

/// Takes a trace's records, other than its bunches and packets.
class SHEAF_OBSERVERS_API TraceSink {
public:
    /// The fields become members of the record, after its `type` and `tick`.
    virtual void record(std::string_view type, std::uint64_t tick, const Value::Record& fields) = 0;
    /// Such as `packet_lost` with `conn` and `packet`.
    void event(std::uint64_t tick, std::string_view name, const Value::Record& fields);

protected:
    ~TraceSink() = default;
};

}  // namespace sheaf::detail

#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/base/value.hpp>
#include <sheaf/readers/export.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::detail {

/// Takes typed members out of a record that came from a file. A member that is absent or null reads as zero or empty.
/// So does one of the wrong type, and the first such mistake is described in `error`.
class SHEAF_READERS_API RecordReader {
public:
    /// `what` is for the message if this is no record, as in "a block".
    RecordReader(Value& record, std::string_view what, std::string& error);

    bool has(std::string_view name) const { return member(name) != nullptr; }
    /// Makes it a mistake for the member to be absent.
    RecordReader& need(std::string_view name);

    bool flag(std::string_view name);
    std::uint64_t natural(std::string_view name, std::uint64_t max = UINT64_MAX);
    std::size_t size(std::string_view name) { return static_cast<std::size_t>(natural(name, SIZE_MAX)); }
    NetGuid guid(std::string_view name) { return {natural(name)}; }
    // These move the content out.
    std::string text(std::string_view name);
    Value::List list(std::string_view name);
    Value::Record record(std::string_view name);

private:
    Value* member(std::string_view name) const;
    template <class T>
    T take(std::string_view name, std::string_view expected);
    void fail(std::string message);

    Value& record_;
    std::string_view what_;
    std::string& error_;
};

}  // namespace sheaf::detail

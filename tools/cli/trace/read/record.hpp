#pragma once

#include <sheaf/core/base/value.hpp>
#include <sheaf/observers/trace_record.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace sheaf::trace {

using Block = detail::TracedBlock;
using Bunch = detail::TracedBunch;
using detail::BlockKind;
using detail::CloseReason;

struct Header {
    std::string role;
    std::string client;
    std::string version;
    Value tick_rate;
    std::string filter{};
    std::uint64_t began_at = 0;
};

// These read a member that may be absent or of another type. They then give nothing, zero or false.
std::span<const Value> list_in(const Value* member);
std::string_view text_in(const Value* member);
std::uint64_t natural_in(const Value* member);
bool is_true(const Value* member);

/// Any record but a header or a bunch.
struct Event {
    std::string type;  ///< `event`, `packet`, `object`, `decision` and so on.
    std::uint64_t tick = 0;
    std::string name;  ///< Its `event` member, or else its type.
    /// Where the record names none, a client's only connection. Zero if that is not known.
    std::uint32_t connection = 0;
    NetGuid guid;
    std::string class_name;
    NetGuid outer;
    Value::Record fields;  ///< All its members but `type`, `tick`, `event` and `class`.

    /// These return null, zero or nothing for a member that is absent or of another type.
    const Value* find(std::string_view member) const;
    std::uint64_t natural(std::string_view member) const;
    std::string_view text(std::string_view member) const;
    bool flag(std::string_view member) const;
    bool is_delivery_status() const { return name == "packet_acked" || name == "packet_lost"; }
};

/// A run of bits that mean one thing.
struct Span {
    std::uint64_t offset = 0;
    std::uint64_t bits = 0;
    std::string what;
    NetGuid guid;
    std::string name;
};

/// A bunch as it was on the wire. If there are spans, they cover `bits` exactly.
struct Layout {
    std::uint64_t bits = 0;
    std::string hex;
    std::vector<Span> spans;
};

using Content = std::variant<Header, Bunch, Event>;

/// One line of a trace.
struct Record {
    Content content;
    Value json;     ///< As it was in the file, with the members that this version does not know.
    Layout wire{};  ///< These two for a bunch, if the reader was asked for layouts.
    Layout body{};  ///< Of all the parts of a split bunch.
};

/// Whether an event's member of that name holds a GUID.
inline bool is_guid_member(const std::string& name) {
    return name == "guid" || name == "outer" || name == "collection" || name == "target";
}

}  // namespace sheaf::trace

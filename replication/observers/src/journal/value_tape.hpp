#pragma once

#include "journal/frame.hpp"
#include "values/blob.hpp"

#include <sheaf/core/base/value.hpp>
#include <sheaf/core/detail/property.hpp>

#include <optional>
#include <span>
#include <string_view>

namespace sheaf::detail {

// A *tape* lists the calls that writing a value made to a `ValueWriter`, so it can become a `Value` without the value's
// type. That is why the decoding thread runs no code of the game's. A `serialize` function need not be thread-safe, may
// look up a table's row, and goes away when its module is reloaded. So the tick's thread runs it, once for each change.

/// Each result is valid only until the next.
class TapeRecorder {
public:
    /// A blob that cannot be read gives null.
    std::string_view of(const Blob& blob, const ValueType& type, InnerFormats formats, const Engine& engine);
    /// For a property with a quantiser of its own.
    std::string_view of(const Property& property, const Lane* lanes);
    std::string_view of(const Value::Record& fields);

private:
    void record(FunctionRef<void(ValueWriter&)> write);

    FrameOut tape_;
};

/// A reference appears as its GUID. If there is a list of `live` ones, any other appears as 0.
[[nodiscard]] Value play_tape(std::string_view tape, std::optional<std::span<const NetGuid>> live = {});
/// For a tape of a record.
[[nodiscard]] Value::Record play_record_tape(std::string_view tape);

/// Of all but its references, which change as their targets are destroyed.
[[nodiscard]] std::uint64_t hash_of_call(NetGuid target, std::size_t rpc, BitView arguments);

}  // namespace sheaf::detail

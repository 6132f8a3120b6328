#pragma once

#include <sheaf/observers/export.hpp>

#include "replay/bytes.hpp"
#include "values/blob.hpp"

#include <string>
#include <string_view>

// Values as gameplay sees them, so that a replay depends on no range, precision or wire encoding.
namespace sheaf::detail::replay {

using Signer = std::string (*)(const ValueType&);

SHEAF_OBSERVERS_API void store_value(ByteWriter& out, const ValueType& type, const void* value,
                                     GuidOfTarget guid_of_target);
/// Gives the row of a table of that struct for a path such as `items/axe`, or null if the game has none.
using FindRow = FunctionRef<const TableRow*(const std::type_info& type, std::string_view path)>;

/// False unless `bytes` are exactly one value of the type. References come out pending.
[[nodiscard]] SHEAF_OBSERVERS_API bool load_value(std::string_view bytes, const ValueType& type, void* value,
                                                  FindRow find_row);

/// What a recorded property and one of the game must have in common, besides their name.
std::string stored_type(const Property& property, Signer sign = signature_of);

}  // namespace sheaf::detail::replay

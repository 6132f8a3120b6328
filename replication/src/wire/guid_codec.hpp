#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>
#include <sheaf/replication/export.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sheaf::detail {

SHEAF_REPLICATION_API void write_guid(BitWriter& out, NetGuid guid);
SHEAF_REPLICATION_API NetGuid read_guid(BitReader& in);

/// Shorter for a subobject, whose GUID was usually assigned just after its actor's.
SHEAF_REPLICATION_API void write_guid_near(BitWriter& out, NetGuid guid, NetGuid actor);
SHEAF_REPLICATION_API NetGuid read_guid_near(BitReader& in, NetGuid actor);

/// One name in a path: what the other side needs to find its own copy of an object.
struct Export {
    NetGuid guid;
    NetGuid outer;
    std::string name;
    bool no_load = false;  ///< The other side may well lack it, and that is no error.
    std::optional<std::uint32_t> checksum;

    bool operator==(const Export&) const = default;
};

/// Deeper than any chain of outers that `core` allows.
inline constexpr std::size_t max_export_depth = 40;

/// Writes an object's path. `chain` runs from the object outwards and stops before `known_outer`, which the reader
/// knows already or which is zero. With an empty chain, that GUID alone is written.
SHEAF_REPLICATION_API void write_export(BitWriter& out, std::span<const Export* const> chain, NetGuid known_outer);

/// Appends the names that it reads to `exports`, outers first, and gives the innermost GUID.
SHEAF_REPLICATION_API NetGuid read_export(BitReader& in, std::vector<Export>& exports);

}  // namespace sheaf::detail

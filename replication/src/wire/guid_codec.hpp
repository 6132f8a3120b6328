#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>

namespace sheaf::detail {

void write_guid(BitWriter& out, NetGuid guid);
NetGuid read_guid(BitReader& in);

/// Shorter for a subobject, whose GUID was usually assigned just after its actor's.
void write_guid_near(BitWriter& out, NetGuid guid, NetGuid actor);
NetGuid read_guid_near(BitReader& in, NetGuid actor);

}  // namespace sheaf::detail

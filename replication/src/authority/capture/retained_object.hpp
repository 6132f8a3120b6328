#pragma once

#include "authority/capture/package_map.hpp"
#include "authority/capture/records.hpp"

#include <map>
#include <memory>
#include <span>

namespace sheaf::detail {

/// A copy of a subobject that was removed, moved away or hidden from a client, while calls to it were unacked. The
/// client is sent this copy, the calls and the removal in one bunch, so the calls run even if it never had the object.
struct RetainedObject {
    ObjectRecord record;             ///< With the last values that the client was entitled to.
    NetGuid outer;                   ///< Zero for the actor.
    std::uint32_t ended_before = 0;  ///< As in `PendingRemoval`.
    bool is_hidden = false;
    std::uint64_t serial = 0;  ///< Tells it from other copies of the same object.
};

/// `retained` is by GUID. Null if it has no such object.
const RetainedObject* find_retained(std::span<const RetainedObject* const> retained, NetGuid guid);

/// Makes each `RetainedObject` once, for all the channels that need it at one moment.
class RetainedCopier {
public:
    RetainedCopier(PackageMap& package_map, std::uint64_t& last_serial)
        : package_map_(package_map), last_serial_(last_serial) {}

    /// With only the properties that those roles may see.
    std::shared_ptr<const RetainedObject> copy(const ObjectRecord& record, Roles roles);

private:
    PackageMap& package_map_;
    std::uint64_t& last_serial_;
    std::map<std::pair<NetGuid, Roles>, std::shared_ptr<const RetainedObject>> copies_;
};

}  // namespace sheaf::detail

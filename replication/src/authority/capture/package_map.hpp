#pragma once

#include "values/class_checksums.hpp"
#include "wire/guid_codec.hpp"

#include <sheaf/core/object/class.hpp>
#include <sheaf/replication/export.hpp>

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// The authority's GUIDs, and the names by which static ones are exported.
class SHEAF_REPLICATION_API PackageMap {
public:
    /// The object's GUID, assigned now if it has none, after its outers'.
    NetGuid assign(const Object& object);
    /// As `assign` for an object that a client could have; zero for one that is purely local.
    NetGuid guid_for_reference(const AnchorPtr& target);
    /// Visits the static objects that `guid_for_reference` has named since the last call.
    void take_referenced(FunctionRef<void(const Object&)> visit);
    /// A static object's name stays until it expires, since clients must be told by that name that it is gone.
    void release(const Object& object);
    /// Call it when a world closes. The next `forget_expired` drops the names that were released up to now.
    void expire_released();
    /// The same for one added level, as it is released.
    void expire_inside(NetGuid level);
    void forget_expired();

    /// Null if no live object has that GUID.
    Object* find(NetGuid guid) const;
    /// Null for a dynamic GUID.
    const Export* find_export(NetGuid guid) const;
    NetGuid newest_dynamic_guid() const { return NetGuid::make(last_index_[0], false); }
    /// The highest index of a static GUID so far.
    std::uint64_t static_count() const { return last_index_[1]; }

    /// The export of an object that has a stable name and a GUID.
    Export describe(const Object& object);

private:
    std::array<std::uint64_t, 2> last_index_{};  ///< By parity.
    std::unordered_map<std::uint64_t, Object*> objects_;
    std::unordered_map<std::uint64_t, Export> exports_;
    std::vector<NetGuid> released_;  ///< The static ones that have yet to expire.
    std::vector<std::uint64_t> expired_;
    std::vector<NetGuid> referenced_;
    ClassChecksums checksums_;
};

}  // namespace sheaf::detail

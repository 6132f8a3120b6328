#pragma once

#include "authority/package_map.hpp"
#include "authority/records.hpp"

#include <map>
#include <memory>
#include <span>
#include <vector>

namespace sheaf::detail {

/// A copy of a subobject that a client has lost, by its removal or its hiding, while reliable calls to it were unacked.
/// The client is sent this copy, the calls and the removal together, so the calls run even if it never had the object.
struct PartingObject {
    ObjectRecord record;  ///< With the last values that the client was entitled to.
    NetGuid outer;        ///< Zero for the actor.
    NetGuid ended_after;  ///< As in `Departure`.
    bool is_hidden = false;
};

/// `parting` is by `creation_order`. Null if it has no such object.
const PartingObject* find_parting(std::span<const PartingObject* const> parting, NetGuid guid);

/// Makes each `PartingObject` once, for all the channels that need it at one moment.
class PartingCopier {
public:
    explicit PartingCopier(PackageMap& package_map) : package_map_(package_map) {}

    std::shared_ptr<const PartingObject> copy(const ObjectRecord& record);

private:
    PackageMap& package_map_;
    std::map<NetGuid, std::shared_ptr<const PartingObject>> copies_;
};

/// The subobjects, with their outers, that one channel's unacked reliable calls need.
class CallTargets {
public:
    void add_call(const ObjectRecord& target, std::uint64_t sequence);
    /// All calls before `first_unacked` have been acked, and `unacked` are left.
    void forget_acked(std::uint64_t first_unacked, std::size_t unacked);

    /// Call these at once when a subobject is removed or hidden, before gameplay can write to it again.
    void update(const ObjectRecord& record, Audience audience, PartingCopier& copier);
    void update_all(const ActorRecord& actor, Audience audience, PartingCopier& copier);

    bool has_parting() const { return !parting_.empty(); }
    /// By `creation_order`.
    std::vector<const PartingObject*> parting() const;
    /// Their calls are dropped unless a pinned bunch has them already.
    void drop_parting() { parting_.clear(); }

private:
    bool is_needed(NetGuid guid) const;

    std::map<NetGuid, std::uint64_t> last_calls_;  ///< Entries before `first_unacked_` are removed lazily.
    std::map<NetGuid, std::shared_ptr<const PartingObject>> parting_;
    std::uint64_t first_unacked_ = 0;
};

}  // namespace sheaf::detail

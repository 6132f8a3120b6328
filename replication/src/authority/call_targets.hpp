#pragma once

#include "authority/package_map.hpp"
#include "authority/records.hpp"

#include <map>
#include <memory>
#include <optional>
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
    std::uint64_t serial = 0;  ///< Tells it from other copies of the same object.
};

/// `parting` is by `creation_order`. Null if it has no such object.
const PartingObject* find_parting(std::span<const PartingObject* const> parting, NetGuid guid);

/// Makes each `PartingObject` once, for all the channels that need it at one moment.
class PartingCopier {
public:
    PartingCopier(PackageMap& package_map, std::uint64_t& last_serial)
        : package_map_(package_map), last_serial_(last_serial) {}

    /// With only the properties that `audience` may see.
    std::shared_ptr<const PartingObject> copy(const ObjectRecord& record, Audience audience);

private:
    PackageMap& package_map_;
    std::uint64_t& last_serial_;
    std::map<std::pair<NetGuid, Audience>, std::shared_ptr<const PartingObject>> copies_;
};

/// The subobjects, with their outers, that one channel's unacked reliable calls and unsent unreliable ones need.
class CallTargets {
public:
    /// `sequence` is nothing for an unreliable call. `audience` is the channel's at this moment.
    void add_call(const ObjectRecord& target, std::optional<std::uint64_t> sequence, Audience audience);
    /// No unreliable call is waiting any more.
    void forget_unreliable();
    /// All calls before `first_unacked` have been acked, and `unacked` are left.
    void forget_acked(std::uint64_t first_unacked, std::size_t unacked);

    /// Call these at once when a subobject is removed or hidden, before gameplay can write to it again.
    void update(const ObjectRecord& record, Audience audience, PartingCopier& copier);
    void update_all(const ActorRecord& actor, Audience audience, PartingCopier& copier);

    bool has_parting();
    /// By `creation_order`.
    std::vector<const PartingObject*> parting();
    /// Their calls are dropped unless a pinned bunch has them already.
    void drop_parting() { parting_.clear(); }

private:
    struct Need {
        std::uint64_t calls_end = 0;  ///< One past its last reliable call.
        bool has_unreliable = false;
        Audience seen_as = 0;  ///< The channel's audience when it last saw the object.
    };

    bool is_needed(const Need& need) const { return need.calls_end > first_unacked_ || need.has_unreliable; }
    void drop_needless_parting();

    std::map<NetGuid, Need> needs_;  ///< Entries that are no longer needed are removed lazily.
    std::map<NetGuid, std::shared_ptr<const PartingObject>> parting_;
    std::uint64_t first_unacked_ = 0;
    bool may_have_needless_parting_ = false;
    std::vector<NetGuid> unreliable_;  ///< Those whose need `has_unreliable`.
};

}  // namespace sheaf::detail

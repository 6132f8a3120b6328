#pragma once

#include "authority/capture/retained_object.hpp"

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace sheaf::detail {

/// The subobjects, with their outers, that one channel's queued calls need. It retains a copy of each that the client
/// loses before its calls are acked.
class CallTargets {
public:
    /// `sequence` is nothing for an unreliable call. `roles` are the client's at this moment.
    void add_call(const ObjectRecord& target, std::optional<std::uint64_t> sequence, Roles roles);
    /// Keeps the target for a reliable call that is yet to be made. `use_reserved` then gives that call's number.
    void reserve(const ObjectRecord& target, Roles roles);
    void use_reserved(std::uint64_t sequence);
    [[nodiscard]] bool is_reserved() const { return !reserved_.empty(); }
    /// No unreliable call is waiting any more.
    void forget_unreliable();
    /// All calls before `first_unacked` have been acked, and `unacked` are left.
    void forget_acked(std::uint64_t first_unacked, std::size_t unacked);

    /// Call these at once when a subobject is removed, hidden or moved, before gameplay can write to it again.
    void update(const ObjectRecord& record, Roles roles, RetainedCopier& copier);
    void update_all(const ActorRecord& actor, Roles roles, RetainedCopier& copier);

    bool has_retained();
    /// By GUID.
    std::vector<const RetainedObject*> retained();
    /// The same, for a caller that keeps them.
    [[nodiscard]] std::vector<std::shared_ptr<const RetainedObject>> share_retained();
    /// Their calls are lost unless a reliable bunch has them already.
    void drop_retained() { retained_.clear(); }

private:
    struct Need {
        std::uint64_t calls_end = 0;  ///< One past its last reliable call.
        bool has_unreliable = false;
        bool is_reserved = false;
        Roles seen_as = 0;  ///< The client's roles when it last saw the object.
    };

    bool is_needed(const Need& need) const {
        return need.calls_end > first_unacked_ || need.has_unreliable || need.is_reserved;
    }
    /// Makes the object and its outers needed for at least what `wanted` says.
    void add_need(const ObjectRecord& target, const Need& wanted);
    void drop_needless_retained();

    std::map<NetGuid, Need> needs_;  ///< Entries that are no longer needed are removed lazily.
    std::map<NetGuid, std::shared_ptr<const RetainedObject>> retained_;
    std::uint64_t first_unacked_ = 0;
    bool may_have_needless_retained_ = false;
    std::vector<NetGuid> unreliable_;  ///< Those whose need `has_unreliable`.
    std::vector<NetGuid> reserved_;
};

}  // namespace sheaf::detail

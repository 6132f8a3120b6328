#pragma once

#include "proxy/apply/guid_table.hpp"
#include "values/notifications.hpp"
#include "values/referrer_index.hpp"
#include "wire/content.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/replication/export.hpp>

#include <string>
#include <unordered_map>

namespace sheaf::detail {

struct ProxyChannel;

/// A client's record of one object. It keeps the received values apart from the live properties, which client code may
/// have overwritten, since short numbers are decoded against them.
struct Replica : ObjectCopy {
    const ProxyChannel* channel = nullptr;
    NetGuid outer;
    std::uint64_t number = 0;      ///< A subobject's `BlockHeader::number`.
    std::uint64_t updated_by = 0;  ///< The serial of the last bunch that set its values.
    std::uint64_t moved_by = 0;    ///< The same for the last that moved it within its actor.
    /// It came with its outer or with the level, so it stays when the server stops showing it.
    bool is_stable = false;
    bool is_fresh = true;       ///< No block has been applied yet.
    bool is_listed = false;     ///< By the complete bunch that is being applied.
    bool is_removed = false;    ///< By a block of the bunch that is being applied.
    bool is_destroyed = false;  ///< The same, and not merely hidden.
    bool has_ended = false;     ///< That block has had its turn among the steps.
    bool is_replaced = false;   ///< A subsystem whose successor has arrived.
    bool is_new = false;        ///< That bunch created its object, which is not yet handed to `DeferredCallbacks`.
    bool is_lingering = false;  ///< Its actor is destroyed, and stays until the view time.
};

inline Replica* replica_of(const Object& object) {
    return static_cast<Replica*>(NetView(object).record());
}

/// Writes received values into replicas and their objects, and queues the notifications for them.
class SHEAF_REPLICATION_API ReplicaWriter {
public:
    ReplicaWriter(GuidTable& guids, Notifications& notifications) : guids_(guids), notifications_(notifications) {}
    ReplicaWriter(const ReplicaWriter&) = delete;
    ReplicaWriter& operator=(const ReplicaWriter&) = delete;

    /// As a level opens: keeps what its file has set in a placed object, since the server leaves that out. Queues the
    /// callbacks with indices for the elements that its arrays start with.
    void keep_level_values(Object& object);
    void forget_level_values() { level_values_.clear(); }
    /// The same for all in one added level.
    void forget_level_values(const Object& outer) {
        level_values_.erase(&outer);
        for_each_inner(outer, [this](const Object& inner) { forget_level_values(inner); });
    }

    /// `object` is null if this client lacks it. The replica then only serves to read the blocks.
    void attach(Replica& replica, const ClassLayout& layout, Object* object);
    void detach(Replica& replica);
    /// Detaches an object that stays when its actor goes out of view. Its references are still followed.
    void set_aside(Replica& replica);
    /// The same for an object of a destroyed actor that stays until the view time.
    void set_lingering(Replica& replica) {
        replica.is_lingering = true;
        set_aside(replica);
    }
    [[nodiscard]] bool is_lingering(const Object& object) const {
        const auto kept = set_aside_.find(&object);
        return kept != set_aside_.end() && kept->second.is_lingering;
    }
    /// Resets all inside `outer` that is still set aside. Its actor is back in view, so those objects are hidden now.
    void reset_set_aside(const Object& outer);
    void reset_if_set_aside(const Object& object);
    /// Gives its defaults back to a default subobject that was shown once, and has no replica now.
    void reset(Object& object);
    /// Drops the replica of an object, whether it is attached or set aside.
    void forget(const Object& object);

    /// Which properties a block sets back by leaving them out. They get the level's value if there is one that this
    /// client may see, else the class's default. In a `hidden` object all get the default.
    enum class Omitted : std::uint8_t { unchanged, conditional_are_default, all_are_default, hidden };
    Result<> apply(Replica& replica, std::span<const Field> fields, Omitted omitted);

    /// The values of an object that has no replica, as a whole block.
    std::vector<Field> present_values(Object& object);
    /// Gives a whole block to an object that has lost its replica, and is about to end.
    Result<> apply_last_values(Object& object, std::span<const Field> fields) {
        return apply_detached(object, fields, Omitted::all_are_default);
    }
    /// Queues notifications for the properties whose targets came or went, and calls `resolved` for each that came.
    void follow_targets(FunctionRef<void(const Replica&, const Property&, NetGuid)> resolved);
    const ReferrerIndex& referrers() const { return referrers_; }
    ClassLayouts& layouts() { return layouts_; }

private:
    /// Sets what a new replica's first block is compared with.
    void take_values(Replica& replica);
    /// `apply` for an object that has no replica.
    Result<> apply_detached(Object& object, std::span<const Field> fields, Omitted omitted);
    void set_number(Replica& replica, std::size_t index, std::span<const Lane> lanes);
    void set_blob(Replica& replica, std::size_t index, const Blob& value, std::span<const MemberSize> members);
    void patch_struct(Replica& replica, std::size_t index, const MemberPatch& patch, const Blob& sent);
    void edit_container(Replica& replica, std::size_t index, const ContainerEdit& edit);
    void set(Replica& replica, const Field& field);
    const Field* find_level_value(const Replica& replica, std::size_t index) const;
    void decode(const Replica& replica, std::size_t index, const Blob& value, ValueTarget target);
    void check(const Replica& replica, std::size_t index, const Result<>& result);

    GuidTable& guids_;
    ClassLayouts layouts_;
    ReferrerIndex referrers_;
    StructPatcher patcher_;
    std::unordered_map<const Object*, Replica> set_aside_;
    std::unordered_map<const Object*, std::vector<Field>> level_values_;
    Notifications& notifications_;
    Result<> status_;  ///< Of the block that is being applied.
};

}  // namespace sheaf::detail

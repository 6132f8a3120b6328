#pragma once

#include "authority/capture/package_map.hpp"
#include "authority/capture/records.hpp"
#include "values/notifications.hpp"

namespace sheaf::detail {

/// Copies written properties into their object's record, quantised, and notes what really changed.
class ChangeCapture {
public:
    explicit ChangeCapture(PackageMap& package_map) : package_map_(package_map) {}

    /// Where to queue the changes that the local player is shown. Null if there is no such player.
    void set_notifications(Notifications* notifications) { notifications_ = notifications; }
    const ValueHistory& history() const { return history_; }

    /// The version that the changes being captured will have.
    Version next_version() const { return next_version_; }
    /// Throws `std::overflow_error` once the versions are used up.
    void close_version();

    /// Captures a placed object's values as its level opens. Clients have the same values from the level's file.
    void capture_level_values(ObjectRecord& record);
    /// Captures the properties whose dirty bits are set, as of the next version.
    void capture(ObjectRecord& record);
    /// Prefetches the values that `capture` will compare. It reads the record and the start of its object.
    static void prefetch_written(const ObjectRecord& record);
    void forget(ObjectRecord& record) { referrers_.remove_all(record); }
    /// For a record whose values were copied from another.
    void remember(ObjectRecord& record) { referrers_.add_all(record); }

    /// Turns each reference to the sorted `targets` into `replacement`, and calls `changed` for each actor that held
    /// one.
    void replace_references(std::span<const NetGuid> targets, NetGuid replacement,
                            FunctionRef<void(ActorRecord&)> changed);
    const ReferrerIndex& referrers() const { return referrers_; }

private:
    void capture_number(ObjectRecord& record, std::size_t index);
    void capture_blob(ObjectRecord& record, std::size_t index);
    void capture_container(ObjectRecord& record, std::size_t index);
    void set_blob(ObjectRecord& record, std::size_t index, const Blob& value, std::span<const MemberSize> members);
    void set_element(ObjectRecord& record, std::size_t index, ElementKey key, const Blob& value);
    void remove_element(ObjectRecord& record, std::size_t index, std::uint64_t id);

    bool is_uncommitted(const ObjectRecord& record) const { return record.created_at == next_version_; }
    void note_change(ObjectRecord& record, std::size_t index) const;
    bool local_player_watches(const ObjectRecord& record, std::size_t index) const;
    const Blob& encode(const Property& property, ValueSource source);

    PackageMap& package_map_;
    ValueHistory history_;
    ReferrerIndex referrers_;
    BlobEncoder encoder_;
    Notifications* notifications_ = nullptr;
    Version next_version_ = level_version + 1;
};

}  // namespace sheaf::detail

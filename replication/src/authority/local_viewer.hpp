#pragma once

#include "authority/record_table.hpp"
#include "values/notifications.hpp"

#include <sheaf/core/world/engine.hpp>

namespace sheaf::detail {

/// Gives the player of a listen server or a standalone game the notifications that a client would get. That player
/// reads the server's own objects, so nothing is applied: only the callbacks are worked out.
class LocalViewer {
public:
    LocalViewer(const Engine& engine, PackageMap& package_map, RecordTable& records)
        : engine_(engine), package_map_(package_map), records_(records) {}

    void note_registered(ObjectRecord& record) const { record.shown_locally = visibilities_shown(record); }
    void note_groups_changed() { have_groups_changed_ = true; }

    /// `RecordTable::capture`, with notifications for what changed and for what came into or went out of view.
    void capture();
    /// Runs what `capture` has queued. False if there is no local player.
    bool notify();
    /// Runs the notifications for a destroyed actor's last values, before it ends play.
    void notify_last_values(ActorRecord& actor);

private:
    /// Null on a dedicated server, and until the player has logged in.
    const Connection* player() const;
    std::uint8_t visibilities_shown(const ObjectRecord& record) const;
    /// Withdrawn values are reported as they were last shown, so before a capture, and revealed ones after it.
    void withdraw_values(ActorRecord& actor, Notifications& out) const;
    void reveal_values(ActorRecord& actor, Notifications& out) const;
    AnchorPtr target_of(NetGuid guid) const;

    const Engine& engine_;
    PackageMap& package_map_;
    RecordTable& records_;
    Notifications notifications_;
    /// Actors whose owner, group or visibilities have changed.
    std::vector<ActorRecord*> changed_;
    /// Those of them that the player owns. They are kept until `notify`, which may come only in the next tick.
    std::vector<AnchorPtr> owned_;
    bool have_groups_changed_ = false;
};

}  // namespace sheaf::detail

#pragma once

#include "authority/capture/record_table.hpp"
#include "values/notifications.hpp"

#include <sheaf/core/world/engine.hpp>

#include <map>
#include <vector>

namespace sheaf::detail {

/// Gives the player of a listen server or a standalone game the notifications that a client would get. That player
/// reads the server's own objects, so nothing is applied: only the callbacks are worked out.
class LocalViewer {
public:
    LocalViewer(const Engine& engine, const PackageMap& package_map, RecordTable& records)
        : engine_(engine), package_map_(package_map), records_(records) {}

    void on_registered(const ObjectRecord& record);
    /// A placed actor that moves gets new records. The player has the same objects as before, and so must hear only of
    /// what has changed since their last notifications.
    void on_releasing(const ObjectRecord& record);
    void on_guid_replaced(NetGuid previous, const ObjectRecord& record);
    void on_groups_changed() { have_groups_changed_ = true; }

    /// `RecordTable::capture`, with notifications for what changed and for what came into or went out of view.
    void capture();
    /// Runs what `capture` has queued. False if there is no local player.
    bool notify();
    /// Runs the notifications for a destroyed actor's last values, before it ends play.
    void notify_last_values(const ActorRecord& actor);

private:
    /// What the player was last shown of an object that has stopped replicating.
    struct Shown {
        Snapshot values;
        bool is_shown = false;
        Roles roles = 0;
    };

    /// Null on a dedicated server, and until the player has logged in.
    const Connection* player() const;
    Roles roles_in(const ActorRecord& actor) const;
    /// Call the first before a capture, so that it reports the values that were last shown, and the second after it.
    void withdraw_values(const ActorRecord& actor, Notifications& out);
    void reveal_values(const ActorRecord& actor, Notifications& out);
    /// Queues the notification that a client would get as its copy goes from the default to the value, or back.
    static void notify_of_view(const ObjectRecord& record, std::size_t index, bool is_revealed, Notifications& out);
    AnchorPtr target_of(NetGuid guid) const;

    const Engine& engine_;
    const PackageMap& package_map_;
    RecordTable& records_;
    Notifications notifications_;
    /// Actors whose owner, group or visibilities have changed.
    std::vector<const ActorRecord*> changed_;
    /// Those of them that the player owns. They are kept until `notify`, which may come only in the next tick.
    std::vector<AnchorPtr> owned_;
    std::map<NetGuid, Shown> released_;  ///< Since the last capture.
    bool have_groups_changed_ = false;
};

}  // namespace sheaf::detail

#pragma once

#include "authority/lane_history.hpp"
#include "authority/observer_list.hpp"
#include "authority/prefetch.hpp"
#include "values/audience.hpp"
#include "values/referrer_index.hpp"
#include "wire/bunch_codec.hpp"
#include "wire/export_codec.hpp"

#include <sheaf/core/world/actor.hpp>
#include <sheaf/net/detail/net_time.hpp>

#include <array>
#include <memory>
#include <optional>
#include <sheaf/core/detail/net_view.hpp>
#include <span>
#include <utility>
#include <vector>

namespace sheaf::detail {

struct ActorRecord;
struct GridCell;

/// The version of a level as it opens. Clients have it without being sent it.
inline constexpr Version level_version = 1;
/// Marks values that no commit has held.
inline constexpr Version unversioned = ~Version{0};

/// Counts the worlds of a match from 1. Zero stands for the game instance, which outlives them all.
using WorldNumber = std::uint32_t;

/// The authority's replicator for one object: its committed values, and when each last changed.
struct ObjectRecord : ObjectCopy {
    ActorRecord* actor = nullptr;
    ObjectRecord* outer = nullptr;  ///< Null for the actor itself.
    /// By property. In a placed object, `level_version` means that the value is the one that the level has set.
    std::vector<Version> changed_at;
    Version created_at = 0;
    Version last_change = 0;
    LaneHistory::Head history;
    /// Set for a default subobject, which a client finds by its name instead of creating it.
    std::unique_ptr<Export> name;

    AudienceSet own_audiences = all_audiences;
    bool was_ever_hidden = false;
    bool is_listed_as_dirty = false;
    /// A bit for each `Visibility` whose properties the local player has been shown.
    std::uint8_t shown_locally = 0;
    bool has_ended = false;     ///< It is in its actor's `departures`.
    bool has_departed = false;  ///< Removed in this tick. It becomes a tombstone after the commit.

    void prefetch_values() const {
        prefetch_all(values.lanes);
        prefetch_all(changed_at);
    }
    /// Who may see it, given its outers.
    AudienceSet audiences() const { return outer == nullptr ? own_audiences : own_audiences & outer->audiences(); }
    AudienceSet audiences_of_property(std::size_t index) const {
        return audiences() & audiences_of(layout->properties[index].visibility);
    }
    bool is_shown_locally(std::size_t index) const {
        return ((shown_locally >> static_cast<unsigned>(layout->properties[index].visibility)) & 1U) != 0;
    }
    bool is_inside_ended() const { return has_ended || (outer != nullptr && outer->is_inside_ended()); }
    bool is_conditional() const { return was_ever_hidden || (outer != nullptr && outer->is_conditional()); }
};

inline ObjectRecord* record_of(const Object& object) {
    return static_cast<ObjectRecord*>(NetView(object).record());
}

/// A removed subobject.
struct Tombstone {
    NetGuid guid;
    Version removed_at = 0;
    AudienceSet audiences = all_audiences;
    NetGuid ended_after;  ///< As in `Departure`.
    /// Set for a default subobject, which every new client makes and must be told to remove.
    std::unique_ptr<Export> name;
};

/// A subobject that has ended in this tick, ahead of its outer.
struct Departure {
    ObjectRecord* record = nullptr;
    /// The newest dynamic GUID at that moment, which places the end among the creations.
    NetGuid ended_after;
};

/// What few actors have, kept apart so that the rest stay small.
struct ActorExtras {
    std::vector<ObjectRecord*> dirty_subobjects;
    std::vector<Departure> departures;  ///< In order.
    std::size_t prune_tombstones_at = 0;
    NetTime next_update_at{0};
    ActorRecord* leader = nullptr;
    std::uint32_t index_in_followers = 0;
    std::vector<ActorRecord*> followers;
    /// Closing channels that are no longer among the observers, since newer ones have taken their places.
    std::uint32_t replaced_channels = 0;
};

/// All that shares one channel: an actor, or a world or game-instance subsystem, with its subobjects.
struct ActorRecord : ObjectRecord {
    static constexpr std::uint32_t nowhere = ~std::uint32_t{0};

    // What each bunch reads comes first, together.
    Version version = 0;  ///< The last commit that looked at it.
    Version previous_version = 0;
    /// The last version that changed anything for each audience.
    std::array<Version, audience_count> version_for{};
    std::uint32_t first_cached = nowhere;  ///< In the `ContentCache`, unless that has been emptied since.
    Version tombstones_forgotten_through = 0;
    AudienceSet changed_for = 0;  ///< By the version being captured.
    AudienceSet due_for = 0;      ///< Committed, but not yet marked on the channels.
    /// From the start of its end of play.
    CloseReason fate = CloseReason::none;
    bool is_actor : 1 = false;
    bool has_conditions : 1 = false;
    /// A placed actor that still is as the level's file has it. It needs no channel.
    bool is_untouched : 1 = false;
    bool is_queued : 1 = false;
    bool has_moved : 1 = false;
    bool has_departures : 1 = false;
    bool has_new_visibility : 1 = false;  ///< A subobject was given one in this tick.
    bool needs_interest : 1 = false;
    bool is_throttled : 1 = false;

    Version visibility_changed_at = 0;
    float priority = 1;
    NetTime update_interval{0};
    ObserverList observers;
    GridCell* cell = nullptr;
    std::uint32_t index_in_cell = 0;
    std::uint32_t index_in_table = 0;
    std::uint32_t index_off_grid = nowhere;
    WorldNumber world = 0;
    std::unique_ptr<ActorExtras> extras;

    NetGuid outer_guid;
    std::vector<std::unique_ptr<ObjectRecord>> subobjects;  ///< By `creation_order`.
    std::vector<Tombstone> tombstones;                      ///< Oldest first.

    ActorExtras& ensure_extras() { return extras ? *extras : *(extras = std::make_unique<ActorExtras>()); }
    ActorRecord* leader() const { return extras ? extras->leader : nullptr; }

    /// Whether every observer gets each of its changes, and at once.
    bool is_alike_for_all() const { return !has_conditions && update_interval == NetTime(0); }
    std::span<const Departure> departures() const { return extras ? extras->departures : std::span<const Departure>(); }
    bool is_destroyed() const { return object == nullptr; }
    /// A destroyed placed actor, of which every client must hear, late joiners too.
    bool is_missing_from_level() const { return is_destroyed() && guid.is_static() && fate == CloseReason::destroyed; }
    /// Null for a subsystem, and once destroyed.
    Actor* as_actor() const { return is_actor ? static_cast<Actor*>(object) : nullptr; }

    const ObjectRecord* find(NetGuid wanted) const;
};

/// Sorts a level's subobjects first and the rest by age, which puts each after its outer.
inline std::pair<bool, NetGuid> creation_order(NetGuid guid) {
    return {!guid.is_static(), guid};
}

/// What the connection is to the actor at this moment.
Audience audience_of(const ActorRecord& record, const Connection& connection);

}  // namespace sheaf::detail

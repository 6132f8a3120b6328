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
#include <vector>

namespace sheaf::detail {

struct ActorRecord;
struct GridCell;

/// The authority's replicator for one object: its committed values, and when each last changed.
struct ObjectRecord : ObjectCopy {
    ActorRecord* actor = nullptr;
    ObjectRecord* outer = nullptr;  ///< Null for the actor itself.
    std::vector<Version> changed_at;
    Version created_at = 0;
    Version last_change = 0;
    LaneHistory::Head history;
    /// Set for a default subobject, which a client finds by its name instead of creating it.
    std::unique_ptr<Export> name;

    AudienceSet own_audiences = all_audiences;
    bool was_ever_hidden = false;
    bool is_listed_as_dirty = false;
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
    bool is_conditional() const { return was_ever_hidden || (outer != nullptr && outer->is_conditional()); }
};

inline ObjectRecord* record_of(const Object& object) {
    return static_cast<ObjectRecord*>(state_of(object).record);
}

/// A removed subobject.
struct Tombstone {
    NetGuid guid;
    Version removed_at = 0;
    AudienceSet audiences = all_audiences;
    /// Set for a default subobject, which every new client makes and must be told to remove.
    std::unique_ptr<Export> name;
};

/// What few actors have, kept apart so that the rest stay small.
struct ActorExtras {
    std::vector<ObjectRecord*> dirty_subobjects;
    NetTime next_update_at{0};
    ActorRecord* leader = nullptr;
    std::vector<ActorRecord*> followers;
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
    bool is_in_world : 1 = false;
    bool has_conditions : 1 = false;
    /// A placed actor that still is as the level's file has it. It needs no channel.
    bool is_untouched : 1 = false;
    bool is_queued : 1 = false;
    bool has_moved : 1 = false;
    bool has_departures : 1 = false;
    bool needs_interest : 1 = false;
    bool was_given_interest : 1 = false;
    bool is_throttled : 1 = false;
    bool has_waiting_calls : 1 = false;
    bool is_to_reopen : 1 = false;  ///< In some link's `to_reopen`.

    Version visibility_changed_at = 0;
    float priority = 1;
    NetTime update_interval{0};
    ObserverList observers;
    GridCell* cell = nullptr;
    std::uint32_t index_in_cell = 0;
    std::uint32_t index_in_table = 0;
    std::uint32_t index_off_grid = nowhere;
    std::unique_ptr<ActorExtras> extras;

    NetGuid outer_guid;
    std::vector<std::unique_ptr<ObjectRecord>> subobjects;  ///< Outers first.
    std::vector<Tombstone> tombstones;

    ActorExtras& ensure_extras() { return extras ? *extras : *(extras = std::make_unique<ActorExtras>()); }
    ActorRecord* leader() const { return extras ? extras->leader : nullptr; }

    /// Whether every observer gets each of its changes, and at once.
    bool is_alike_for_all() const { return !has_conditions && update_interval == NetTime(0); }
    bool is_destroyed() const { return object == nullptr; }
    /// A destroyed placed actor, of which every client must hear, late joiners too.
    bool is_missing_from_level() const { return is_destroyed() && guid.is_static() && fate == CloseReason::destroyed; }
    /// Null for a subsystem, and once destroyed.
    Actor* as_actor() const { return is_actor ? static_cast<Actor*>(object) : nullptr; }

    const ObjectRecord* find(NetGuid wanted) const;
};

/// What the connection is to the actor at this moment.
Audience audience_of(const ActorRecord& record, const Connection& connection);

}  // namespace sheaf::detail

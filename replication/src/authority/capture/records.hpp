#pragma once

#include "authority/capture/value_history.hpp"
#include "authority/util/prefetch.hpp"
#include "values/audience.hpp"
#include "values/referrer_index.hpp"
#include "wire/guid_codec.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/world/actor.hpp>
#include <sheaf/net/detail/net_time.hpp>
#include <sheaf/replication/detail/bunch_kinds.hpp>
#include <sheaf/replication/export.hpp>

#include <array>
#include <memory>
#include <span>
#include <vector>

namespace sheaf::detail {

// Only the capture stage writes these records. Later stages get them as const, and keep what they need to know of an
// actor in arrays of their own, by `ActorId`.

struct ActorRecord;

/// A small number that an actor has for as long as it has a record. It is reused afterwards.
using ActorId = std::uint32_t;
inline constexpr ActorId no_actor = ~ActorId{0};

/// The version of a level as it opens. Clients have it without being sent it.
inline constexpr Version level_version = 1;
/// Marks values that no commit has held.
inline constexpr Version unversioned = ~Version{0};

/// Counts the worlds of a match from 1. Zero stands for the game instance, which outlives them all.
using WorldNumber = std::uint32_t;

/// One object's committed values, and the version in which each last changed.
struct ObjectRecord : ObjectCopy {
    ActorRecord* actor = nullptr;
    ObjectRecord* outer = nullptr;  ///< Null for the actor itself.
    Version created_at = 0;
    Version last_change = 0;
    ValueHistory::Head history;
    /// An actor's subobjects are listed by `last_change`, newest first, so that an update visits only those that
    /// changed. The actor itself heads the list, and a removal counts as a change in its `older_changed_at`.
    ObjectRecord* newer = nullptr;
    ObjectRecord* older = nullptr;
    /// A subobject's `BlockHeader::number`. It rises with each that begins in the actor or moves, so outers come first.
    std::uint32_t number = 0;
    /// No subobject from `older` on has changed after this version. It spares the walk a cache miss at its end.
    Version older_changed_at = 0;
    /// Set for a default subobject, which a client finds by its name instead of creating it.
    std::unique_ptr<Export> name;
    Condition own_condition;
    /// The local player's, as of their last notifications. While they change, a property is shown only if both admit
    /// it.
    Roles local_roles = 0;
    Roles next_local_roles = 0;
    bool is_shown_locally : 1 = false;
    bool was_ever_hidden : 1 = false;
    bool has_ended : 1 = false;     ///< It is among its actor's `pending_removals`.
    bool has_moved : 1 = false;     ///< It is removed, and its object lives on in another record.
    bool has_moved_in : 1 = false;  ///< A move has put it into its outer.
    bool is_removed : 1 = false;    ///< It was freed in this tick, and becomes a tombstone after the commit.

    /// In a placed object, `level_version` means that the level's file set the value.
    Version changed_at(std::size_t index) const { return values.changed_at()[index]; }
    /// Who may see it, given its outers.
    Condition condition() const;
    Condition condition_of(std::size_t index) const { return condition() & (*layout)[index].condition; }
    bool shows_locally(std::size_t index) const {
        const Condition& needed = (*layout)[index].condition;
        return is_shown_locally && needed.admits(local_roles) && needed.admits(next_local_roles);
    }
    /// The removal of its outer speaks for it, unless it had moved out by then.
    bool needs_tombstone() const { return is_removed && (!outer->is_removed || (has_moved && has_ended)); }
    /// Moves a subobject whose `last_change` is new to the front of its actor's list, or takes it off.
    void list_as_newest();
    void unlist();
    bool is_inside_ended() const { return has_ended || (outer != nullptr && outer->is_inside_ended()); }
    bool is_conditional() const { return was_ever_hidden || (outer != nullptr && outer->is_conditional()); }
};

inline const ObjectRecord* record_of(const Object& object) {
    return static_cast<const ObjectRecord*>(NetView(object).record());
}
/// The record of the object, or else of the nearest outer that has one. Null if there is none.
SHEAF_REPLICATION_API const ObjectRecord* nearest_record(const Object* object);

/// A subobject that has ended in this tick, while its outer lives on.
struct PendingRemoval {
    ObjectRecord* record = nullptr;
    /// The number of the first subobject that began after it. Clients keep that order.
    std::uint32_t ended_before = 0;
    std::vector<NetGuid> moved{};  ///< If it has moved: its own GUID, and those of all that went along inside it.
};

/// A subobject that an earlier commit removed.
struct Tombstone {
    NetGuid guid;
    Version removed_at = 0;
    Condition condition;
    std::uint32_t ended_before = 0;  ///< As in `PendingRemoval`.
    std::vector<NetGuid> moved;      ///< As in `PendingRemoval`.
    /// Set for a default subobject, which every new client constructs and must be told to remove.
    std::unique_ptr<Export> name;
};

/// What only actors with subobjects need, kept apart so that the rest stay small.
struct Subobjects {
    std::vector<std::unique_ptr<ObjectRecord>> records;  ///< By number.
    /// The same by GUID. Until the commit, one that moved within the actor is here twice, with the newer last.
    std::vector<const ObjectRecord*> by_guid;
    std::vector<Tombstone> tombstones;  ///< Oldest first.
    std::uint32_t next_number = 0;
    std::vector<PendingRemoval> removals;  ///< In order.
    std::size_t prune_tombstones_at = 0;
    bool has_had_moves = false;
};

/// All that shares one channel: an actor, or a world or game-instance subsystem, with its subobjects.
struct SHEAF_REPLICATION_API ActorRecord : ObjectRecord {
    ActorId id = no_actor;  ///< `no_actor` marks a free place in the `RecordTable`.
    Version version = 0;    ///< The last commit whose change set it was in.
    Version previous_version = 0;
    std::uint32_t change_index = 0;  ///< Its place in the change set, if it is in that.
    /// The last version that changed anything for each audience.
    std::array<Version, audience_count> version_for{};
    /// A client with an older baseline is sent a whole open again: tombstones were dropped, or the actor changed
    /// levels.
    Version needs_open_before = 0;
    Version visibility_changed_at = 0;
    Version last_removal = 0;  ///< Of a subobject.

    AudienceSet changed_for = 0;  ///< Who can see what has been captured and has no version yet.
    /// Set from the start of its end of play.
    CloseReason end = CloseReason::none;
    bool is_actor : 1 = false;
    bool has_conditions : 1 = false;
    bool has_update_rate : 1 = false;
    bool has_interpolated : 1 = false;  ///< It, or one of its subobjects, has such a property.
    bool is_in_added_level : 1 = false;
    bool survives_travel : 1 = false;
    /// A placed actor that is still as the level's file has it. It needs no channel.
    bool is_untouched : 1 = false;

    // These four say what else has changed since the last commit.

    bool has_removals : 1 = false;
    bool has_multicasts : 1 = false;      ///< Some that travel with its shared update.
    bool has_new_visibility : 1 = false;  ///< One of its subobjects has.
    bool needs_interest : 1 = false;      ///< Its owner, group or relevance rule may have changed.

    WorldNumber world = 0;
    NetGuid outer_guid;
    std::unique_ptr<Subobjects> inner;  ///< Null until it has had a subobject.

    std::span<const std::unique_ptr<ObjectRecord>> subobjects() const {
        return inner ? inner->records : std::span<const std::unique_ptr<ObjectRecord>>();
    }
    std::span<const Tombstone> tombstones() const { return inner ? inner->tombstones : std::span<const Tombstone>(); }
    std::span<const PendingRemoval> pending_removals() const {
        return inner ? inner->removals : std::span<const PendingRemoval>();
    }
    bool is_destroyed() const { return object == nullptr; }
    /// A destroyed placed actor, of which every client must hear, late joiners too.
    bool is_missing_from_level() const { return is_destroyed() && guid.is_static() && end == CloseReason::destroyed; }
    /// Null for a subsystem, and once destroyed.
    Actor* as_actor() const { return is_actor ? static_cast<Actor*>(object) : nullptr; }
    /// The actor itself or one of its subobjects, else null.
    const ObjectRecord* find(NetGuid wanted) const;
    /// The subobject with that `number`, else null.
    const ObjectRecord* find_numbered(std::uint64_t wanted) const;
};

inline constexpr std::size_t record_lines = 3;
// Only speed depends on this, and MSVC's containers are larger in a debug build.
#ifndef _MSC_VER
static_assert(sizeof(ActorRecord) <= record_lines * cache_line);
#endif

inline Condition ObjectRecord::condition() const {
    return outer == nullptr || !actor->has_conditions ? own_condition : own_condition & outer->condition();
}

/// An actor that gameplay touched since the last commit.
struct Change {
    const ActorRecord* actor = nullptr;
    ActorId id = no_actor;
    Vec3 location{0};           ///< If it has moved.
    AudienceSet audiences = 0;  ///< Who can see what has changed. It is complete once the version is sealed.
    bool has_moved = false;
    /// Only values have changed, in an actor that is touched and has no update rate. This entry then says all that the
    /// interest stage needs, which spares it a cache miss in the record.
    bool is_routine = false;
};

using ChangeSet = std::span<const Change>;

/// What a primary connection and its secondaries together are to the actor at this moment.
Roles roles_of(const ActorRecord& record, const Connection& connection);

}  // namespace sheaf::detail

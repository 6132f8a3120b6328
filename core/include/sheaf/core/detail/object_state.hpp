#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/detail/anchor.hpp>
#include <sheaf/core/detail/property_slot.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/property/visibility.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace sheaf {

class Class;

namespace detail {

class Lifecycle;
class NetView;
class SaveView;
struct SaveEntry;
struct SmoothedState;

/// The base of the state that the network driver keeps for a replicated object.
struct NetRecord {};

/// Where an object is in its lifecycle. It only moves forward, and may skip stages: one that is destroyed before its
/// outer begins play is never `started`.
enum class LifeStage : std::uint8_t {
    created,          ///< Constructed and in the object graph.
    started,          ///< It has begun play, or been initialised if it is a subsystem.
    pending_destroy,  ///< It or one of its outers is queued to be freed at the next safe point.
    stopping,         ///< Its end-of-play callbacks are running.
    stopped,          ///< Its timers and subscriptions no longer fire.
    released,         ///< References to it read as gone. It is about to be freed.
};

/// What created an object. It says whether the game will create it again by itself when its outer is restored. Saves
/// store these numbers.
enum class Origin : std::uint8_t {
    gameplay,
    setup,      ///< An `on_construct`, the initialiser of a spawn, or a login.
    init,       ///< An init or a begin of play.
    opening,    ///< The same, while the world opens.
    automatic,  ///< Its collection, or a request to the `ComponentManager`.
};

/// See `Object::inner_added` and the functions beside it.
struct GraphSignals {
    Signal<Object&> inner_added;
    Signal<Object&> inner_removed;
    Signal<Object&> outer_changed;
};

/// Rarely used state, allocated on demand to keep other objects small.
struct ObjectExtras {
    std::string stable_name;
    /// The anchor of references that were made before the object was: from the network, or from a save.
    AnchorPtr adopted_anchor;
    std::vector<std::pair<std::size_t, std::unique_ptr<ChangeSignal>>> change_signals;  ///< By property index.
    std::unique_ptr<GraphSignals> graph_signals;
    SaveEntry* save_entry = nullptr;
};

/// The private state of an `Object`. Other classes reach it only through `Lifecycle`, `NetView` and `SaveView`.
struct SHEAF_CORE_API ObjectState {
    const Class* type = nullptr;
    /// A write to a property sets bit `index % 64`. Properties that share a bit only cost an extra comparison.
    std::uint64_t dirty = 0;
    NetRecord* record = nullptr;
    SmoothedState* smoothed = nullptr;  ///< What the engine's `Smoother` keeps for it, if anything.
    // A write reads only the fields up to `guid`, so those stand together.
    VisibilityRule visibility;
    LifeStage stage = LifeStage::created;

    bool was_started : 1 = false;  ///< It has passed through `LifeStage::started`.
    bool is_default : 1 = false;   ///< It is a class default object, or inside one.
    bool proxy : 1 = false;
    bool replicated : 1 = false;
    bool at_rest : 1 = false;             ///< The `Smoother` skips it until its next write.
    bool reports_next_write : 1 = false;  ///< The driver hears of it even if the object is dirty already.
    bool frozen : 1 = false;              ///< Its first tick is over, so initial-only properties may not be written.
    bool spawning : 1 = false;            ///< The call that creates it, such as `spawn`, has not returned.
    bool unannounced : 1 = false;         ///< A proxy whose `on_created_from_replication` has not run.
    bool unlisted : 1 = false;            ///< It is destroyed separately from its outer, whose `inners` now skips it.
    bool is_added : 1 = false;            ///< Its outer's `inner_added` has been emitted for it.
    bool reports_to_save : 1 = false;     ///< Its `SaveEntry` is clean, and must hear of a write to a saved property.
    bool is_restored : 1 = false;
    Origin origin : 3 = Origin::gameplay;
    std::uint32_t init_generation = 0;  ///< See `Lifecycle::init_generation`.
    NetGuid guid;

    Object* outer = nullptr;
    Object* first_inner = nullptr;
    Object* last_inner = nullptr;
    Object* previous = nullptr;
    Object* next = nullptr;

    AnchorPtr anchor;
    std::unique_ptr<ObjectExtras> extras;
    std::uint64_t serial = 0;  ///< Order of creation within the engine.

    bool has_stable_name() const { return extras && !extras->stable_name.empty(); }
    ObjectExtras& ensure_extras();
};

}  // namespace detail
}  // namespace sheaf

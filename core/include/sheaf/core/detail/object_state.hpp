#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/detail/anchor.hpp>
#include <sheaf/core/detail/property_slot.hpp>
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
/// What the network driver keeps for a replicated object.
struct NetRecord {};

/// What few objects have, kept apart so that the rest stay small.
struct ObjectExtras {
    std::string stable_name;
    /// The anchor of references that came over the network, once the driver that kept it is gone.
    AnchorPtr adopted_anchor;
    std::vector<std::pair<std::size_t, std::unique_ptr<ChangeSignal>>> change_signals;  ///< By property index.
};

/// Everything that the framework keeps in an object.
struct ObjectState {
    const Class* type = nullptr;
    /// Bit `index % 64` is set by each write. Sharing a bit costs only a needless comparison.
    std::uint64_t dirty = 0;
    NetRecord* record = nullptr;
    NetGuid guid;

    Object* outer = nullptr;
    Object* first_inner = nullptr;
    Object* last_inner = nullptr;
    Object* previous = nullptr;
    Object* next = nullptr;

    AnchorPtr anchor;
    std::unique_ptr<ObjectExtras> extras;
    std::uint64_t serial = 0;  ///< Order of creation within the engine.
    std::uint32_t init = 0;    ///< Rises as a subsystem's init begins and as its uninit ends, so is odd in between.

    Visibility visibility = Visibility::everyone;
    bool is_default : 1 = false;  ///< A default object, or inside one.
    bool proxy : 1 = false;
    bool replicated : 1 = false;
    bool frozen : 1 = false;       ///< Its first tick is over, so initial-only properties are closed.
    bool unannounced : 1 = false;  ///< Created from replication, and not yet told so.
    bool launching : 1 = false;    ///< The call that creates it, such as `spawn`, has yet to return.
    bool started : 1 = false;
    bool destroying : 1 = false;
    bool departing : 1 = false;  ///< It goes ahead of its outer, which no longer lists it.
    bool stopping : 1 = false;
    bool stopped : 1 = false;
    bool released : 1 = false;  ///< References to it read as gone.
    bool receiver : 1 = false;  ///< An actor that has opted in to the component manager.
    bool smoothed : 1 = false;  ///< The engine's `Smoother` keeps state for it.

    bool has_stable_name() const { return extras && !extras->stable_name.empty(); }
    ObjectExtras& ensure_extras();
    /// Null unless somebody subscribed to that property.
    ChangeSignal* find_change_signal(std::size_t property) const;
};

ObjectState& state_of(const Object& object);

}  // namespace detail
}  // namespace sheaf

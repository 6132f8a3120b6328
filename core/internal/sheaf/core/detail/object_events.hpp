#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/object/signal.hpp>

namespace sheaf {

class Engine;
class Object;

namespace detail {

/// Changes to one engine's object graph, for code that follows all objects and not only those that replicate. They are
/// emitted in the midst of a change, so a handler may only take note of the object.
struct ObjectEvents {
    /// It was created or moved, has started or stopped replicating, or has another GUID.
    Signal<const Object&> changed;
    /// It is about to be freed. It may still be reported as changed, but is then at `LifeStage::released`.
    Signal<const Object&> released;
};

[[nodiscard]] SHEAF_CORE_API ObjectEvents& object_events_of(const Engine& engine);

}  // namespace detail
}  // namespace sheaf

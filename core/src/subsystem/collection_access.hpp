#pragma once

#include <sheaf/core/subsystem/subsystem_collection.hpp>
#include <sheaf/core/world/engine.hpp>

namespace sheaf::detail {

/// The private part of a collection that saves and reloads use.
struct CollectionAccess {
    /// Whether `init` would create one of that class.
    static bool wants(const SubsystemCollection& collection, const Class& type) { return collection.wants(type); }

    /// Removes all members but Sheaf's own, and leaves the collection to be initialised again.
    static void suspend(SubsystemCollection& collection) {
        collection.initialised_ = false;
        for (Subsystem* member : collection.teardown_order()) {
            if (member->holder() == &collection && member->type().outer() != member->engine().outer())
                collection.release(*member);
        }
    }
};

}  // namespace sheaf::detail

#pragma once

#include "feature/request_counts.hpp"

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/world/actor.hpp>

#include <cstdint>
#include <map>
#include <span>
#include <utility>

namespace sheaf::detail {

/// The requests for components, and the components that were made for them.
class ComponentRequests {
public:
    /// `actor_class` is null if it is not loaded.
    static Result<void> check_fit(const Class* actor_class, const Class& component_class);

    bool empty() const { return counts_.empty(); }
    /// Returns true if no equal request is held. The caller must then call `apply_to_existing`.
    bool add(const Request& request) { return counts_.add(request); }
    void remove(const Request& request);

    void apply_to_existing(const Request& request, std::span<Actor* const> actors);
    /// Adds each requested component that the receiver lacks.
    void apply_to(Actor& receiver);
    /// Removes the components that requests added to the actor.
    void remove_from(Actor& actor);
    /// Drops the entries of an actor that is ending play. It destroys its components itself.
    void forget(const Actor& actor);

private:
    /// The actor's serial number and the component's class.
    using Key = std::pair<std::uint64_t, std::uint64_t>;

    bool add_to(Actor& actor, const Class& type);
    void remove_component(const Key& key);

    RequestCounts counts_;
    /// An entry stays when gameplay destroys its component, so that the component is not added again.
    std::map<Key, Ref<Component>> added_;
};

}  // namespace sheaf::detail

#pragma once

#include "feature/request_counts.hpp"

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/world/actor.hpp>

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>

namespace sheaf::detail {

/// The requests for components, and the components that were made for them.
class ComponentRequests {
public:
    /// `actor_class` is null if it is not loaded.
    static Result<void> check_fit(const Class* actor_class, const Class& component_class);

    bool empty() const { return counts_.empty(); }
    /// Whether it is the first of its kind, which then needs `serve_existing`.
    bool add(const Request& request) { return counts_.add(request); }
    void remove(const Request& request);

    void serve_existing(const Request& request, std::span<Actor* const> actors);
    /// Gives a receiver all that it lacks.
    void serve(Actor& receiver);
    /// Removes what the actor was given.
    void take_back(Actor& actor);
    /// For an actor that is ending play, and so ends its components itself.
    void forget(const Actor& actor);

private:
    /// The actor's serial number and the component's class.
    using Key = std::pair<std::uint64_t, std::uint64_t>;

    bool give(Actor& actor, const Class& type);
    void remove_component(const Key& key);
    bool is_first_warning(const Actor& actor, const Class& type);

    RequestCounts counts_;
    /// An entry outlasts a component that gameplay destroys, so that it is not made again.
    std::map<Key, Ref<Component>> given_;
    std::set<std::pair<std::string, std::string>> warned_;
};

}  // namespace sheaf::detail

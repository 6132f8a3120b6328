#include "base/prune_if_full.hpp"
#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/world_access.hpp>

namespace sheaf {

void Connection::note_owned(Actor& actor) {
    detail::prune_if_full(owned_, [&] {
        std::erase_if(owned_, [&](const Ref<Actor>& each) {
            return !each || detail::ActorAccess::direct_connection(*each) != this;
        });
    });
    owned_.emplace_back(actor);
}

void Connection::sheaf_life_ends(EndPlayReason /*reason*/) {
    // Clear the connection explicitly, so that each actor inherits its owner's connection and is notified.
    for (const Ref<Actor>& actor : std::exchange(owned_, {})) {
        if (actor && !actor->is_destroying() && detail::ActorAccess::direct_connection(*actor) == this)
            actor->set_owning_connection(nullptr);
    }
}

void Connection::join_group(std::string_view group) {
    if (group.empty()) detail::raise("{} cannot join a group that has no name", player_name_);
    if (is_in_group(group)) return;
    groups_.emplace(group);
    groups_changed();
}

void Connection::leave_group(std::string_view group) {
    const auto found = groups_.find(group);
    if (found == groups_.end()) return;
    groups_.erase(found);
    groups_changed();
}

bool Connection::is_in_group(std::string_view group) const {
    return groups_.contains(group);
}

void Connection::groups_changed() {
    if (detail::NetDriver* driver = detail::driver_of(*this)) driver->groups_changed(*this);
}

void Connection::set_view_target(Actor* actor) {
    view_target_ = actor;
}

Actor* Connection::view_target() const {
    return view_target_.get();
}

ConnectionStats Connection::stats() const {
    const detail::NetDriver* driver = detail::driver_of(*this);
    return driver == nullptr ? ConnectionStats{} : driver->stats(*this);
}

void Connection::kick(std::string_view reason) {
    if (local_) detail::raise<std::logic_error>("{} plays in this process, and cannot be kicked", player_name_);
    if (!kick_reason_) kick_reason_ = reason;
}

}  // namespace sheaf

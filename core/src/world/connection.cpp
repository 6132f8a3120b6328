#include "base/prune_if_full.hpp"
#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/world_access.hpp>

#include <algorithm>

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

std::vector<Connection*> Connection::secondaries() const {
    std::vector<Connection*> present;
    for (const Ref<Connection>& each : secondaries_) {
        if (each && !each->is_destroying()) present.push_back(each.get());
    }
    return present;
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

void Connection::add_view_target(Actor& actor) {
    std::erase_if(added_view_targets_, [](const Ref<Actor>& each) { return !each; });
    if (std::ranges::count(added_view_targets_, &actor, &Ref<Actor>::get) == 0) added_view_targets_.emplace_back(actor);
}

void Connection::remove_view_target(Actor& actor) {
    if (view_target() == &actor) view_target_ = nullptr;
    std::erase_if(added_view_targets_, [&](const Ref<Actor>& each) { return !each || each.get() == &actor; });
}

std::vector<Actor*> Connection::view_targets() const {
    std::vector<Actor*> targets;
    if (view_target() != nullptr) targets.push_back(view_target());
    for (const Ref<Actor>& each : added_view_targets_) {
        if (each && each.get() != view_target()) targets.push_back(each.get());
    }
    return targets;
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

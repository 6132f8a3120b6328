#include "world/actor_links.hpp"

#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/run_callback.hpp>

#include <cmath>

namespace sheaf {

bool Relevance::is_valid() const {
    return rule != Rule::distance || (std::isfinite(radius) && radius > 0);
}

Actor::Links& Actor::links() {
    if (!links_) links_ = std::make_unique<Links>();
    return *links_;
}

void Actor::set_owner(Actor* owner) {
    if (owner != nullptr && detail::state_of(*owner).stopping) owner = nullptr;
    if (owner == this->owner() || detail::state_of(*this).stopping) return;
    for (const Actor* above = owner; above != nullptr; above = above->listed_by()) {
        if (above == this) detail::raise("{} cannot be owned by {}, which it owns", path(), owner->path());
    }
    if (relevance().rule == Relevance::Rule::with_owner) check_leader(owner);

    const Connection* previous = owning_connection();
    owner_ = Ref<Actor>(owner);
    leave_owner();
    if (owner != nullptr) {
        links().listed_by = owner;
        links_->index_in_list = owner->links().owned.size();
        owner->links_->owned.push_back(this);
    }
    links_changed(previous);
}

Actor* Actor::listed_by() const {
    return links_ ? links_->listed_by : nullptr;
}

void Actor::leave_owner() {
    if (listed_by() == nullptr) return;
    std::vector<Actor*>& siblings = std::exchange(links_->listed_by, nullptr)->links_->owned;
    siblings[links_->index_in_list] = siblings.back();
    siblings.back()->links_->index_in_list = links_->index_in_list;
    siblings.pop_back();
}

void Actor::cut_links() {
    if (!links_) return;
    while (!links_->owned.empty()) {
        Actor& orphan = *links_->owned.back();
        const Connection* previous = orphan.owning_connection();
        orphan.detach_from_owner();
        if (!orphan.is_destroying()) orphan.links_changed(previous);
    }
    detach_from_owner();
}

void Actor::detach_from_owner() {
    // A dying actor keeps what it inherited, so that its last values and calls reach the right clients.
    if (is_destroying()) {
        links_->connection = owning_connection();
        links_->group = std::string(group());
        if (listed_by() != nullptr) links_->last_owner = listed_by();
    }
    leave_owner();
}

Connection* Actor::owning_connection() const {
    for (const Actor* actor = this; actor != nullptr && actor->links_; actor = actor->listed_by()) {
        if (Connection* connection = actor->links_->connection.get()) return connection;
    }
    return nullptr;
}

void Actor::set_owning_connection(Connection* connection) {
    const Connection* previous = owning_connection();
    if (connection != nullptr && detail::state_of(*connection).stopping) connection = nullptr;
    const bool is_new = connection != nullptr && links().connection != connection;
    if (is_new) connection->note_owned(*this);
    links().connection = connection;
    links_changed(previous);
}

bool Actor::is_locally_owned() const {
    if (!has_authority()) return owned_by_this_client_;
    const Connection* connection = owning_connection();
    return connection != nullptr && connection->is_local();
}

std::string_view Actor::group() const {
    for (const Actor* actor = this; actor != nullptr && actor->links_; actor = actor->listed_by()) {
        if (!actor->links_->group.empty()) return actor->links_->group;
    }
    return {};
}

void Actor::set_group(std::string_view group) {
    links().group = std::string(group);
    links_changed(owning_connection());
}

Relevance Actor::relevance() const {
    return links_ ? links_->relevance.value_or(type().info().relevance) : type().info().relevance;
}

void Actor::set_relevance(Relevance relevance) {
    if (!relevance.is_valid()) detail::raise("{}: a relevance radius must be positive and finite", path());
    if (relevance.rule == Relevance::Rule::with_owner) check_leader(listed_by());
    links().relevance = relevance;
    links_->leader = nullptr;
    links_changed(owning_connection());
}

void Actor::tie_relevance_to(Actor& leader) {
    check_leader(&leader);
    links().relevance = Relevance{Relevance::Rule::tied};
    links_->leader = leader;
    links_changed(owning_connection());
}

Actor* Actor::relevance_leader() const {
    const Relevance::Rule rule = relevance().rule;
    if (!links_) return nullptr;
    if (rule == Relevance::Rule::with_owner) return listed_by() != nullptr ? listed_by() : links_->last_owner.get();
    return rule == Relevance::Rule::tied ? links_->leader.get() : nullptr;
}

void Actor::check_leader(const Actor* leader) const {
    for (const Actor* above = leader; above != nullptr; above = above->relevance_leader()) {
        if (above == this)
            detail::raise("{} cannot follow the relevance of {}, which follows it", path(), leader->path());
    }
}

void Actor::links_changed(const Connection* previous_connection) {
    if (detail::state_of(*this).record != nullptr) detail::driver_of(*this)->interest_changed(*this);
    const bool changed_hands = owning_connection() != previous_connection;
    if (links_) {
        for (Actor* owned : std::vector(links_->owned)) {
            owned->links_changed(owned->links_->connection ? owned->owning_connection() : previous_connection);
        }
    }
    if (changed_hands && is_playing())
        detail::run_callback(*this, "on_ownership_changed", [&] { on_ownership_changed(); });
}

}  // namespace sheaf

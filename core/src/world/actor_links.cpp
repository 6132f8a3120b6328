#include "world/actor_links.hpp"

#include "base/raise.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/run_callback.hpp>

#include <cmath>

namespace sheaf {

bool Relevance::is_valid() const {
    return rule != Rule::distance || (std::isfinite(radius) && radius > 0);
}

detail::ActorLinks& Actor::sheaf_links() {
    if (!sheaf_links_) sheaf_links_ = std::make_unique<detail::ActorLinks>();
    return *sheaf_links_;
}

void Actor::set_owner(Actor* owner) {
    if (owner != nullptr && detail::state_of(*owner).stopping) owner = nullptr;
    if (owner == this->owner() || detail::state_of(*this).stopping) return;
    for (const Actor* above = owner; above != nullptr; above = above->sheaf_listed_by()) {
        if (above == this) detail::raise("{} cannot be owned by {}, which it owns", path(), owner->path());
    }
    if (relevance().rule == Relevance::Rule::with_owner) sheaf_check_leader(owner);

    const Connection* previous = owning_connection();
    sheaf_owner_ = Ref<Actor>(owner);
    sheaf_leave_owner();
    if (owner != nullptr) {
        sheaf_links().listed_by = owner;
        sheaf_links_->index_in_list = owner->sheaf_links().owned.size();
        owner->sheaf_links_->owned.push_back(this);
    }
    sheaf_links_changed(previous);
}

Actor* Actor::sheaf_listed_by() const {
    return sheaf_links_ ? sheaf_links_->listed_by : nullptr;
}

void Actor::sheaf_leave_owner() {
    if (sheaf_listed_by() == nullptr) return;
    std::vector<Actor*>& siblings = std::exchange(sheaf_links_->listed_by, nullptr)->sheaf_links_->owned;
    siblings[sheaf_links_->index_in_list] = siblings.back();
    siblings.back()->sheaf_links_->index_in_list = sheaf_links_->index_in_list;
    siblings.pop_back();
}

void Actor::sheaf_cut_links() {
    if (!sheaf_links_) return;
    while (!sheaf_links_->owned.empty()) {
        Actor& orphan = *sheaf_links_->owned.back();
        const Connection* previous = orphan.owning_connection();
        orphan.sheaf_detach_from_owner();
        if (!orphan.is_destroying()) orphan.sheaf_links_changed(previous);
    }
    sheaf_detach_from_owner();
}

void Actor::sheaf_detach_from_owner() {
    // A dying actor keeps what it inherited, so that its last values and calls reach the right clients.
    if (is_destroying()) {
        sheaf_links_->connection = owning_connection();
        sheaf_links_->group = std::string(group());
        if (sheaf_listed_by() != nullptr) sheaf_links_->last_owner = sheaf_listed_by();
    }
    sheaf_leave_owner();
}

Connection* Actor::owning_connection() const {
    for (const Actor* actor = this; actor != nullptr && actor->sheaf_links_; actor = actor->sheaf_listed_by()) {
        if (Connection* connection = actor->sheaf_links_->connection.get()) return connection;
    }
    return nullptr;
}

void Actor::set_owning_connection(Connection* connection) {
    const Connection* previous = owning_connection();
    if (connection != nullptr && detail::state_of(*connection).stopping) connection = nullptr;
    const bool is_new = connection != nullptr && sheaf_links().connection != connection;
    if (is_new) connection->note_owned(*this);
    sheaf_links().connection = connection;
    sheaf_links_changed(previous);
}

bool Actor::is_locally_owned() const {
    if (!has_authority()) return sheaf_owned_by_this_client_;
    const Connection* connection = owning_connection();
    return connection != nullptr && connection->is_local();
}

std::string_view Actor::group() const {
    for (const Actor* actor = this; actor != nullptr && actor->sheaf_links_; actor = actor->sheaf_listed_by()) {
        if (!actor->sheaf_links_->group.empty()) return actor->sheaf_links_->group;
    }
    return {};
}

void Actor::set_group(std::string_view group) {
    sheaf_links().group = std::string(group);
    sheaf_links_changed(owning_connection());
}

Relevance Actor::relevance() const {
    return sheaf_links_ ? sheaf_links_->relevance.value_or(type().info().relevance) : type().info().relevance;
}

void Actor::set_relevance(Relevance relevance) {
    if (!relevance.is_valid()) detail::raise("{}: a relevance radius must be positive and finite", path());
    if (relevance.rule == Relevance::Rule::with_owner) sheaf_check_leader(sheaf_listed_by());
    sheaf_links().relevance = relevance;
    sheaf_links_->leader = nullptr;
    sheaf_links_changed(owning_connection());
}

void Actor::tie_relevance_to(Actor& leader) {
    sheaf_check_leader(&leader);
    sheaf_links().relevance = Relevance{Relevance::Rule::tied};
    sheaf_links_->leader = leader;
    sheaf_links_changed(owning_connection());
}

Actor* Actor::sheaf_relevance_leader() const {
    const Relevance::Rule rule = relevance().rule;
    if (!sheaf_links_) return nullptr;
    if (rule == Relevance::Rule::with_owner)
        return sheaf_listed_by() != nullptr ? sheaf_listed_by() : sheaf_links_->last_owner.get();
    return rule == Relevance::Rule::tied ? sheaf_links_->leader.get() : nullptr;
}

void Actor::sheaf_check_leader(const Actor* leader) const {
    for (const Actor* above = leader; above != nullptr; above = above->sheaf_relevance_leader()) {
        if (above == this)
            detail::raise("{} cannot follow the relevance of {}, which follows it", path(), leader->path());
    }
}

void Actor::sheaf_links_changed(const Connection* previous_connection) {
    if (detail::state_of(*this).record != nullptr) detail::driver_of(*this)->interest_changed(*this);
    const bool changed_hands = owning_connection() != previous_connection;
    if (sheaf_links_) {
        for (Actor* owned : std::vector(sheaf_links_->owned)) {
            owned->sheaf_links_changed(owned->sheaf_links_->connection ? owned->owning_connection()
                                                                       : previous_connection);
        }
    }
    if (changed_hands && is_playing())
        detail::run_callback(*this, "on_ownership_changed", [&] { on_ownership_changed(); });
}

}  // namespace sheaf

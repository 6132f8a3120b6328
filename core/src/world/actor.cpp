#include "base/raise.hpp"
#include "world/actor_links.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/world.hpp>

#include <cmath>
#include <ranges>

namespace sheaf {

Actor::Actor() = default;
Actor::~Actor() = default;

void Actor::sheaf_describe(ClassBuilder<Self>& type) {
    type.within<Level>();
    type.property<&Self::location>("location").range(-50'000, 50'000).precision(0.01);
    type.property<&Self::rotation>("rotation");
    type.property<&Self::scale>("scale").range(-1000, 1000).precision(0.01);
    type.property<&Self::velocity>("velocity").range(-5000, 5000).precision(0.01);
    type.property<&Self::sheaf_owner_>("owner");
}

bool Actor::is_placed() const {
    return detail::state_of(*this).has_stable_name();
}

void Actor::sheaf_life_begins() {
    detail::for_each_inner(*this, [](Object& inner) {
        auto* component = cast<Component>(&inner);
        if (component != nullptr && !detail::state_of(inner).unannounced) component->sheaf_ensure_registered();
    });
    sheaf_begin_play();
    detail::for_each_inner(*this, detail::Lifecycle::start);
    detail::run_callback(*this, "a handler of its beginning", [&] { world()->actor_began_play.emit(*this); });
}

void Actor::sheaf_life_ends(EndPlayReason reason) {
    if (is_playing()) {
        detail::run_callback(*this, "a handler of its end", [&] { world()->actor_ending_play.emit(*this, reason); });
    }
    detail::for_each_inner_reversed(*this, [&](Object& inner) {
        if (inner.is_a<Component>()) detail::Lifecycle::stop(inner, reason);
    });
    sheaf_end_play(reason);
    sheaf_cut_links();
}

void Actor::remove_component(Component& component) {
    if (component.outer() != this) detail::raise("{} is not a component of {}", component.path(), path());
    component.destroy();
    detail::Lifecycle::stop(component, EndPlayReason::destroyed);
}

void Actor::sheaf_check_subobject(const Object& subobject, std::string_view action) const {
    if (subobject.find_outer<Actor>() != this) {
        detail::raise("cannot {} {}: it is not inside {}", action, subobject.path(), path());
    }
    if (!has_authority()) detail::raise("cannot {} {}: only the authority can", action, subobject.path());
}

void Actor::add_replicated_subobject(Object& subobject) {
    sheaf_check_subobject(subobject, "replicate");
    if (!subobject.type().replicates()) {
        detail::raise("cannot replicate {}: its class {} is not replicated()", subobject.path(),
                      subobject.type().class_name());
    }
    if (!subobject.outer()->is_replicated()) {
        detail::raise("cannot replicate {}: its outer {} does not replicate", subobject.path(),
                      subobject.outer()->name());
    }
    detail::Lifecycle::replicate(subobject);
    if (!subobject.is_replicated()) {
        detail::raise("cannot replicate {}: it is being destroyed, or is a subsystem in no collection",
                      subobject.path());
    }
}

void Actor::remove_replicated_subobject(Object& subobject) {
    sheaf_check_subobject(subobject, "stop replicating");
    if (detail::state_of(subobject).has_stable_name()) {
        detail::raise("cannot stop replicating {}: clients make a default subobject themselves; destroy it instead",
                      subobject.path());
    }
    detail::Lifecycle::stop_replicating(subobject);
}

void Actor::set_subobject_visibility(Object& subobject, Visibility visibility) {
    sheaf_check_subobject(subobject, "set the visibility of");
    detail::ObjectState& state = detail::state_of(subobject);
    if (std::exchange(state.visibility, visibility) == visibility || state.record == nullptr) return;
    detail::driver_of(*this)->visibility_changed(subobject);
}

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
    // One that owns nothing can close no cycle but with itself, so a chain grows at a constant cost for each link.
    const bool may_form_cycle = owner == this || (sheaf_links_ && !sheaf_links_->owned.empty());
    for (const Actor* above = owner; may_form_cycle && above != nullptr; above = above->sheaf_listed_by()) {
        if (above == this) detail::raise("{} cannot be owned by {}, which it owns", path(), owner->path());
    }
    if (relevance().rule == Relevance::Rule::with_owner) sheaf_check_leader(owner);

    sheaf_owner_ = Ref<Actor>(owner);
    sheaf_leave_owner();
    if (owner != nullptr) {
        sheaf_links().listed_by = owner;
        sheaf_links_->index_in_list = owner->sheaf_links().owned.size();
        owner->sheaf_links_->owned.push_back(this);
    }
    sheaf_links_changed();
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
        orphan.sheaf_detach_from_owner();
        if (!orphan.is_destroying()) orphan.sheaf_links_changed();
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
    return sheaf_links_ ? sheaf_links_->effective_connection.get() : nullptr;
}

void Actor::set_owning_connection(Connection* connection) {
    if (connection != nullptr && detail::state_of(*connection).stopping) connection = nullptr;
    const bool is_new = connection != nullptr && sheaf_links().connection != connection;
    if (is_new) connection->note_owned(*this);
    sheaf_links().connection = connection;
    sheaf_links_changed();
}

bool Actor::is_locally_owned() const {
    if (!has_authority()) return sheaf_owned_by_this_client_;
    const Connection* connection = owning_connection();
    return connection != nullptr && connection->is_local();
}

std::string_view Actor::group() const {
    return sheaf_links_ ? std::string_view(sheaf_links_->effective_group) : std::string_view();
}

void Actor::set_group(std::string_view group) {
    sheaf_links().group = std::string(group);
    sheaf_links_changed();
}

Relevance Actor::relevance() const {
    return sheaf_links_ ? sheaf_links_->relevance.value_or(type().info().relevance) : type().info().relevance;
}

void Actor::set_relevance(Relevance relevance) {
    if (!relevance.is_valid()) detail::raise("{}: a relevance radius must be positive and finite", path());
    if (relevance.rule == Relevance::Rule::with_owner) sheaf_check_leader(sheaf_listed_by());
    sheaf_links().relevance = relevance;
    sheaf_links_->leader = nullptr;
    sheaf_links_changed();
}

void Actor::tie_relevance_to(Actor& leader) {
    sheaf_check_leader(&leader);
    sheaf_links().relevance = Relevance{Relevance::Rule::tied};
    sheaf_links_->leader = leader;
    leader.sheaf_links().was_ever_leader = true;
    sheaf_links_changed();
}

Actor* Actor::sheaf_relevance_leader() const {
    const Relevance::Rule rule = relevance().rule;
    if (!sheaf_links_) return nullptr;
    if (rule == Relevance::Rule::with_owner)
        return sheaf_listed_by() != nullptr ? sheaf_listed_by() : sheaf_links_->last_owner.get();
    return rule == Relevance::Rule::tied ? sheaf_links_->leader.get() : nullptr;
}

void Actor::sheaf_check_leader(const Actor* leader) const {
    const bool may_have_followers = sheaf_links_ && (sheaf_links_->was_ever_leader || !sheaf_links_->owned.empty());
    if (!may_have_followers && leader != this) return;
    for (const Actor* above = leader; above != nullptr; above = above->sheaf_relevance_leader()) {
        if (above == this)
            detail::raise("{} cannot follow the relevance of {}, which follows it", path(), leader->path());
    }
}

void Actor::sheaf_links_changed() {
    // All actors learn their new connection and group before any callback runs, so none sees half of the change.
    std::vector<Actor*> changed_hands;
    for (std::vector<Actor*> stack{this}; !stack.empty();) {
        Actor& actor = *stack.back();
        stack.pop_back();
        detail::ActorLinks& own = actor.sheaf_links();
        const Actor* above = own.listed_by;
        Connection* connection = own.connection || above == nullptr ? own.connection.get() : above->owning_connection();
        const std::string_view group = !own.group.empty() || above == nullptr ? own.group : above->group();
        const bool has_new_connection = connection != actor.owning_connection();
        const bool inherits_anew = has_new_connection || group != own.effective_group;
        own.effective_connection = connection;
        own.effective_group = group;

        if ((inherits_anew || &actor == this) && detail::state_of(actor).record != nullptr)
            detail::driver_of(actor)->interest_changed(actor);
        if (has_new_connection) changed_hands.push_back(&actor);
        if (inherits_anew) stack.insert(stack.end(), own.owned.begin(), own.owned.end());
    }
    // Owned actors are told before their owners.
    for (Actor* actor : changed_hands | std::views::reverse) {
        if (!actor->is_playing()) continue;
        if (actor->has_authority()) actor->sheaf_owned_by_this_client_ = actor->is_locally_owned();
        detail::run_callback(*actor, "on_ownership_changed", [&] { actor->on_ownership_changed(); });
    }
}

}  // namespace sheaf

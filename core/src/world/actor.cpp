#include "base/raise.hpp"
#include "object/class_checks.hpp"
#include "save/save_session.hpp"
#include "world/engine_parts.hpp"
#include "world/visibility_rule.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/world/world.hpp>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <ranges>

namespace sheaf {

/// An actor's ownership, group and relevance. It is allocated on first use, which for most actors is never.
struct detail::ActorRelations {
    /// Invariant: `parent->owned[index_in_parent]` is this actor.
    std::vector<Actor*> owned;
    Actor* parent = nullptr;  ///< What `set_owner` set here. On a client the replicated owner may differ.
    std::size_t index_in_parent = 0;

    // As set on this actor.
    Ref<Connection> connection;
    std::vector<std::string> groups;  ///< By the number of the kind. An empty one is not set.

    // As set on this actor, else as inherited from `parent`. They are cached so that no look-up walks the owner chain.
    Ref<Connection> effective_connection;
    std::vector<std::string> effective_groups;

    std::optional<Relevance> relevance;
    Ref<Actor> leader;  ///< For `Relevance::Rule::tied`.
    bool was_ever_leader = false;
    Ref<Actor> last_owner;  ///< `parent` as it was when this actor was destroyed.
};

namespace {

/// Whether the rule may need to know who sees the actor's owner.
bool follows_owner(const Relevance& relevance) {
    return relevance.rule == Relevance::Rule::with_owner ||
           std::ranges::any_of(relevance.terms.all(), &detail::RelevanceTerm::with_owner);
}

std::vector<std::string> inherit_groups(std::vector<std::string> own, const Actor* owner) {
    if (owner == nullptr) return own;
    const std::span<const std::string> inherited = detail::ActorAccess::groups(*owner);
    own.resize(std::max(own.size(), inherited.size()));
    for (std::size_t kind = 0; kind < inherited.size(); ++kind) {
        if (own[kind].empty()) own[kind] = inherited[kind];
    }
    return own;
}

}  // namespace

void detail::set_visibility_rule(Object& subobject, detail::VisibilityRule rule) {
    const detail::NetView view(subobject);
    if (view.visibility() == rule) return;
    view.set_visibility(rule);
    detail::note_saved_state_change(subobject);
    if (view.record() == nullptr) return;
    detail::check_audience(subobject);
    detail::driver_of(subobject)->visibility_changed(subobject);
}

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
    return detail::NetView(*this).has_stable_name();
}

void Actor::sheaf_life_begins() {
    detail::for_each_inner(*this, [](Object& inner) {
        auto* component = cast<Component>(&inner);
        if (component != nullptr && !detail::NetView(inner).is_unannounced()) component->sheaf_ensure_registered();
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
    sheaf_clear_relations();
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
    detail::note_saved_state_change(subobject);
    if (!subobject.is_replicated()) {
        detail::raise("cannot replicate {}: it is being destroyed, or is a subsystem in no collection",
                      subobject.path());
    }
}

void Actor::remove_replicated_subobject(Object& subobject) {
    sheaf_check_subobject(subobject, "stop replicating");
    if (detail::NetView(subobject).has_stable_name()) {
        detail::raise("cannot stop replicating {}: clients make a default subobject themselves; destroy it instead",
                      subobject.path());
    }
    detail::Lifecycle::stop_replicating(subobject);
    detail::note_saved_state_change(subobject);
}

void Actor::set_subobject_visibility(Object& subobject, Visibility visibility) {
    sheaf_check_subobject(subobject, "set the visibility of");
    detail::set_visibility_rule(subobject, detail::VisibilityRule(visibility));
}

void Actor::set_subobject_visibility(Object& subobject, const GroupOnly& group) {
    sheaf_check_subobject(subobject, "set the visibility of");
    detail::set_visibility_rule(subobject, engine().parts().group_kinds.rule_for(group));
}

detail::ActorRelations& Actor::sheaf_relations() {
    if (!sheaf_relations_) sheaf_relations_ = std::make_unique<detail::ActorRelations>();
    return *sheaf_relations_;
}

void Actor::set_owner(Actor* owner) {
    if (owner != nullptr && detail::NetView(*owner).has_begun_stopping()) owner = nullptr;
    if (owner == this->owner() || detail::NetView(*this).has_begun_stopping()) return;
    // An actor that owns nothing can form a cycle only with itself. Skipping the walk makes building a chain linear.
    const bool may_form_cycle = owner == this || (sheaf_relations_ && !sheaf_relations_->owned.empty());
    for (const Actor* ancestor = owner; may_form_cycle && ancestor != nullptr; ancestor = ancestor->sheaf_parent()) {
        if (ancestor == this) detail::raise("{} cannot be owned by {}, which it owns", path(), owner->path());
    }
    if (follows_owner(detail::ActorAccess::relevance(*this))) sheaf_check_leader(owner);

    sheaf_owner_ = Ref<Actor>(owner);
    sheaf_leave_owner();
    if (owner != nullptr) {
        sheaf_relations().parent = owner;
        sheaf_relations_->index_in_parent = owner->sheaf_relations().owned.size();
        owner->sheaf_relations_->owned.push_back(this);
    }
    sheaf_relations_changed();
}

Actor* Actor::sheaf_parent() const {
    return sheaf_relations_ ? sheaf_relations_->parent : nullptr;
}

void Actor::sheaf_leave_owner() {
    if (sheaf_parent() == nullptr) return;
    std::vector<Actor*>& siblings = std::exchange(sheaf_relations_->parent, nullptr)->sheaf_relations_->owned;
    assert(siblings[sheaf_relations_->index_in_parent] == this);
    siblings[sheaf_relations_->index_in_parent] = siblings.back();
    siblings.back()->sheaf_relations_->index_in_parent = sheaf_relations_->index_in_parent;
    siblings.pop_back();
}

void Actor::sheaf_clear_relations() {
    if (!sheaf_relations_) return;
    while (!sheaf_relations_->owned.empty()) {
        Actor& orphan = *sheaf_relations_->owned.back();
        orphan.sheaf_detach_from_owner();
        if (!orphan.is_destroying()) orphan.sheaf_relations_changed();
    }
    sheaf_detach_from_owner();
}

void Actor::sheaf_detach_from_owner() {
    // An actor that is being destroyed keeps what it inherited, so its last values and calls reach the right clients.
    if (is_destroying()) {
        sheaf_relations_->connection = owning_connection();
        sheaf_relations_->groups = sheaf_relations_->effective_groups;
        if (sheaf_parent() != nullptr) sheaf_relations_->last_owner = sheaf_parent();
    }
    sheaf_leave_owner();
}

Connection* Actor::owning_connection() const {
    return sheaf_relations_ ? sheaf_relations_->effective_connection.get() : nullptr;
}

void Actor::set_owning_connection(Connection* connection) {
    if (connection != nullptr && detail::NetView(*connection).has_begun_stopping()) connection = nullptr;
    const bool is_new = connection != nullptr && sheaf_relations().connection != connection;
    if (is_new) connection->note_owned(*this);
    sheaf_relations().connection = connection;
    sheaf_relations_changed();
}

bool Actor::is_locally_owned() const {
    if (!has_authority()) return sheaf_owned_by_this_client_;
    const Connection* connection = owning_connection();
    return connection != nullptr && connection->is_local();
}

std::string_view Actor::group() const {
    return sheaf_relations_ && !sheaf_relations_->effective_groups.empty()
               ? std::string_view(sheaf_relations_->effective_groups.front())
               : std::string_view();
}

std::string_view Actor::group(std::string_view kind) const {
    const std::span<const std::string> groups = detail::ActorAccess::groups(*this);
    const std::size_t number = engine().parts().group_kinds.find(kind).value_or(groups.size());
    return number < groups.size() ? std::string_view(groups[number]) : std::string_view();
}

void Actor::set_group(std::string_view group) {
    set_group("", group);
}

void Actor::set_group(std::string_view kind, std::string_view group) {
    // The plain group needs no engine, which a constructor lacks.
    const std::size_t number = kind.empty() ? 0 : engine().parts().group_kinds.add(kind);
    // `group` may be a view of one of this actor's groups.
    std::string name(group);
    std::vector<std::string>& groups = sheaf_relations().groups;
    groups.resize(std::max(groups.size(), number + 1));
    groups[number] = std::move(name);
    sheaf_relations_changed();
}

Relevance Actor::relevance() const {
    return detail::ActorAccess::relevance(*this);
}

void Actor::set_relevance(Relevance relevance) {
    if (!relevance.is_valid()) detail::raise("{}: a relevance radius must be positive and finite", path());
    if (follows_owner(relevance)) sheaf_check_leader(sheaf_parent());
    sheaf_relations().relevance = relevance;
    sheaf_relations_->leader = nullptr;
    sheaf_relations_changed();
}

void Actor::tie_relevance_to(Actor& leader) {
    sheaf_check_leader(&leader);
    sheaf_relations().relevance = Relevance{Relevance::Rule::tied};
    sheaf_relations_->leader = leader;
    leader.sheaf_relations().was_ever_leader = true;
    sheaf_relations_changed();
}

Actor* Actor::sheaf_relevance_leader() const {
    if (!sheaf_relations_) return nullptr;
    const Relevance& own = detail::ActorAccess::relevance(*this);
    if (follows_owner(own)) return sheaf_parent() != nullptr ? sheaf_parent() : sheaf_relations_->last_owner.get();
    return own.rule == Relevance::Rule::tied ? sheaf_relations_->leader.get() : nullptr;
}

void Actor::sheaf_check_leader(const Actor* leader) const {
    const bool may_have_followers =
        sheaf_relations_ && (sheaf_relations_->was_ever_leader || !sheaf_relations_->owned.empty());
    if (!may_have_followers && leader != this) return;
    for (const Actor* ancestor = leader; ancestor != nullptr; ancestor = ancestor->sheaf_relevance_leader()) {
        if (ancestor == this)
            detail::raise("{} cannot follow the relevance of {}, which follows it", path(), leader->path());
    }
}

void Actor::sheaf_relations_changed() {
    // Update the connection and group of all affected actors before any callback, so that none sees a partial change.
    std::vector<Actor*> reassigned;
    for (std::vector<Actor*> stack{this}; !stack.empty();) {
        Actor& actor = *stack.back();
        stack.pop_back();
        detail::ActorRelations& own = actor.sheaf_relations();
        const Actor* ancestor = own.parent;
        Connection* connection =
            own.connection || ancestor == nullptr ? own.connection.get() : ancestor->owning_connection();
        std::vector<std::string> groups = inherit_groups(own.groups, ancestor);
        const bool has_new_connection = connection != actor.owning_connection();
        const bool has_changed = has_new_connection || groups != own.effective_groups;
        own.effective_connection = connection;
        own.effective_groups = std::move(groups);

        if ((has_changed || &actor == this) && detail::NetView(actor).record() != nullptr)
            detail::driver_of(actor)->interest_changed(actor);
        if (has_new_connection) reassigned.push_back(&actor);
        if (has_changed) stack.insert(stack.end(), own.owned.begin(), own.owned.end());
    }
    if (detail::NetView(*this).has_started()) engine().parts().readiness.note_change(*this);
    // A constructor may set a group, and has no engine.
    if (detail::SaveSession* saves = outer() != nullptr ? engine().parts().saves : nullptr)
        saves->on_relations_changed(*this, reassigned);
    // Notify owned actors before their owners.
    for (Actor* actor : reassigned | std::views::reverse) {
        if (!actor->is_playing()) continue;
        if (actor->has_authority()) actor->sheaf_owned_by_this_client_ = actor->is_locally_owned();
        detail::ActorAccess::tell_ownership_changed(*actor);
    }
}

const Connection* detail::ActorAccess::direct_connection(const Actor& actor) {
    return actor.sheaf_relations_ ? actor.sheaf_relations_->connection.get() : nullptr;
}

std::span<const std::string> detail::ActorAccess::groups(const Actor& actor) {
    return actor.sheaf_relations_ ? actor.sheaf_relations_->effective_groups : std::span<const std::string>();
}

const Relevance& detail::ActorAccess::relevance(const Actor& actor) {
    const ActorRelations* own = actor.sheaf_relations_.get();
    return own != nullptr && own->relevance ? *own->relevance : actor.type().info().relevance;
}

std::span<const std::string> detail::ActorAccess::direct_groups(const Actor& actor) {
    return actor.sheaf_relations_ ? actor.sheaf_relations_->groups : std::span<const std::string>();
}

const Relevance* detail::ActorAccess::direct_relevance(const Actor& actor) {
    return actor.sheaf_relations_ && actor.sheaf_relations_->relevance ? &*actor.sheaf_relations_->relevance : nullptr;
}

std::span<Actor* const> detail::ActorAccess::owned(const Actor& actor) {
    return actor.sheaf_relations_ ? actor.sheaf_relations_->owned : std::span<Actor* const>();
}

void detail::ActorAccess::restore_owner(Actor& actor, const Ref<Actor>& owner) {
    if (actor.sheaf_parent() != owner.get()) {
        actor.sheaf_owner_ = Ref(actor.sheaf_parent());
        actor.set_owner(owner.get());
    }
    if (!owner && owner.state() != RefState::null) actor.sheaf_owner_ = owner;
}

void detail::ActorAccess::restore_leader(Actor& actor, const Ref<Actor>& leader) {
    if (leader) return actor.tie_relevance_to(*leader);
    actor.set_relevance({Relevance::Rule::tied});
    actor.sheaf_relations_->leader = leader;
}

Ref<Actor> detail::ActorAccess::leader_reference(const Actor& actor) {
    return actor.sheaf_relations_ ? actor.sheaf_relations_->leader : Ref<Actor>();
}

}  // namespace sheaf

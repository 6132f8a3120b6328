#include "feature/component_requests.hpp"

#include "save/restorer.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/world/engine.hpp>

#include <fmt/format.h>

namespace sheaf::detail {

Result<void> ComponentRequests::check_fit(const Class* actor_class, const Class& component_class) {
    const std::string& component = component_class.class_name();
    if (!component_class.derives_from<Component>() || component_class.is_abstract()) {
        return Error{component + " is not a concrete component class"};
    }
    if (actor_class == nullptr) return {};
    if (const ClassKey& within = *component_class.info().within; !actor_class->derives_from(within)) {
        return Error{
            fmt::format("{} must live within {}, which {} is not", component, within.name, actor_class->class_name())};
    }
    return {};
}

void ComponentRequests::apply_to_existing(const Request& request, std::span<Actor* const> actors) {
    for (Actor* actor : actors) {
        // An actor that has not begun play gets its components when it does, if it is a receiver.
        if (!NetView(*actor).has_started() || !is_named_class(*actor, request.target)) continue;
        const Class& type = *actor->engine().find_class(request.added);
        if (add_to(*actor, type) && !ActorAccess::is_receiver(*actor)) {
            counts_.warn_once(
                *actor, type,
                fmt::format("{} gets {} although it is not a receiver, but later actors of its class will not; derive "
                            "{} from ModularActor or call ComponentManager::add_receiver",
                            actor->path(), request.added, actor->type().class_name()));
        }
    }
}

void ComponentRequests::apply_to(Actor& receiver) {
    for (const Class* type : counts_.classes_for(receiver)) {
        // An earlier component's callbacks may have released the request, or the receiver.
        if (ActorAccess::is_receiver(receiver) && counts_.wants(receiver, *type)) add_to(receiver, *type);
    }
}

bool ComponentRequests::add_to(Actor& actor, const Class& type) {
    const Key key{Lifecycle::serial(actor), type.recipe().key.id};
    const bool comes_from_server = !actor.has_authority() && Lifecycle::can_replicate(type, actor);
    if (actor.is_destroying() || comes_from_server || !type.can_exist_here() || added_.contains(key)) return false;
    if (const Result<void> fits = Lifecycle::check_outer(type, actor); !fits) {
        counts_.warn_once(actor, type, "a requested component is left out: " + fits.error());
        return false;
    }

    Object* created = nullptr;
    const Restorer::Window window(actor.engine().parts().restorer);
    const OriginScope requested(actor.engine(), Origin::automatic);
    if (!run_callback(type, "creating it", [&] { created = &Lifecycle::create(type, actor); })) return false;
    auto& component = static_cast<Component&>(*created);
    added_[key] = component;
    restore_if_waiting(component, [&] {
        if (actor.engine().net_mode() != NetMode::client) Lifecycle::replicate(component);
    });
    // Otherwise the actor starts it, after its own begin of play.
    if (actor.is_playing()) Lifecycle::start(component);
    return true;
}

void ComponentRequests::remove(const Request& request) {
    if (!counts_.remove(request)) return;
    std::vector<Key> keys;
    for (const auto& [key, component] : added_) {
        if (key.second == hash_text(request.added)) keys.push_back(key);
    }
    for (const Key& key : keys) {
        const auto entry = added_.find(key);
        const Component* component = entry == added_.end() ? nullptr : entry->second.get();
        if (component == nullptr || !counts_.wants(component->actor(), component->type())) remove_component(key);
    }
}

void ComponentRequests::remove_from(Actor& actor) {
    const std::uint64_t serial = Lifecycle::serial(actor);
    std::vector<Key> keys;
    for (auto entry = added_.lower_bound({serial, 0}); entry != added_.lower_bound({serial + 1, 0}); ++entry) {
        keys.push_back(entry->first);
    }
    for (const Key& key : keys) remove_component(key);
}

void ComponentRequests::forget(const Actor& actor) {
    const std::uint64_t serial = Lifecycle::serial(actor);
    added_.erase(added_.lower_bound({serial, 0}), added_.lower_bound({serial + 1, 0}));
}

void ComponentRequests::remove_component(const Key& key) {
    const auto entry = added_.extract(key);
    Component* component = entry.empty() ? nullptr : entry.mapped().get();
    if (component != nullptr) component->actor().remove_component(*component);
}

}  // namespace sheaf::detail

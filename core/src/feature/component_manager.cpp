#include "base/raise.hpp"
#include "feature/component_requests.hpp"
#include "feature/extension_handlers.hpp"
#include "feature/subsystem_requests.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/core/feature/component_manager.hpp>
#include <sheaf/core/world/game_instance.hpp>

namespace sheaf {

/// The manager's state. It subscribes to the world and the engine only while some request needs that.
struct ComponentManager::Parts {
    bool needs_actors() const { return !components.empty() || !handlers.empty(); }

    void watch(World& world) {
        if (watched == &world) return;
        watched = world;
        actor_began = world.actor_began_play.subscribe([this](Actor& actor) { on_receiver_started(actor); });
        actor_ending = world.actor_ending_play.subscribe([this](Actor& actor, EndPlayReason) {
            handlers.notify_removed(actor);
            components.forget(actor);
        });
    }

    /// Subscribes to the game's current world, and returns its actors.
    std::vector<Actor*> watch_actors_of(const GameInstance& game) {
        World* world = game.current_world();
        if (world == nullptr) return {};
        watch(*world);
        return world->actors();
    }

    void on_receiver_started(Actor& actor) {
        if (!detail::ActorAccess::is_receiver(actor)) return;
        components.apply_to(actor);
        handlers.notify_added(actor);
    }

    void stop_idle_watches() {
        if (subsystems.empty()) collection_starting.cancel();
        if (needs_actors()) return;
        watched = nullptr;
        actor_began.cancel();
        actor_ending.cancel();
    }

    detail::ComponentRequests components;
    detail::SubsystemRequests subsystems;
    detail::ExtensionHandlers handlers;
    Ref<World> watched;
    ScopedSubscription actor_began;
    ScopedSubscription actor_ending;
    ScopedSubscription collection_starting;
};

ComponentManager::ComponentManager() : parts_(std::make_unique<Parts>()) {}
ComponentManager::~ComponentManager() = default;

ComponentManager::Parts* ComponentManager::parts_if_active(const Actor& actor) {
    const GameInstance* game = actor.game_instance();
    const ComponentManager* manager = game == nullptr ? nullptr : game->subsystem<ComponentManager>();
    return manager != nullptr && manager->parts_->needs_actors() ? manager->parts_.get() : nullptr;
}

void ComponentManager::add_receiver(Actor& actor) {
    Parts* parts = actor.engine().game() == nullptr ? nullptr : parts_if_active(actor);  // Throws in a constructor.
    detail::ActorAccess::set_receiver(actor, true);
    if (parts == nullptr) return;
    // After travel, the new world's first receiver arrives before `world_opened`, so subscribe to that world here.
    parts->watch(*actor.world());
    if (detail::NetView(actor).has_started()) parts->on_receiver_started(actor);
}

void ComponentManager::remove_receiver(Actor& actor) {
    detail::ActorAccess::set_receiver(actor, false);
    if (Parts* parts = parts_if_active(actor)) {
        parts->handlers.notify_removed(actor);
        parts->components.remove_from(actor);
    }
}

void ComponentManager::send_event(Actor& receiver, std::string_view event) {
    if (Parts* parts = parts_if_active(receiver)) parts->handlers.send(receiver, event);
}

RequestHandle ComponentManager::make_handle(std::function<void(Parts&)> release) {
    return RequestHandle([manager = Ref(*this), release = std::move(release)] {
        if (!manager) return;
        release(*manager->parts_);
        manager->parts_->stop_idle_watches();
    });
}

// Each function makes its handle before it applies the request, so that an exception from gameplay withdraws it.

RequestHandle ComponentManager::request_component(std::string_view actor_class, const Class& component_class) {
    const Result<void> fit = detail::ComponentRequests::check_fit(engine().find_class(actor_class), component_class);
    if (!fit) detail::raise("{}", fit.error());

    const detail::Request request{std::string(actor_class), component_class.class_name()};
    const bool is_first = parts_->components.add(request);
    RequestHandle handle = make_handle([request](Parts& parts) { parts.components.remove(request); });
    if (is_first) parts_->components.apply_to_existing(request, parts_->watch_actors_of(*game_instance()));
    return handle;
}

RequestHandle ComponentManager::request_subsystem(std::string_view manager_class, const Class& subsystem_class) {
    const Result<void> fit = detail::SubsystemRequests::check_fit(engine().find_class(manager_class), subsystem_class);
    if (!fit) detail::raise("{}", fit.error());

    const detail::Request request{std::string(manager_class), subsystem_class.class_name()};
    const bool is_first = parts_->subsystems.add(request);
    RequestHandle handle = make_handle([request](Parts& parts) { parts.subsystems.remove(request); });
    if (!is_first) return handle;
    if (!parts_->collection_starting.is_active()) {
        parts_->collection_starting = engine().parts().collection_starting.subscribe(
            [this](SubsystemCollection& collection) { parts_->subsystems.apply_to(collection); });
    }
    parts_->subsystems.apply_to_existing(request, *game_instance());
    if (const World* current = game_instance()->current_world()) {
        for (const Level* level : current->levels()) parts_->subsystems.apply_to_existing(request, *level);
    }
    return handle;
}

RequestHandle ComponentManager::add_extension_handler(std::string_view actor_class, ExtensionHandler handler) {
    using Handler = detail::ExtensionHandlers::Handler;
    if (!handler) detail::raise("an extension handler for {} needs a function", actor_class);
    const auto entry = std::make_shared<Handler>(Handler{std::string(actor_class), std::move(handler)});
    parts_->handlers.add(entry);
    RequestHandle handle = make_handle([entry](Parts& parts) { parts.handlers.remove(entry); });
    for (Actor* actor : parts_->watch_actors_of(*game_instance()))
        detail::ExtensionHandlers::notify_added(*entry, *actor);
    return handle;
}

}  // namespace sheaf

// Every loop runs over a copy, since a handler may add and release handlers.

#include "feature/extension_handlers.hpp"

#include "feature/request_counts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/world_access.hpp>

namespace sheaf::detail {
namespace {

void tell_extension(const ExtensionHandlers::Handler& handler, Actor& actor, std::string_view event) {
    run_callback(actor, "an extension handler", [&] { handler.function(actor, event); });
}

}  // namespace

void ExtensionHandlers::remove(const std::shared_ptr<Handler>& handler) {
    handler->released = true;
    std::erase(handlers_, handler);
    while (!handler->receivers.empty()) notify_removed(*handler, handler->receivers.rbegin()->first);
}

void ExtensionHandlers::notify_added(Handler& handler, Actor& actor) {
    if (handler.released || !ActorAccess::is_receiver(actor) || !actor.is_playing() || actor.is_destroying()) return;
    if (is_named_class(actor, handler.actor_class) &&
        handler.receivers.emplace(Lifecycle::serial(actor), actor).second) {
        tell_extension(handler, actor, ComponentManager::receiver_added);
    }
}

void ExtensionHandlers::notify_added(Actor& actor) {
    for (const auto& handler : std::vector(handlers_)) notify_added(*handler, actor);
}

void ExtensionHandlers::send(Actor& actor, std::string_view event) {
    for (const auto& handler : std::vector(handlers_)) {
        notify_added(*handler, actor);
        if (handler->receivers.contains(Lifecycle::serial(actor))) tell_extension(*handler, actor, event);
    }
}

void ExtensionHandlers::notify_removed(Actor& actor) {
    for (const auto& handler : std::vector(handlers_)) notify_removed(*handler, Lifecycle::serial(actor));
}

void ExtensionHandlers::notify_removed(Handler& handler, std::uint64_t serial) {
    const auto entry = handler.receivers.extract(serial);
    Actor* actor = entry.empty() ? nullptr : entry.mapped().get();
    if (actor != nullptr) tell_extension(handler, *actor, ComponentManager::receiver_removed);
}

}  // namespace sheaf::detail

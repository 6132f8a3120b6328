#pragma once

#include <sheaf/core/feature/component_manager.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace sheaf::detail {

/// The registered extension handlers. Each gets `receiver_removed` exactly once for each `receiver_added`.
class ExtensionHandlers {
public:
    struct Handler {
        std::string actor_class;
        ComponentManager::ExtensionHandler function;
        std::map<std::uint64_t, Ref<Actor>> receivers{};  ///< By serial number.
        bool released = false;
    };

    bool empty() const { return handlers_.empty(); }
    void add(std::shared_ptr<Handler> handler) { handlers_.push_back(std::move(handler)); }
    void remove(const std::shared_ptr<Handler>& handler);

    /// Sends `receiver_added`, if the actor is a playing receiver of the handler's class and was not reported before.
    static void notify_added(Handler& handler, Actor& actor);
    void notify_added(Actor& actor);
    void send(Actor& actor, std::string_view event);
    void notify_removed(Actor& actor);

private:
    static void notify_removed(Handler& handler, std::uint64_t serial);

    std::vector<std::shared_ptr<Handler>> handlers_;
};

}  // namespace sheaf::detail

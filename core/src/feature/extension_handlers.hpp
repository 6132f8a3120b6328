#pragma once

#include <sheaf/core/feature/component_manager.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace sheaf::detail {

/// The handlers that follow receivers. Each hears that a receiver is removed exactly if it heard that it was added.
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

    /// Tells a handler of an actor, unless it knows it, or that is not a playing receiver of its class.
    static void introduce(Handler& handler, Actor& actor);
    void introduce(Actor& actor);
    void send(Actor& actor, std::string_view event);
    void dismiss(Actor& actor);

private:
    static void dismiss(Handler& handler, std::uint64_t serial);

    std::vector<std::shared_ptr<Handler>> handlers_;
};

}  // namespace sheaf::detail

#include "object/lasting_callbacks.hpp"

#include "base/prune_if_full.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/subsystem/subsystem.hpp>
#include <sheaf/core/world/local_player.hpp>
#include <sheaf/core/world/world.hpp>

#include <set>
#include <utility>

namespace sheaf::detail {

bool outlives_reload(const Object& object) {
    return object.type().outer() == object.engine().outer() && !object.is_a<Actor>() && !object.is_a<World>() &&
           (is_engine_managed(object.type()) || object.is_a<LocalPlayer>() || object.is_a<Subsystem>());
}

void LastingCallbacks::note(const std::shared_ptr<Callback>& callback) {
    const Object* listener = callback->listener.object();
    // An object that is being constructed has no outer, and no engine.
    if (listener == nullptr || listener->outer() == nullptr || !outlives_reload(*listener)) return;
    EngineParts& parts = listener->engine().parts();
    if (parts.callback_depth == 0) return;
    std::vector<std::weak_ptr<Callback>>& noted = parts.lasting_callbacks.callbacks_;
    prune_if_full(noted, [&] { std::erase_if(noted, [](const auto& each) { return each.expired(); }); });
    noted.push_back(callback);
}

void LastingCallbacks::cancel_all() {
    std::set<const Object*> warned;
    for (const std::weak_ptr<Callback>& each : std::exchange(callbacks_, {})) {
        const std::shared_ptr<Callback> callback = each.lock();
        if (!callback || !callback->is_live()) continue;
        callback->cancelled = true;
        const Object& listener = *callback->listener.object();
        if (!warned.insert(&listener).second) continue;
        listener.engine().log().warn("the reload cancels the timers and subscriptions that the old code gave to " +
                                     listener.path() + "; give each to the object whose code it runs");
    }
}

}  // namespace sheaf::detail

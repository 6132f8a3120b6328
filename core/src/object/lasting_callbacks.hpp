#pragma once

#include <sheaf/core/object/object.hpp>
#include <sheaf/core/object/signal.hpp>

#include <memory>
#include <vector>

namespace sheaf::detail {

/// Whether a reload leaves the object in place, with the collection that it owns.
[[nodiscard]] bool outlives_reload(const Object& object);

/// The timers and subscriptions that the game's code has given to an object that outlives a reload. Their closures are
/// the old build's and may point into its objects, so a reload must cancel them.
class LastingCallbacks {
public:
    /// Call it for each new callback. It ignores those of other listeners, and those that are made outside any
    /// callback, which are the host program's.
    static void note(const std::shared_ptr<Callback>& callback);

    /// Warns once for each listener that had any.
    void cancel_all();

private:
    std::vector<std::weak_ptr<Callback>> callbacks_;
};

}  // namespace sheaf::detail

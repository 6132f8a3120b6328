#pragma once

#include <sheaf/core/base/time.hpp>
#include <sheaf/core/detail/class_key.hpp>
#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/export.hpp>

#include <functional>

namespace sheaf {

class Actor;

namespace detail {
SHEAF_CORE_API Actor* spawn_predicted(Actor* owner, const ClassKey& type, FunctionRef<void(Actor&)> initialise);
}

/// The last argument of the methods that `ClassBuilder::input`, `step` and `world_step` register.
struct Step {
    /// The length of the server's tick, on both sides.
    Seconds delta{0};
    /// True the first time that a side runs a tick. A client also runs ticks to preview a frame and to replay them
    /// after a correction, so start sounds and effects only if this is true. It is never true for another player's
    /// input, which a client only guesses.
    bool is_new = true;

    /// Spawns an actor on the authority, and at once on the client that owns `owner`. That client keeps its own object
    /// when the server's arrives, and removes it if the server made none. Null in a preview and on other clients.
    /// A replay runs `initialise` again on the same object, so it should only set values.
    template <class T>
    T* spawn_predicted(Actor* owner, const std::function<void(T&)>& initialise = {}) const {
        return static_cast<T*>(detail::spawn_predicted(owner, detail::key_of<T>(), [&](Actor& actor) {
            if (initialise) initialise(static_cast<T&>(actor));
        }));
    }
    template <class T>
    T* spawn_predicted(Actor& owner, const std::function<void(T&)>& initialise = {}) const {
        return spawn_predicted<T>(&owner, initialise);
    }
};

}  // namespace sheaf

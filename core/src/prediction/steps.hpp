#pragma once

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/world/actor.hpp>

#include <map>
#include <span>

namespace sheaf::detail {

struct InputState;
struct SmoothedState;
class UndoLog;

inline bool is_in_play(const Object& object) {
    return Lifecycle::stage(object) == LifeStage::started;
}

/// The object itself if it is an actor, else the one that it is in, else null.
inline Actor* actor_around(const Object& object) {
    return object.is_a<Actor>() ? static_cast<Actor*>(const_cast<Object*>(&object)) : object.find_outer<Actor>();
}

/// That of the actor around the object. Null if there is none, or it takes no input.
InputState* input_around(const Object& object);

/// Lists the objects that take part in steps, and runs one tick of those in the order that both sides share.
class Steps {
public:
    /// By serial, so in order of creation.
    using List = std::map<std::uint64_t, SmoothedState*>;

    void add(SmoothedState& state);
    void remove(const SmoothedState& state);

    [[nodiscard]] bool empty() const { return bodies_.empty() && with_world_step_.empty(); }
    /// Those with an input, a step or a predicted property.
    [[nodiscard]] const List& bodies() const { return bodies_; }
    [[nodiscard]] bool has_world_step() const { return !with_world_step_.empty(); }

    /// Runs the input steps of those bodies, and then their other steps. Each gets its actor's `InputState::current`.
    /// A client passes its `undo_log`.
    static void run_bodies(std::span<SmoothedState* const> bodies, const Step& step, UndoLog* undo_log);
    void run_world(const Step& step, UndoLog* undo_log) const;

private:
    List bodies_;
    List with_world_step_;
};

}  // namespace sheaf::detail

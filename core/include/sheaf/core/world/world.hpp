#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/subsystem/collection_owner.hpp>
#include <sheaf/core/subsystem/lifetimes.hpp>
#include <sheaf/core/world/level.hpp>

#include <functional>
#include <vector>

namespace sheaf {

namespace detail {
struct GameAccess;
}

/// A level being played. A game instance has one at a time.
class SHEAF_CORE_API World final : public Object, public CollectionOwner<WorldSubsystem> {
    SHEAF_CLASS(World, Object);

public:
    /// After any actor and its components have begun play, be it placed, spawned or replicated.
    Signal<Actor&> actor_began_play;
    /// Before any actor's `on_end_play`.
    Signal<Actor&, EndPlayReason> actor_ending_play;

    Level& level() const { return *level_; }
    /// Game time since this world was opened.
    Seconds time() const;

    /// Creates an actor. `initialise` runs before begin of play, and what it sets arrives with the actor.
    /// One that a client spawns stays on that client. Throws `std::invalid_argument` if the class cannot live here.
    template <class T>
    T& spawn(Actor* owner = nullptr, const std::function<void(T&)>& initialise = {}) {
        static_assert(std::is_base_of_v<Actor, T>, "spawn<T>() takes an actor class");
        return static_cast<T&>(spawn(class_for(detail::key_of<T>()), owner, as_initialiser<Actor>(initialise)));
    }
    template <class T>
    T& spawn(const std::function<void(T&)>& initialise) {
        return spawn<T>(nullptr, initialise);
    }
    Actor& spawn(const Class& type, Actor* owner = nullptr, const std::function<void(Actor&)>& initialise = {});

    /// No client sees this tick's change to one of these without the others', as far as it sees them at all. Each is an
    /// actor, a world or game-instance subsystem, or anything inside one. It does nothing on a client.
    template <class... Objects>
    void send_together(const Object& first, const Object& second, const Objects&... more) const {
        send_together(std::vector<const Object*>{&first, &second, &more...});
    }
    void send_together(const std::vector<const Object*>& objects) const;

    /// The actors that are a `T`, oldest first. This scans all actors, so keep a `Ref` to one that you use on each
    /// tick.
    template <class T = Actor>
    std::vector<T*> actors() const {
        return level().inners<T>();
    }
    /// The oldest actor that is a `T`, or null.
    template <class T>
    T* find_actor() const {
        return level().find_inner<T>();
    }

private:
    friend struct detail::GameAccess;

    void populate(const LevelDescription& description);
    void sheaf_life_ends(EndPlayReason reason) override;

    Ref<Level> level_;
    Seconds opened_at_{0};
};

}  // namespace sheaf

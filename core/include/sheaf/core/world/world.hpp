#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/subsystem/collection_owner.hpp>
#include <sheaf/core/subsystem/lifetimes.hpp>
#include <sheaf/core/world/level.hpp>

#include <functional>
#include <vector>

namespace sheaf {

/// A level being played, with any that are added to it. A game instance has one at a time.
class SHEAF_CORE_API World final : public Object, public CollectionOwner<WorldSubsystem> {
    SHEAF_CLASS(World, Object);

public:
    /// After any actor and its components have begun play, be it placed, spawned or replicated.
    Signal<Actor&> actor_began_play;
    /// Before any actor's `on_end_play`.
    Signal<Actor&, EndPlayReason> actor_ending_play;

    /// After an added level's actors have begun play, and before they end it. A client hears of those that it loads.
    Signal<Level&> level_added;
    Signal<Level&> level_removing;

    /// The main level.
    Level& level() const { return *level_; }
    /// The main level, then the added ones, oldest first.
    std::vector<Level*> levels() const;
    /// Null if the world has none of that name.
    Level* find_level(std::string_view name) const;

    /// Adds what `load_level` reads. Its actors begin play at once, and the clients that may see it load it meanwhile.
    /// Throws `std::invalid_argument` for a bad file or a name that is taken, and `std::logic_error` on a client.
    Level& add_level(std::string_view name_or_file, const LevelOptions& options = {});
    Level& add_level(const LevelDescription& description, const LevelOptions& options = {});
    /// All in it ends play at the end of the tick, with the reason `travel`. Throws as `add_level` does, also for the
    /// main level.
    void remove_level(Level& level);

    /// Game time since this world was opened.
    Seconds time() const;

    /// Creates an actor, in its owner's level or else the main one. `initialise` runs before begin of play, and what it
    /// sets arrives with the actor. One that a client spawns stays on that client. Throws `std::invalid_argument` if
    /// the class cannot live here.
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

    /// The actors of all levels that are a `T`, oldest first. This scans all actors, so keep a `Ref` to one that you
    /// use on each tick.
    template <class T = Actor>
    std::vector<T*> actors() const {
        std::vector<T*> matches;
        for (Object* each : find_actors(detail::key_of<T>(), false)) matches.push_back(static_cast<T*>(each));
        return matches;
    }
    /// The oldest actor that is a `T`, or null.
    template <class T>
    T* find_actor() const {
        if (added_.empty()) return level().find_inner<T>();
        const std::vector<Object*> oldest = find_actors(detail::key_of<T>(), true);
        return oldest.empty() ? nullptr : static_cast<T*>(oldest.front());
    }

private:
    friend struct detail::LevelAccess;

    /// With `first_only`, at most one from each level.
    std::vector<Object*> find_actors(const detail::ClassKey& key, bool first_only) const;
    void sheaf_life_ends(EndPlayReason reason) override;

    Ref<Level> level_;
    std::vector<Ref<Level>> added_;
    Seconds opened_at_{0};
};

}  // namespace sheaf

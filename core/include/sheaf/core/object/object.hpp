#pragma once

#include <sheaf/core/base/net_guid.hpp>
#include <sheaf/core/base/net_mode.hpp>
#include <sheaf/core/base/time.hpp>
#include <sheaf/core/detail/class_key.hpp>
#include <sheaf/core/detail/object_state.hpp>
#include <sheaf/core/detail/rpc.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/object/ref.hpp>
#include <sheaf/core/object/signal.hpp>
#include <sheaf/core/property/pending_answer.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf {

class Actor;
class Class;
class Engine;
class GameInstance;
class Log;
class Subsystem;
class SubsystemCollection;
class World;
template <class T>
class ClassBuilder;

/// The longest name of a package, a level, a placed actor or a default subobject.
inline constexpr std::size_t max_name_bytes = 255;

/// The base of everything that Sheaf creates. An object is owned by its outer and is destroyed with it.
///
/// A constructor may set members only: the class, the outer and the engine are known from `on_construct` on.
///
/// In a subclass, even a private member of a base hides any global of the same name. So in every class that a game can
/// derive from, the members that are not for the game start with `sheaf_` or `Sheaf`.
class SHEAF_CORE_API Object {
public:
    using Self = Object;
    static constexpr detail::ClassKey class_key = detail::ClassKey::root("Object");

    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;

    /// Its most derived class.
    const Class& type() const { return *sheaf_state_.type; }
    /// Its stable name if it has one; else `Class_GUID` if it replicates; else `Class_L` and a local number.
    std::string name() const;
    /// Names joined by `/`, outermost first. A replicated object's path is the same on every side.
    std::string path() const;

    template <class T>
    bool is_a() const {
        return sheaf_is_a(detail::key_of<T>());
    }
    bool is_a(const Class& base) const;

    /// Null only for a package.
    Object* outer() const { return sheaf_state_.outer; }
    /// The nearest outer that is a `T`, or null.
    template <class T>
    T* find_outer() const {
        return static_cast<T*>(sheaf_find_outer(detail::key_of<T>()));
    }
    /// The `T`s directly inside this object, oldest first. Those that are destroyed separately from it are skipped.
    template <class T = Object>
    std::vector<T*> inners() const {
        std::vector<T*> matches;
        const detail::ClassKey& key = detail::key_of<T>();
        for (Object* inner = sheaf_next_inner(key, nullptr); inner != nullptr; inner = sheaf_next_inner(key, inner)) {
            matches.push_back(static_cast<T*>(inner));
        }
        return matches;
    }
    /// The first of `inners<T>()`, or null.
    template <class T>
    T* find_inner() const {
        return static_cast<T*>(sheaf_next_inner(detail::key_of<T>(), nullptr));
    }
    /// The object of that name directly inside this one, or null.
    Object* find_inner(std::string_view name) const;

    Engine& engine() const;
    const Log& log() const;
    /// Null where this object is not within one.
    GameInstance* game_instance() const;
    World* world() const;

    /// The subsystem `T` of the nearest enclosing owner whose collection is for `T`'s family, or null.
    template <class T>
    T* find_subsystem() const {
        return static_cast<T*>(sheaf_find_subsystem(detail::key_of<T>()));
    }
    Subsystem* find_subsystem(std::string_view class_name) const;
    /// Null unless this object is a `CollectionOwner`.
    SubsystemCollection* owned_collection() const;

    /// Creates an object inside this one. It replicates if its class and this object do.
    /// `initialise` runs before any callback. Throws `std::invalid_argument` if the class cannot live here.
    template <class T>
    T& create_subobject(const std::function<void(T&)>& initialise = {}) {
        return static_cast<T&>(create_subobject(class_for(detail::key_of<T>()), as_initialiser<Object>(initialise)));
    }
    Object& create_subobject(const Class& type, const std::function<void(Object&)>& initialise = {});

    /// Makes `new_outer` the outer of this subobject, in the same actor or another, or the level of this actor. It and
    /// all inside it keep their GUIDs, their objects on clients and every `Ref`, and neither end nor begin again. A
    /// subsystem changes collections. Both actors are sent together, as by `World::send_together`. It replicates
    /// afterwards if its new outer does. Throws `std::invalid_argument` if it cannot live there, and `std::logic_error`
    /// for a client's copy. A placed actor becomes a spawned one, with new GUIDs.
    void move_to(Object& new_outer);

    /// An object directly inside this one has begun play or been initialised, or has moved here after that.
    [[nodiscard]] Signal<Object&>& inner_added() const;
    /// Such an object has ended, or has moved away. Each `inner_added` has exactly one of these.
    [[nodiscard]] Signal<Object&>& inner_removed() const;
    /// This object has moved, after it began. The argument is its previous outer.
    [[nodiscard]] Signal<Object&>& outer_changed() const;

    /// Marks this object, and all inside it, to end play and be freed at the end of the tick.
    /// Throws `std::logic_error` for a client's copy of a replicated object, and for the engine's own objects.
    void destroy();
    bool is_destroying() const { return sheaf_state_.stage >= detail::LifeStage::pending_destroy; }

    /// Whether its values came from a save or through a reload. An init that gives first values or first items asks
    /// this.
    bool is_restored() const { return sheaf_state_.is_restored; }

    /// On a client, every object is a `proxy` except the actors that the client spawned itself and their inners.
    NetRole role() const { return sheaf_state_.proxy ? NetRole::proxy : NetRole::authority; }
    bool has_authority() const { return !sheaf_state_.proxy; }
    /// Whether this instance replicates. That depends on its outer as well as its class.
    bool is_replicated() const { return sheaf_state_.replicated; }
    /// Zero until replication assigns this object an id.
    NetGuid net_guid() const { return sheaf_state_.guid; }

    /// Makes the RPC that `describe` listed for `Method`; throws `std::logic_error` if it listed none.
    template <auto Method, class... Args>
    CallResult call(Args&&... args) {
        return sheaf_route<Method>(nullptr, std::forward<Args>(args)...);
    }
    /// Makes a client or multicast RPC for one connection alone.
    template <auto Method, class... Args>
    CallResult call_on(Connection& connection, Args&&... args) {
        return sheaf_route<Method>(&connection, std::forward<Args>(args)...);
    }
    /// Makes the request that `describe` listed for `Method`; throws `std::logic_error` if it listed none.
    template <auto Method, class... Args>
    auto request(Args&&... args) {
        using Traits = detail::RequestTraits<decltype(Method)>;
        static_assert(std::is_invocable_v<decltype(Method), typename Traits::Owner&, Args...>,
                      "these arguments do not match the request's parameters");
        const typename Traits::Arguments arguments(std::forward<Args>(args)...);
        auto state = std::make_shared<detail::TypedRequestState<typename Traits::Value>>();
        detail::dispatch_request(*this, typeid(detail::MemberTag<Method>), &arguments, state);
        return PendingAnswer<typename Traits::Value>(std::move(state));
    }
    /// Inside a server RPC, a request or their validators, the calling connection. Null elsewhere, or if a dedicated
    /// server called. Of the players who share a link, it is the one who owns the actor, else the primary one.
    Connection* caller() const;

    /// Runs `callback` once after `delay` of game time, unless this object is destroyed first.
    Subscription set_timer(Seconds delay, std::function<void()> callback) const;
    /// Runs `callback` every `period`, at most once a tick, until this object is destroyed.
    Subscription set_repeating_timer(Seconds period, std::function<void()> callback) const;

protected:
    Object();
    virtual ~Object();

    /// The class, the outer and the default subobjects are in place. It runs for default objects too, whose
    /// timers and subscriptions never fire.
    virtual void on_construct() {}
    /// Just before the object is freed, inner objects first.
    virtual void on_destroy() {}
    /// On a client: the server's initial values are in place, and init or begin of play comes next.
    virtual void on_created_from_replication() {}
    /// On a client: the server destroyed this object, or it is no longer visible to this client.
    virtual void on_destroyed_from_replication() {}

    /// Throws `std::invalid_argument` if no loaded module has that class.
    const Class& class_for(const detail::ClassKey& key) const;

    template <class Base, class T>
    static std::function<void(Base&)> as_initialiser(const std::function<void(T&)>& initialise) {
        if (!initialise) return {};
        return sheaf_bind<Base>(&initialise, [](const void* function, Base& object) {
            (*static_cast<const std::function<void(T&)>*>(function))(static_cast<T&>(object));
        });
    }

private:
    friend struct detail::ClassAccess;
    friend class detail::Lifecycle;
    friend class detail::NetView;
    friend class detail::SaveView;

    // Run by `Lifecycle::start` and `Lifecycle::stop`. Sheaf's own classes override them to run the game's callbacks.
    virtual void sheaf_life_begins() {}
    virtual void sheaf_life_ends(EndPlayReason /*reason*/) {}
    /// The next object to search in `world` and `find_subsystem`. It is the outer, except that a level gives its world.
    virtual Object* sheaf_context_outer() const { return outer(); }

    bool sheaf_is_a(const detail::ClassKey& key) const;
    Object* sheaf_find_outer(const detail::ClassKey& key) const;
    Object* sheaf_next_inner(const detail::ClassKey& key, const Object* after) const;
    Object* sheaf_find_context(const detail::ClassKey& key) const;
    Subsystem* sheaf_find_subsystem(const detail::ClassKey& key) const;

    /// Independent of the spawned class, so that a game compiles `std::function`'s internals once and not for each.
    template <class Base>
    static std::function<void(Base&)> sheaf_bind(const void* function, void (*call)(const void*, Base&)) {
        return [function, call](Base& object) { call(function, object); };
    }

    template <auto Method, class... Args>
    CallResult sheaf_route(Connection* target, Args&&... args) {
        static_assert(std::is_invocable_v<decltype(Method), detail::OwnerOf<Method>&, Args...>,
                      "these arguments do not match the RPC's parameters");
        const detail::ArgumentsOf<Method> arguments(std::forward<Args>(args)...);
        return detail::dispatch_call(*this, typeid(detail::MemberTag<Method>), &arguments, target);
    }

    mutable detail::ObjectState sheaf_state_;
};

/// `object` as a `T`, or null if it is null or not a `T`.
template <class T>
T* cast(Object* object) {
    return object != nullptr && object->is_a<T>() ? static_cast<T*>(object) : nullptr;
}
template <class T>
const T* cast(const Object* object) {
    return object != nullptr && object->is_a<T>() ? static_cast<const T*>(object) : nullptr;
}

}  // namespace sheaf

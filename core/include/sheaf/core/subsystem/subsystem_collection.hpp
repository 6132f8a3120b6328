#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/subsystem/subsystem.hpp>

#include <array>
#include <memory_resource>
#include <span>
#include <vector>

namespace sheaf {

namespace detail {
struct CollectionAccess;
}

/// One owner's subsystems, at most one of each class. They tick in the order in which their inits finished and are
/// uninitialised in reverse. Every function may be called from inside a tick or a callback.
class SHEAF_CORE_API SubsystemCollection {
public:
    explicit SubsystemCollection(const detail::ClassKey& family);
    SubsystemCollection(const SubsystemCollection&) = delete;
    SubsystemCollection& operator=(const SubsystemCollection&) = delete;
    ~SubsystemCollection();

    Signal<Subsystem&> added;    ///< After its `on_init`, or after it has moved here.
    Signal<Subsystem&> removed;  ///< After its `on_uninit`, or after it has moved away.

    Object& owner() const;
    /// The base class of every subsystem that it may hold.
    const Class& family() const;
    const detail::ClassKey& family_key() const { return family_; }

    /// By default the collection is initialised at the owner's begin of play, ticked, and uninitialised at end of play.
    /// Call this in the owner's constructor to do those yourself. It is still uninitialised before the owner is freed.
    void drive_manually() { automatic_ = false; }
    bool is_automatic() const { return automatic_; }

    /// Creates each concrete class of the family and initialises all members. Does nothing if already initialised.
    void init();
    /// The same with only these classes. Throws `std::invalid_argument` for an abstract or foreign one.
    void init(std::span<const Class* const> classes);
    /// Ticks the subsystems whose interval has passed.
    void tick();
    /// Removes every subsystem. A client only uninitialises the replicated ones, and keeps them for the next `init`.
    void uninit();
    bool is_initialised() const { return initialised_; }

    /// The instance of exactly that class, created if there is none. It is initialised now, or else by `init`.
    /// Null for a replicated class on a client, and for a server-only or client-only class on the other side.
    /// Throws `std::invalid_argument` for an abstract or foreign class.
    Subsystem* add(const Class& type);
    /// Adds a subsystem made by the owner's `create_subobject`. If the collection already has one of its class, the new
    /// one is destroyed and the existing one is returned.
    Subsystem& add(Subsystem& subsystem);

    /// Uninitialises it now and destroys it. False if it is not here, or is a client's copy of a replicated one.
    bool remove(const Class& type);
    bool remove(Subsystem& subsystem);

    /// Fails, with the reason, if `Object::move_to` cannot bring a subsystem of this family here now.
    Result<void> check_transfer(const Subsystem& subsystem) const;

    /// The initialised instance of that class, else the first of a derived class, else null.
    Subsystem* find(const Class& type) const;
    Subsystem* find(const detail::ClassKey& key) const;
    /// The initialised subsystems, in tick order.
    std::vector<Subsystem*> all() const;

private:
    friend class Engine;
    friend class Subsystem;
    friend class detail::Lifecycle;
    friend struct detail::CollectionAccess;

    /// The class stands beside the instance, so that a search reads no other instance.
    struct Member {
        Subsystem* instance = nullptr;
        const Class* type = nullptr;
    };

    void check_class(const Class& type) const;
    bool may_create(const Class& type) const;
    bool wants(const Class& type) const;
    /// Whether it has been removed, and stays a member only until its last callbacks have run.
    bool is_leaving(const Subsystem& subsystem) const;
    Subsystem* instance_of(const Class& type) const;
    std::vector<const Class*> concrete_classes() const;
    std::vector<Subsystem*> teardown_order() const;

    Subsystem& create(const Class& type);
    /// For a class that `wants`.
    Subsystem& create_automatically(const Class& type);
    void hold(Subsystem& subsystem);
    /// Adds a subsystem that came by replication, in place of any other of its class.
    void adopt(Subsystem& subsystem);
    void initialise(Subsystem& subsystem);
    void uninitialise(Subsystem& subsystem);
    void release(Subsystem& subsystem);
    /// Hands a member to the collection of its new outer, as it is. It runs no callback.
    void transfer(Subsystem& subsystem, SubsystemCollection& target);
    /// These two emit their signals in pairs, whatever the handlers do to the subsystem.
    void announce_added(Subsystem& subsystem);
    void announce_removed(Subsystem& subsystem);
    Subsystem* require(const Class& type);
    /// Add and remove the subsystems of a module that loads or unloads after `init`.
    void add_from(const Object& package);
    void remove_from(const Object& package);

    void request_ticks();

    Object* owner_ = nullptr;
    detail::ClassKey family_;
    /// The first few members are stored in the collection itself, which spares `find` a cache miss.
    std::pmr::monotonic_buffer_resource member_memory_{&first_members_, sizeof first_members_};
    std::pmr::vector<Member> members_{&member_memory_};  ///< All of them, in order of arrival.
    std::array<Member, 4> first_members_;
    std::vector<Subsystem*> initialising_;  ///< The inits in progress, outermost first.
    std::vector<Subsystem*> active_;
    std::vector<Subsystem*> tick_order_;  ///< A copy of `active_`, which callbacks may change during a tick.
    bool automatic_ = true;
    bool initialised_ = false;
    bool ticking_ = false;
    bool listed_ = false;
};

}  // namespace sheaf

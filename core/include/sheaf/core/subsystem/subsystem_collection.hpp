#pragma once

#include <sheaf/core/subsystem/subsystem.hpp>

#include <span>
#include <vector>

namespace sheaf {

/// One owner's subsystems, at most one of each class. They tick in the order in which their inits finished and are
/// uninitialised in reverse. Every function may be called from inside a tick or a callback.
class SubsystemCollection {
public:
    explicit SubsystemCollection(const detail::ClassKey& family) : family_(family) {}
    SubsystemCollection(const SubsystemCollection&) = delete;
    SubsystemCollection& operator=(const SubsystemCollection&) = delete;
    ~SubsystemCollection() = default;

    Signal<Subsystem&> added;    ///< After its `on_init`.
    Signal<Subsystem&> removed;  ///< After its `on_uninit`.

    Object& owner() const;
    /// The base class of all that it may hold.
    const Class& family() const;
    const detail::ClassKey& family_key() const { return family_; }

    /// By default the owner inits it at begin of play, ticks it, and uninits it at end of play. Call this in the
    /// owner's constructor to do those yourself. It is still uninitialised before the owner is destroyed.
    void drive_manually() { automatic_ = false; }
    bool is_automatic() const { return automatic_; }

    /// Creates every concrete class of the family, then initialises those and all that it held. Does nothing twice.
    void init();
    /// The same with only these classes. Throws `std::invalid_argument` for an abstract or foreign one.
    void init(std::span<const Class* const> classes);
    /// Ticks the subsystems whose interval has passed.
    void tick();
    /// Removes every subsystem. A client goes on holding the replicated ones, for the next `init`.
    void uninit();
    bool is_initialised() const { return initialised_; }

    /// The instance of exactly that class, created if there is none. Before `init` it is only held.
    /// Null where this side may not create it: a client a replicated one, or either side the other's.
    /// Throws `std::invalid_argument` for an abstract or foreign class.
    Subsystem* add(const Class& type);
    /// Adds one made by the owner's `create_subobject`. If its class is taken, it is destroyed and the first is
    /// returned.
    Subsystem& add(Subsystem& subsystem);

    /// Uninitialises it now and destroys it. False if it is not here, or is a client's copy of a replicated one.
    bool remove(const Class& type);
    bool remove(Subsystem& subsystem);

    /// The initialised instance of that class, else the first of a derived class, else null.
    Subsystem* find(const Class& type) const;
    Subsystem* find(const detail::ClassKey& key) const;
    /// The initialised subsystems, in tick order.
    std::vector<Subsystem*> all() const;

private:
    friend class Engine;
    friend class Subsystem;
    friend class detail::Lifecycle;

    void check_class(const Class& type) const;
    bool may_create(const Class& type) const;
    bool wants(const Class& type) const;
    /// Whether the server has removed it, and it is held only until its last callbacks have run.
    bool is_leaving(const Subsystem& subsystem) const;
    Subsystem* instance_of(const Class& type) const;
    std::vector<const Class*> concrete_classes() const;
    std::vector<Subsystem*> teardown_order() const;

    Subsystem& create(const Class& type);
    void hold(Subsystem& subsystem);
    /// Adds a subsystem that came by replication, in place of any other of its class.
    void adopt(Subsystem& subsystem);
    void initialise(Subsystem& subsystem);
    void uninitialise(Subsystem& subsystem);
    void release(Subsystem& subsystem);
    Subsystem* require(const Class& type);
    /// These follow a module that loads or unloads after `init`.
    void add_from(const Object& package);
    void remove_from(const Object& package);

    void request_ticks();

    Object* owner_ = nullptr;
    detail::ClassKey family_;
    std::vector<Subsystem*> members_;       ///< All of them, in order of arrival.
    std::vector<Subsystem*> initialising_;  ///< The inits in progress, outermost first.
    std::vector<Subsystem*> active_;
    std::vector<Subsystem*> tick_order_;  ///< `active_` as the running tick found it.
    bool automatic_ = true;
    bool initialised_ = false;
    bool ticking_ = false;
    bool listed_ = false;
};

}  // namespace sheaf

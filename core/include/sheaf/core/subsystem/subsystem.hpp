#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/object/tickable.hpp>

#include <cstdint>

namespace sheaf {

namespace detail {
enum class SubsystemPhase : std::uint8_t { held, initialising, active, uninitialising };
}

/// An object that lives in its outer's collection, at most one of each class.
class SHEAF_CORE_API Subsystem : public Tickable {
    SHEAF_CLASS(Subsystem, Tickable);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    /// The collection that holds it, or null before it is added and after it is removed.
    SubsystemCollection* holder() const { return sheaf_holder_; }
    /// True from the start of `on_init` to the end of `on_uninit`.
    bool is_initialised() const { return sheaf_phase_ != detail::SubsystemPhase::held; }

protected:
    /// Called on the class default object. Return false to skip automatic creation, and creation by `require`.
    virtual bool should_create(const Object& /*outer*/) const { return true; }
    virtual void on_init() {}
    virtual void on_uninit() {}

    /// Initialises the sibling `T` first, creating it if need be, so that it also outlives this subsystem.
    /// Null if `T`'s `should_create` returns false, or if `T` is replicated and has not reached this client.
    /// Throws `std::logic_error`, naming the members, on a cycle.
    template <class T>
    T* require() {
        static_assert(std::is_base_of_v<Subsystem, T>, "require<T>() takes a subsystem");
        return static_cast<T*>(sheaf_require(class_for(detail::key_of<T>())));
    }

    /// Finds the collection through the outer and joins it.
    void on_created_from_replication() override;
    /// Leaves the collection.
    void on_destroyed_from_replication() override;

private:
    friend class SubsystemCollection;

    Subsystem* sheaf_require(const Class& type);
    void sheaf_request_ticks() override;
    void sheaf_life_ends(EndPlayReason reason) override;

    SubsystemCollection* sheaf_holder_ = nullptr;
    detail::SubsystemPhase sheaf_phase_ = detail::SubsystemPhase::held;
    bool sheaf_is_added_ = false;  ///< A collection has emitted `added` for it, and not yet `removed`.
};

/// The base of a Manager's subsystems. Derive one abstract class from it for each family.
class SHEAF_CORE_API GameSubsystem : public Subsystem {
    SHEAF_CLASS(GameSubsystem, Subsystem);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    /// The Manager, which is the outer. Null if that is not a `T`.
    template <class T = Object>
    T* manager() const {
        return cast<T>(outer());
    }
};

}  // namespace sheaf

#pragma once

#include <sheaf/core/base/math.hpp>
#include <sheaf/core/detail/input_step.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/property/replicated.hpp>
#include <sheaf/core/property/visibility.hpp>
#include <sheaf/core/world/component.hpp>
#include <sheaf/core/world/relevance.hpp>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf {

namespace detail {
struct ActorAccess;
struct ActorRelations;
}  // namespace detail

/// An object in a level, placed by its file or made by `World::spawn`. It is the unit of replication: a client always
/// sees an actor and its subobjects as the server had them at the end of one tick.
class SHEAF_CORE_API Actor : public Playable {
    SHEAF_CLASS(Actor, Playable);
    static void sheaf_describe(ClassBuilder<Self>& type);

public:
    // A subclass can list any of these again in its `describe` to quantise it differently.
    Replicated<Vec3> location = Vec3(0);  ///< Sent to 0.01, within 50,000 of the origin.
    Replicated<Rotator> rotation;         ///< Sent at 16 bits an angle.
    Replicated<Vec3> scale = Vec3(1);     ///< Sent to 0.01, up to 1,000.
    Replicated<Vec3> velocity = Vec3(0);  ///< Sent to 0.01, up to 5,000. Sheaf does not move the actor by it.

    /// Whether the level's file placed it.
    bool is_placed() const;

    /// The first component that is a `T`, or null.
    template <class T>
    T* component() const {
        static_assert(std::is_base_of_v<Component, T>, "component<T>() takes a component class");
        return find_inner<T>();
    }
    /// The components that are a `T`, oldest first.
    template <class T = Component>
    std::vector<T*> components() const {
        static_assert(std::is_base_of_v<Component, T>, "components<T>() takes a component class");
        return inners<T>();
    }
    /// Creates a component, which begins play at once if the actor has. See `create_subobject`.
    template <class T>
    T& add_component(const std::function<void(T&)>& initialise = {}) {
        static_assert(std::is_base_of_v<Component, T>, "add_component<T>() takes a component class");
        return create_subobject<T>(initialise);
    }
    /// Ends the component's play now and destroys it.
    void remove_component(Component& component);

    /// Starts replicating an object inside this actor, under a new GUID. Does nothing if it already replicates.
    /// Throws `std::invalid_argument`, naming the object, if it or its outer cannot be networked.
    void add_replicated_subobject(Object& subobject);
    /// Stops replicating a subobject and its inners. Clients destroy their copies, and the server keeps the original.
    void remove_replicated_subobject(Object& subobject);
    /// Overrides the visibility that the subobject's class gave it.
    void set_subobject_visibility(Object& subobject, Visibility visibility);
    void set_subobject_visibility(Object& subobject, const GroupOnly& group);

    /// Null on a client while the owner is not relevant.
    Actor* owner() const { return sheaf_owner_.get().get(); }
    /// The actor inherits its owning connection and its group from its owner. Throws on a cycle.
    void set_owner(Actor* owner);
    /// The connection that was set on this actor, or else on the nearest actor up its owner chain. Always null on a
    /// client.
    Connection* owning_connection() const;
    void set_owning_connection(Connection* connection);
    /// Whether this process's player owns it.
    bool is_locally_owned() const;
    /// Sets the input that the class's `input` step gets, until the next call or a change of owning connection.
    /// It takes effect in the owning player's process, or on the authority if no player owns the actor.
    /// Throws `std::logic_error` unless the class lists a step for this type.
    template <class Input>
    void set_input(Input input) {
        detail::hold_input(*this, typeid(Input), std::make_shared<Input>(std::move(input)));
    }
    /// Sets one member of the input for exactly one step, the next, however many frames come before it:
    /// `press_input(&Controls::jump)`. It takes effect where `set_input` does, and throws as that does.
    template <class Input, class Member>
    void press_input(Member Input::* member, std::type_identity_t<Member> value = true) {
        detail::press_input(*this, typeid(Input),
                            [member, value](void* input) { static_cast<Input*>(input)->*member = value; });
    }

    /// That player's client predicts this actor along with its own, for as long as it owns one that takes input. It
    /// then gets each of this actor's changes, whatever its update rate, and its inputs if it takes any. Throws
    /// `std::logic_error` on a client.
    void predict_for(const Connection& connection);
    void stop_predicting_for(const Connection& connection);
    /// Whether this side's steps advance it: always on the authority, and on a client while that predicts it.
    [[nodiscard]] bool is_simulated() const;

    /// From now on this actor moves and turns with `parent`, from where it is. `location` and `rotation` stay in the
    /// world's terms, and are set at the end of each tick. Clients draw it on the parent as they draw that. Throws
    /// `std::invalid_argument` on a cycle, and `std::logic_error` for a client's copy.
    void attach_to(Actor& parent);
    /// The same at a place in the parent's own terms. Call it again to move or turn it there.
    void attach_to(Actor& parent, Vec3 offset, Quat turn = Quat(1, 0, 0, 0));
    /// It stays where it is, as it does if its parent is destroyed.
    void detach_from_parent();
    /// Null if it has none, and on a client while that is not relevant.
    [[nodiscard]] Actor* attach_parent() const;

    /// The group, such as a team, that `Relevance::group` and `Visibility::group_only` refer to. It is inherited up the
    /// owner chain like `owning_connection`, and is empty if none is set. Only the authority knows it.
    std::string_view group() const;
    void set_group(std::string_view group);
    /// An actor also has one group of each kind that the game names, such as `party` and `guild`. Each is inherited in
    /// the same way, and an empty name clears it. Throws `std::invalid_argument` past `max_group_kinds`.
    void set_group(std::string_view kind, std::string_view group);
    [[nodiscard]] std::string_view group(std::string_view kind) const;

    Relevance relevance() const;
    /// Overrides the class's rule. Throws `std::invalid_argument` for a radius that is not positive and finite.
    void set_relevance(Relevance relevance);
    /// Makes this actor relevant to the connections that `leader` is relevant to. Throws on a cycle.
    void tie_relevance_to(Actor& leader);

protected:
    Actor();
    ~Actor() override;

    /// The filter for `Relevance::custom`. It must have no side effects.
    virtual bool is_relevant_to(const Connection& /*connection*/) const { return true; }

    /// Called on the authority when the owning connection changes. Called on a client when `is_locally_owned` changes,
    /// after the values that this reveals are in place. Also called on either side if the actor begins play locally
    /// owned.
    virtual void on_ownership_changed() {}
    /// On a client: the actor is no longer relevant. A spawned actor then ends play; a placed one keeps its last
    /// values.
    virtual void on_left_relevance() {}

    virtual void on_subobject_created_from_replication(Object& /*subobject*/) {}
    virtual void on_subobject_destroyed_from_replication(Object& /*subobject*/) {}

    // For Sheaf's own subclasses.
    void sheaf_life_begins() override;
    void sheaf_life_ends(EndPlayReason reason) override;

private:
    friend struct detail::ActorAccess;

    void sheaf_check_subobject(const Object& subobject, std::string_view action) const;

    detail::ActorRelations& sheaf_relations();
    Actor* sheaf_relevance_leader() const;
    void sheaf_check_leader(const Actor* leader) const;
    Actor* sheaf_parent() const;
    void sheaf_leave_owner();
    void sheaf_detach_from_owner();
    void sheaf_clear_relations();
    void sheaf_relations_changed();

    Replicated<Ref<Actor>> sheaf_owner_;
    bool sheaf_owned_by_this_client_ = false;  ///< On the authority: as of the last `on_ownership_changed`.
    bool sheaf_is_receiver_ = false;           ///< See `ComponentManager::add_receiver`.
    std::unique_ptr<detail::ActorRelations> sheaf_relations_;
};

}  // namespace sheaf

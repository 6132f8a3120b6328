#pragma once

#include <sheaf/core/feature/request_handle.hpp>
#include <sheaf/core/subsystem/lifetimes.hpp>
#include <sheaf/core/world/actor.hpp>

#include <functional>
#include <memory>
#include <string_view>

namespace sheaf {

/// Adds components to actors, and subsystems to Managers, that know nothing of them.
///
/// A request names its target class, whose module need not be loaded yet. It reaches the instances of that class and
/// its subclasses, now and later, in this world and the next. Requests are counted for each pair of classes, and
/// releasing the last removes what they added. What replicates is made by the authority alone.
class ComponentManager final : public GameInstanceSubsystem {
    SHEAF_CLASS(ComponentManager, GameInstanceSubsystem);

public:
    /// Gets `receiver_added`, then any named events, then `receiver_removed`.
    using ExtensionHandler = std::function<void(Actor& receiver, std::string_view event)>;
    static constexpr std::string_view receiver_added = "receiver_added";
    static constexpr std::string_view receiver_removed = "receiver_removed";

    /// Opts an actor in to requests, until it ends play. Call it from `on_construct` or `on_begin_play`; a
    /// `ModularActor` does so itself. Nothing is stored for a receiver that no request matches.
    static void add_receiver(Actor& actor);
    /// Opts it out early, and removes the components that it was given.
    static void remove_receiver(Actor& actor);
    /// Tells the extension handlers that match a receiver.
    static void send_event(Actor& receiver, std::string_view event);

    /// Each matching actor gets one such component, however many requests match it. One that is playing now gets it
    /// even if it is no receiver, with a warning. Throws `std::invalid_argument` if the classes do not fit.
    RequestHandle request_component(std::string_view actor_class, const Class& component_class);
    template <class ActorClass, class ComponentClass>
    RequestHandle request_component() {
        static_assert(std::is_base_of_v<Actor, ActorClass> && std::is_base_of_v<Component, ComponentClass>);
        return request_component(detail::key_of<ActorClass>().name, class_for(detail::key_of<ComponentClass>()));
    }

    /// The same for a subsystem and any owner of a collection; owners need not be receivers. Give the subsystem a
    /// `should_create` that returns false, or an owner that creates its whole family has it without any request.
    RequestHandle request_subsystem(std::string_view manager_class, const Class& subsystem_class);
    template <class ManagerClass, class SubsystemClass>
    RequestHandle request_subsystem() {
        static_assert(std::is_base_of_v<Subsystem, SubsystemClass>);
        return request_subsystem(detail::key_of<ManagerClass>().name, class_for(detail::key_of<SubsystemClass>()));
    }

    /// The handler hears of receivers that are playing already, and on release is told that those left are removed.
    RequestHandle add_extension_handler(std::string_view actor_class, ExtensionHandler handler);

private:
    struct Parts;

    ComponentManager();
    ~ComponentManager() override;

    static Parts* busy_parts(const Actor& actor);
    RequestHandle make_handle(std::function<void(Parts&)> release);

    std::unique_ptr<Parts> parts_;
};

}  // namespace sheaf

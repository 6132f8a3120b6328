#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/feature/request_handle.hpp>
#include <sheaf/core/subsystem/lifetimes.hpp>
#include <sheaf/core/world/actor.hpp>

#include <functional>
#include <memory>
#include <string_view>

namespace sheaf {

/// Adds components to actors, and subsystems to Managers, without those classes depending on them.
///
/// A request names its target class, whose module need not be loaded yet. It applies to all instances of that class and
/// its subclasses, present and future, and survives travel. Requests are reference-counted for each pair of classes,
/// and releasing the last one removes what they added. Only the authority adds replicated classes.
class SHEAF_CORE_API ComponentManager final : public GameInstanceSubsystem {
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
    /// Sends a named event to the extension handlers that match the receiver.
    static void send_event(Actor& receiver, std::string_view event);

    /// Each matching actor gets one such component, however many requests match it. An actor that is already playing
    /// gets it even if it is not a receiver, with a warning. Throws `std::invalid_argument` if the classes do not fit.
    RequestHandle request_component(std::string_view actor_class, const Class& component_class);
    template <class ActorClass, class ComponentClass>
    RequestHandle request_component() {
        static_assert(std::is_base_of_v<Actor, ActorClass> && std::is_base_of_v<Component, ComponentClass>);
        return request_component(detail::key_of<ActorClass>().name, class_for(detail::key_of<ComponentClass>()));
    }

    /// The same for a subsystem and the owner of a collection, which need not be a receiver. Make the subsystem's
    /// `should_create` return false, or owners will create it automatically without any request.
    RequestHandle request_subsystem(std::string_view manager_class, const Class& subsystem_class);
    template <class ManagerClass, class SubsystemClass>
    RequestHandle request_subsystem() {
        static_assert(std::is_base_of_v<Subsystem, SubsystemClass>);
        return request_subsystem(detail::key_of<ManagerClass>().name, class_for(detail::key_of<SubsystemClass>()));
    }

    /// The handler gets `receiver_added` for the receivers that are already playing, and `receiver_removed` for the
    /// remaining ones when the handle is released.
    RequestHandle add_extension_handler(std::string_view actor_class, ExtensionHandler handler);

private:
    struct Parts;

    ComponentManager();
    ~ComponentManager() override;

    static Parts* parts_if_active(const Actor& actor);
    RequestHandle make_handle(std::function<void(Parts&)> release);

    std::unique_ptr<Parts> parts_;
};

}  // namespace sheaf

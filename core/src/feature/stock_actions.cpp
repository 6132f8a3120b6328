#include "feature/stock_actions.hpp"

#include "feature/component_requests.hpp"
#include "feature/subsystem_requests.hpp"

#include <sheaf/core/world/engine.hpp>

namespace sheaf::detail {

void RequestAction::describe(ClassBuilder<Self>& type) {
    type.field<&Self::server_>("server").field<&Self::client_>("client");
}

Result<void> RequestAction::check_sides(const Class& added) const {
    const Side side = added.info().side;
    if (added.replicates() && !server_) {
        return Error{added.class_name() + " is replicated, so only the server can add it; drop server = false"};
    }
    if ((!server_ || side == Side::client) && (!client_ || side == Side::server)) {
        return Error{"`server` and `client` leave no side on which " + added.class_name() + " can exist"};
    }
    return {};
}

Result<void> RequestAction::on_activate() {
    const NetMode mode = engine().net_mode();
    if ((server_ && mode != NetMode::client) || (client_ && mode != NetMode::dedicated_server)) {
        handle_ = request(*find_subsystem<ComponentManager>());
    }
    return {};
}

void AddComponent::describe(ClassBuilder<Self>& type) {
    type.field<&Self::actor_>("actor").field<&Self::component_>("component");
}

Result<void> AddComponent::check() const {
    if (!actor_ || !component_) return Error{"it needs both `actor` and `component`"};
    const Class& added = *engine().find_class(component_.name());
    const Result<void> fit = ComponentRequests::check_fit(engine().find_class(actor_.name()), added);
    return fit ? check_sides(added) : fit;
}

RequestHandle AddComponent::request(ComponentManager& manager) const {
    return manager.request_component(actor_.name(), *engine().find_class(component_.name()));
}

void AddSubsystem::describe(ClassBuilder<Self>& type) {
    type.field<&Self::manager_>("manager").field<&Self::subsystem_>("subsystem");
}

Result<void> AddSubsystem::check() const {
    if (!manager_ || !subsystem_) return Error{"it needs both `manager` and `subsystem`"};
    const Class& added = *engine().find_class(subsystem_.name());
    const Result<void> fit = SubsystemRequests::check_fit(engine().find_class(manager_.name()), added);
    return fit ? check_sides(added) : fit;
}

RequestHandle AddSubsystem::request(ComponentManager& manager) const {
    return manager.request_subsystem(manager_.name(), *engine().find_class(subsystem_.name()));
}

}  // namespace sheaf::detail

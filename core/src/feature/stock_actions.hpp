#pragma once

#include <sheaf/core/feature/component_manager.hpp>
#include <sheaf/core/feature/feature_action.hpp>

namespace sheaf::detail {

/// An action that holds one request to the component manager, on the sides that its file chooses.
class RequestAction : public FeatureAction {
    SHEAF_CLASS(RequestAction, FeatureAction);
    static void describe(ClassBuilder<Self>& type);

protected:
    Result<void> check_sides(const Class& added) const;

private:
    virtual RequestHandle request(ComponentManager& manager) const = 0;
    Result<void> on_activate() override;
    void on_deactivate() override { handle_.release(); }

    bool server_ = true;
    bool client_ = true;
    RequestHandle handle_;
};

class AddComponent final : public RequestAction {
    SHEAF_CLASS(AddComponent, RequestAction);
    static void describe(ClassBuilder<Self>& type);

    Result<void> check() const override;
    RequestHandle request(ComponentManager& manager) const override;

    SoftClass<Actor> actor_;
    SubclassOf<Component> component_;
};

class AddSubsystem final : public RequestAction {
    SHEAF_CLASS(AddSubsystem, RequestAction);
    static void describe(ClassBuilder<Self>& type);

    Result<void> check() const override;
    RequestHandle request(ComponentManager& manager) const override;

    SoftClass<Object> manager_;
    SubclassOf<Subsystem> subsystem_;
};

}  // namespace sheaf::detail

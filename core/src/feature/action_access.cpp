#include "feature/feature.hpp"
#include "object/teardown_guard.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/world/engine.hpp>

namespace sheaf::detail {
namespace {

template <class Step>
auto catching(const Step& step) -> decltype(step()) {
    try {
        return step();
    } catch (const std::exception& error) {
        return Error{error.what()};
    }
}

}  // namespace

Result<FeatureAction*> ActionAccess::create(const Feature& feature, const Feature::Action& action, Object& outer) {
    return catching([&]() -> Result<FeatureAction*> {
        const Class* type = outer.engine().find_class(action.class_name);
        if (type == nullptr) return Error{"its module has been unloaded"};
        if (!type->can_exist_here()) return nullptr;
        auto& instance = static_cast<FeatureAction&>(Lifecycle::create(*type, outer));
        instance.feature_name_ = feature.name;
        action.settings.apply(instance, nullptr);
        return &instance;
    });
}

Result<void> ActionAccess::check(const FeatureAction& action) {
    return catching([&] { return action.check(); });
}

Result<void> ActionAccess::activate(FeatureAction& action) {
    return catching([&] {
        Lifecycle::start(action);
        return action.on_activate();
    });
}

void ActionAccess::deactivate(FeatureAction& action) {
    run_in_teardown(action, "on_deactivate", [&] { action.on_deactivate(); });
    discard(action);
}

void ActionAccess::discard(FeatureAction& action) {
    Lifecycle::doom(action, EndPlayReason::destroyed);
    Lifecycle::stop(action, EndPlayReason::destroyed);
}

}  // namespace sheaf::detail

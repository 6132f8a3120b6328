#include "feature/feature.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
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
        instance.sheaf_feature_name_ = feature.name;
        action.settings.apply(instance, nullptr);
        return &instance;
    });
}

Result<void> ActionAccess::check(const FeatureAction& action) {
    return catching([&] { return action.check(); });
}

Result<void> ActionAccess::activate(FeatureAction& action) {
    const ExceptionLog& exceptions = action.engine().parts().exceptions;
    const std::uint64_t before = exceptions.count();
    Result<void> outcome;
    const bool has_returned = run_callback(action, "on_activate", [&] {
        Lifecycle::start(action);
        // It runs again after a reload, so what it creates must be claimed like an init's.
        const OriginScope init(action.engine(), Origin::init);
        outcome = action.on_activate();
    });
    if (exceptions.count() == before) return outcome;

    // A nested callback, such as an added component's begin of play, may have thrown while `on_activate` itself
    // succeeded. That also fails the action, which must then be undone.
    Error error{exceptions.last_message()};
    if (has_returned && outcome) run_callback(action, "on_deactivate", [&] { action.on_deactivate(); });
    return error;
}

void ActionAccess::deactivate(FeatureAction& action) {
    run_callback(action, "on_deactivate", [&] { action.on_deactivate(); });
    discard(action);
}

void ActionAccess::discard(FeatureAction& action) {
    Lifecycle::mark_pending_destroy(action, EndPlayReason::destroyed);
    Lifecycle::stop(action, EndPlayReason::destroyed);
}

}  // namespace sheaf::detail

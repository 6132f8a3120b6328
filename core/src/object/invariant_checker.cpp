#include "object/invariant_checker.hpp"

#include "world/engine_parts.hpp"

#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/test_hooks.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::detail {

InvariantChecker::InvariantChecker(Engine& engine) : engine_(engine), is_enabled_(engine.options().strict) {}

void InvariantChecker::check_all() {
    const ClassRegistry& classes = engine_.parts().classes;
    const auto has_invariants = [](const Class* type) { return !type->info().invariants.empty(); };
    if (std::ranges::none_of(classes.classes(), has_invariants)) return;
    for (const Package* package : engine_.packages()) check_in(*package);
}

void InvariantChecker::check_in(const Object& object) {
    const NetView view(object);
    if (view.is_class_default() || object.is_destroying()) return;
    const auto* subsystem = cast<Subsystem>(&object);
    if (subsystem != nullptr ? subsystem->is_initialised() : view.has_started()) {
        for (const Invariant& invariant : object.type().info().invariants) {
            bool holds = true;
            run_callback(object, invariant.name, [&] { holds = invariant.holds(object); });
            if (!holds) report(object, invariant);
        }
    }
    for_each_inner(object, [this](const Object& inner) { check_in(inner); });
}

void InvariantChecker::report(const Object& object, const Invariant& invariant) {
    const std::string& class_name = object.type().class_name();
    if (!reported_.emplace(class_name, invariant.name).second) return;
    const std::string line =
        fmt::format("{}: the invariant \"{}\" of {} is broken", object.path(), invariant.name, class_name);
    EngineParts& parts = engine_.parts();
    parts.exceptions.keep_for_tests(line);
    if (parts.observer != nullptr) parts.observer->on_invariant_broken(object, invariant.name, line);
    engine_.options().strict ? engine_.fail(line) : engine_.log().error(line);
}

}  // namespace sheaf::detail

#include "base/raise.hpp"
#include "base/scope_exit.hpp"

#include <sheaf/core/content/level_check.hpp>
#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/engine.hpp>

namespace sheaf {

void LevelReport::add(Finding finding) {
    findings.push_back(std::move(finding));
}

LevelReport LevelCheck::run_all(Engine& engine, const LevelDescription& level) {
    using detail::Lifecycle;
    Editor* editor = engine.editor();
    if (editor == nullptr) detail::raise<std::logic_error>("level checks run only in an engine that is an editor");
    detail::require_safe_point(engine, "check a level");

    auto& world = static_cast<World&>(Lifecycle::create(engine.class_of<World>(), *editor, "World"));
    const detail::ScopeExit destroy_world([&] {
        Lifecycle::mark_pending_destroy(world, EndPlayReason::quit);
        Lifecycle::free_pending_destroy(engine);
    });
    detail::LevelAccess::build_main(world, level);
    detail::LevelAccess::replicate(world.level());

    LevelReport report;
    for (LevelCheck* each : editor->subsystems<LevelCheck>()) {
        try {
            each->check(world, report);
        } catch (const std::exception& error) {
            report.error(fmt::format("the check {} threw: {}", each->type().class_name(), error.what()));
        }
    }
    return report;
}

}  // namespace sheaf

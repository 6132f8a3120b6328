#include "reload_follower.hpp"

#include <sheaf/core/detail/module_reload.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::detail {

namespace {

Result<ModuleDefinition> find_build(const Engine& engine, const ClientOptions& options, const ModuleDefinition& own,
                                    const ReloadedModule& theirs) {
    if (own.build != 0 && own.build == theirs.build) return own;
    if (options.find_rebuilt_module) {
        Result<ModuleDefinition> given = options.find_rebuilt_module(own.name);
        if (given && given->name != own.name) return Error{"find_rebuilt_module gave the module " + given->name};
        return given;
    }
    // A build for another platform has another hash, so any new one will do. The schema is checked afterwards.
    Result<ModuleDefinition> rebuilt = load_rebuilt_module(engine, own.name, theirs.build);
    if (rebuilt && rebuilt->describe == own.describe) return Error{own.source + " is still the old one"};
    return rebuilt;
}

}  // namespace

Error cannot_follow_reload(const std::string& module, const std::string& cause) {
    return {fmt::format("the server has reloaded the module {}, and this client needs the new build too, but {}",
                        module, cause)};
}

Result<std::vector<ModuleDefinition>> find_reloaded_modules(const Engine& engine, const ClientOptions& options,
                                                            const Sync& sync, std::uint32_t epoch) {
    std::vector<ModuleDefinition> found;
    for (const ModuleDefinition& own : engine.modules()) {
        const auto theirs = std::ranges::find(sync.reloaded, own.name, &ReloadedModule::name);
        if (theirs == sync.reloaded.end() || theirs->reloaded_in <= epoch) continue;
        const Result<ModuleDefinition> rebuilt =
            theirs->changed_in <= epoch ? own : find_build(engine, options, own, *theirs);
        if (!rebuilt) return cannot_follow_reload(own.name, rebuilt.error());
        found.push_back(*rebuilt);
    }
    if (found.empty()) found.emplace_back();
    return found;
}

std::vector<ModuleDefinition> find_modules_rebuilt_since_start(const Engine& engine, const ClientOptions& options,
                                                               const Sync& sync) {
    std::vector<ModuleDefinition> found;
    for (const ModuleDefinition& own : engine.modules()) {
        const auto theirs = std::ranges::find(sync.reloaded, own.name, &ReloadedModule::name);
        if (theirs == sync.reloaded.end()) continue;
        const Result<ModuleDefinition> rebuilt = find_build(engine, options, own, *theirs);
        if (rebuilt && rebuilt->describe != own.describe) found.push_back(*rebuilt);
    }
    return found;
}

}  // namespace sheaf::detail

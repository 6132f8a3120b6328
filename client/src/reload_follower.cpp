#include "reload_follower.hpp"

#include <sheaf/core/detail/module_reload.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::detail {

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
        if (theirs->changed_in <= epoch || (own.build != 0 && own.build == theirs->build)) {
            found.push_back(own);
            continue;
        }
        // A build for another platform has another hash, so any new one will do. The schema is checked afterwards.
        const Result<ModuleDefinition> rebuilt =
            options.find_rebuilt_module ? options.find_rebuilt_module(own.name) : load_rebuilt_module(engine, own.name);
        if (!rebuilt) return cannot_follow_reload(own.name, rebuilt.error());
        if (rebuilt->name != own.name || rebuilt->describe == own.describe)
            return cannot_follow_reload(
                own.name, own.source.empty() ? "it has only the old one" : own.source + " is still the old one");
        found.push_back(*rebuilt);
    }
    if (found.empty()) found.emplace_back();
    return found;
}

}  // namespace sheaf::detail

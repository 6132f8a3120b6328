#pragma once

#include <sheaf/client/client_options.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/host/control_message.hpp>

#include <vector>

namespace sheaf::detail {

/// The builds that this client must load to follow the server's reloads since `epoch`. There is at least one, which has
/// no name if the client has none of those modules. An error tells the player why the client cannot stay.
Result<std::vector<ModuleDefinition>> find_reloaded_modules(const Engine& engine, const ClientOptions& options,
                                                            const Sync& sync, std::uint32_t epoch);

/// For the first sync. The client may have started before a reload or after it, so this gives only the builds that are
/// new to it. Whether it fits the server is then left to the schema check, as at any join.
std::vector<ModuleDefinition> find_modules_rebuilt_since_start(const Engine& engine, const ClientOptions& options,
                                                               const Sync& sync);

/// The same sentence for a build that it has and cannot load.
Error cannot_follow_reload(const std::string& module, const std::string& cause);

}  // namespace sheaf::detail

#pragma once

#include <sheaf/core/base/result.hpp>
#include <sheaf/core/export.hpp>
#include <sheaf/core/object/module.hpp>

#include <cstdint>
#include <memory>
#include <string_view>

namespace sheaf::detail {

/// Reads a loaded module's file again. Gives the build that is loaded already if the file has not changed. A client
/// names the server's `build`, and gets that one if a copy of it is left, though the file has been rebuilt again since.
SHEAF_CORE_API Result<ModuleDefinition> load_rebuilt_module(const Engine& engine, std::string_view name,
                                                            std::uint64_t build = 0);

/// Replaces a module under a running game. Every object but the game instance and the players ends, and is made again
/// from the new classes with its values and its GUID. On a client the world and all that replicates just end.
///
/// Call the three steps in order, between ticks.
class ModuleReload {
public:
    virtual ~ModuleReload() = default;

    /// Ends the objects and replaces the classes. After an error the old classes are back, and `rebuild` must still
    /// run.
    virtual Result<void> tear_down() = 0;
    virtual void rebuild() = 0;
};

/// The first step. It tries the module, its tables, the levels and the features in an engine of its own, so an error
/// leaves the game as it was. A definition with no name replaces no module.
SHEAF_CORE_API Result<std::unique_ptr<ModuleReload>> prepare_reload(Engine& engine, const ModuleDefinition& rebuilt);

}  // namespace sheaf::detail

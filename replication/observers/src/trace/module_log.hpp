#pragma once

#include <sheaf/core/object/object.hpp>
#include <sheaf/observers/trace_sink.hpp>

#include <cstdint>

namespace sheaf::detail {

/// Writes a `module_loaded` event for each module. It lists what the other records do not tell of the module's classes:
/// their calls, and the classes that have no instance.
class ModuleLog {
public:
    ModuleLog(const Engine& engine, TraceSink& trace) : engine_(engine), trace_(trace) {}

    /// Describes the modules that are new since the last call.
    void update(std::uint64_t tick);

private:
    const Engine& engine_;
    TraceSink& trace_;
    std::uint64_t next_serial_ = 0;  ///< The packages with lower serials have been described.
};

}  // namespace sheaf::detail

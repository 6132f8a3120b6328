#pragma once

#include <sheaf/core/export.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace sheaf {

class Engine;

namespace detail {

struct FileReport {
    /// The file's values in canonical form. Empty if the file could not be read.
    std::string summary;
    // Each is a line that begins with the file's name.
    std::vector<std::string> warnings;
    std::vector<std::string> errors;
};

/// Reads a level file and runs the editor's level checks, loads a feature file with its module and dependencies, or
/// reads a table. No game starts.
SHEAF_CORE_API FileReport check_file(Engine& editor_engine, std::string_view path);

}  // namespace detail
}  // namespace sheaf

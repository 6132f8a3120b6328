#include "content/library_file.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/content/module_file.hpp>
#include <sheaf/core/detail/bundled_module.hpp>
#include <sheaf/os/os.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace sheaf {
namespace {

/// The library that holds this code, and not its hidden copy, or in a static build the program.
std::filesystem::path file_holding(const void* code) {
    return detail::can_load_module_files() ? detail::original_of(os::library_holding(code)) : os::program_file();
}

Result<void> check_library_file(const std::filesystem::path& file) {
    std::ifstream in(file, std::ios::binary);
    std::error_code problem;
    const std::uint64_t size = std::filesystem::file_size(file, problem);
    if (!in || problem) return Error{"it cannot be read"};
    const os::LibraryFile kind = os::inspect_library(in, size);
    if (kind == os::LibraryFile::whole) return {};
    return Error{kind == os::LibraryFile::truncated ? "it is cut short" : "it is not a shared library"};
}

Result<ModuleDefinition> load_library(const std::filesystem::path& file) try {
    void* entry = os::load_library_symbol(file, "sheaf_module_entry", detail::original_of(file).parent_path());
    if (entry == nullptr) return Error{"it does not export sheaf_module_entry"};
    ModuleDefinition definition;
    reinterpret_cast<void (*)(ModuleDefinition*)>(entry)(&definition);
    return definition;
} catch (const std::runtime_error& error) {
    return Error{error.what()};
}

Result<ModuleDefinition> open_module(std::string_view path) {
    if (!detail::can_load_module_files())
        return Error{"this program is linked statically; link the game in with sheaf_add_programs"};

    std::error_code problem;
    const std::filesystem::path file = std::filesystem::canonical(path, problem);
    if (problem == std::errc::no_such_file_or_directory || path.empty()) return Error{"there is no such file"};
    if (problem) return Error{problem.message()};
    if (!std::filesystem::is_regular_file(file, problem)) return Error{"it is not a file"};

    // A linker may be writing the file. This comes before the check, so the copy is of a whole file or is refused.
    const auto [built_for, hash] = detail::scan_library(file);
    if (const Result<void> library = check_library_file(file); !library) return Error{library.error()};
    if (built_for.empty()) return Error{"it is not a Sheaf module; build it with sheaf_add_module and a SHEAF_MODULE"};
    if (built_for != version()) {
        return Error{
            fmt::format("it was built for Sheaf SDK version {}, but this is {}; rebuild it", built_for, version())};
    }
    if (const Result<void> fresh = detail::check_links_no_reloaded(file); !fresh) return Error{fresh.error()};

    // If the program or another module links a library of this name, that one's code would run for any other build.
    const bool is_linked = std::ranges::any_of(os::loaded_libraries(), [&](const std::filesystem::path& each) {
        return each.filename() == file.filename() && detail::original_of(each) == each;
    });
    const Result<std::filesystem::path> copy = detail::private_copy_of(file, hash);
    if (!copy) return Error{copy.error()};
    Result<ModuleDefinition> definition = load_library(*copy);
    if (!definition) return definition;
    definition->file = file.string();
    definition->source = std::filesystem::absolute(path, problem).string();
    definition->build = is_linked ? 0 : hash;
    return definition;
}

}  // namespace

Result<ModuleDefinition> load_module_file(std::string_view path) {
    Result<ModuleDefinition> definition = open_module(path);
    if (definition) return definition;
    return Error{printable(fmt::format("cannot load the module {}: {}", path, definition.error()))};
}

Result<ModuleDefinition> detail::load_module_build(const ModuleDefinition& loaded, std::uint64_t build) {
    const std::optional<std::filesystem::path> copy = find_private_copy(loaded.file, build);
    Result<ModuleDefinition> definition = copy ? load_library(*copy) : Error{};
    if (!definition) return load_module_file(loaded.source);
    definition->file = loaded.file;
    definition->source = loaded.source;
    definition->build = build;
    return definition;
}

bool detail::can_load_module_files() {
#ifdef SHEAF_IS_STATIC
    return false;
#else
    return true;
#endif
}

std::string detail::bundled_module_file(std::string_view name) {
    const std::filesystem::path libraries = file_holding(reinterpret_cast<const void*>(&open_module)).parent_path();
    const std::filesystem::path built = libraries / os::library_file_name(name);
    const std::filesystem::path installed = libraries / "sheaf" / built.filename();
    std::error_code ignored;
    return (std::filesystem::exists(installed, ignored) ? installed : built).string();
}

ModuleDefinition detail::module_in_file(const char* name, void (*describe)(ModuleBuilder&), const char* target) {
    const std::filesystem::path library = file_holding(reinterpret_cast<const void*>(describe));
    const std::filesystem::path content = library.parent_path() / (std::string(target) + ".content");
    std::error_code ignored;
    return {name, describe, std::filesystem::is_directory(content, ignored) ? content.string() : "", library.string()};
}

}  // namespace sheaf

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/content/module_file.hpp>
#include <sheaf/core/detail/bundled_module.hpp>
#include <sheaf/os/os.hpp>

#include <fmt/format.h>

#include <fstream>

namespace sheaf {
namespace {

/// The library that holds this code, or in a static build the program.
std::filesystem::path file_holding(const void* code) {
    return detail::can_load_module_files() ? os::library_holding(code) : os::program_file();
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

Result<void*> load_entry_point(const std::filesystem::path& file) try {
    if (void* entry = os::load_library_symbol(file, "sheaf_module_entry")) return entry;
    return Error{"it does not export sheaf_module_entry"};
} catch (const std::runtime_error& error) {
    return Error{error.what()};
}

/// The SDK version in the file's stamp, or empty. The file is scanned rather than loaded, because loading would run its
/// static constructors, and a module for another version may fail to load on a missing symbol.
std::string stamped_version(const std::filesystem::path& file) {
    constexpr std::string_view prefix = SHEAF_DETAIL_STAMP_PREFIX;
    constexpr std::size_t longest_version = 32;
    constexpr std::size_t chunk_bytes = std::size_t{1} << 16U;

    std::ifstream in(file, std::ios::binary);
    std::string window;
    std::string chunk(chunk_bytes, '\0');
    while (in.read(chunk.data(), chunk_bytes).gcount() > 0) {
        window.append(chunk, 0, static_cast<std::size_t>(in.gcount()));
        for (std::size_t at = window.find(prefix); at != std::string::npos; at = window.find(prefix, at + 1)) {
            const std::string_view rest = std::string_view(window).substr(at + prefix.size(), longest_version);
            const std::size_t end = rest.find('\0');
            if (end != 0 && end != std::string_view::npos) return std::string(rest.substr(0, end));
        }
        window.erase(0, window.size() - std::min(window.size(), prefix.size() + longest_version));
    }
    return {};
}

Result<ModuleDefinition> open_module(std::string_view path) {
    if (!detail::can_load_module_files())
        return Error{"this program is linked statically; link the game in with sheaf_add_programs"};

    std::error_code problem;
    const std::filesystem::path file = std::filesystem::canonical(path, problem);
    if (problem == std::errc::no_such_file_or_directory || path.empty()) return Error{"there is no such file"};
    if (problem) return Error{problem.message()};
    if (!std::filesystem::is_regular_file(file, problem)) return Error{"it is not a file"};
    if (const Result<void> library = check_library_file(file); !library) return Error{library.error()};

    const std::string built_for = stamped_version(file);
    if (built_for.empty()) return Error{"it is not a Sheaf module; build it with sheaf_add_module and a SHEAF_MODULE"};
    if (built_for != version()) {
        return Error{
            fmt::format("it was built for Sheaf SDK version {}, but this is {}; rebuild it", built_for, version())};
    }

    const Result<void*> entry = load_entry_point(file);
    if (!entry) return Error{entry.error()};
    ModuleDefinition definition;
    reinterpret_cast<void (*)(ModuleDefinition*)>(*entry)(&definition);
    return definition;
}

}  // namespace

Result<ModuleDefinition> load_module_file(std::string_view path) {
    Result<ModuleDefinition> definition = open_module(path);
    if (definition) return definition;
    return Error{printable(fmt::format("cannot load the module {}: {}", path, definition.error()))};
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

#include "content/library_file.hpp"

#include "base/scope_exit.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/os/os.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <string_view>

namespace sheaf::detail {
namespace {

namespace fs = std::filesystem;

/// Visits the file in pieces that overlap by so many bytes.
void for_each_window(const fs::path& file, std::size_t overlap, FunctionRef<void(std::string_view)> visit) {
    constexpr std::size_t chunk_bytes = std::size_t{1} << 16U;
    std::ifstream in(file, std::ios::binary);
    std::string window;
    std::string chunk(chunk_bytes, '\0');
    while (in.read(chunk.data(), chunk_bytes).gcount() > 0) {
        window.append(chunk, 0, static_cast<std::size_t>(in.gcount()));
        visit(window);
        window.erase(0, window.size() - std::min(window.size(), overlap));
    }
}

// A copy of `libgame.so` is `.libgame.so.build-HASH`. One that is for a process with an earlier build has its symbols
// made private, and ends in `-next`.
//
// On Windows that is the name of a folder, and the copy in it keeps the name `game.dll`. Under any other name, a module
// that imports `game.dll` would load the original as well, with statics of its own, and would lock it.
constexpr std::string_view copy_infix = ".build-";
constexpr std::string_view later_suffix = "-next";

std::string prefix_of_copies(const fs::path& file) {
    return fmt::format(".{}{}", file.filename().string(), copy_infix);
}

fs::path path_of_copy(const fs::path& file, std::uint64_t hash, bool is_later) {
    const fs::path entry =
        file.parent_path() / fmt::format("{}{:016x}{}", prefix_of_copies(file), hash, is_later ? later_suffix : "");
    return os::links_by_file_name() ? entry / file.filename() : entry;
}

/// What stands for a copy beside its original: the copy itself, or its folder.
fs::path entry_of_copy(const fs::path& copy) {
    return os::links_by_file_name() ? copy.parent_path() : copy;
}

/// In a folder such as /tmp, another user could have put anything under a copy's name.
bool is_trusted_copy(const fs::path& copy) {
    std::error_code ignored;
    return (fs::status(copy.parent_path(), ignored).permissions() & fs::perms::sticky_bit) == fs::perms::none &&
           fs::is_regular_file(copy, ignored);
}

bool is_whole_copy(const fs::path& copy, const fs::path& file) {
    std::error_code ignored;
    return is_trusted_copy(copy) && fs::file_size(copy, ignored) == fs::file_size(file, ignored);
}

/// The newest few stay. A debugger needs the file of a build that is running, and a client may be some builds behind.
void remove_old_copies(const fs::path& file) {
    constexpr std::size_t kept_copies = 4;
    const std::string prefix = prefix_of_copies(file);
    std::multimap<fs::file_time_type, fs::path> copies;
    std::error_code problem;
    std::error_code ignored;
    for (fs::directory_iterator entry(file.parent_path(), problem), end; !problem && entry != end;
         entry.increment(problem)) {
        if (entry->path().filename().string().starts_with(prefix) && entry->path().extension() != ".part")
            copies.emplace(entry->last_write_time(ignored), entry->path());
    }
    while (copies.size() > kept_copies) {
        const fs::path entry = copies.extract(copies.begin()).mapped();
        if (os::links_by_file_name()) fs::remove(entry / file.filename(), ignored);
        fs::remove(entry, ignored);
    }
}

/// Gives false if the folder cannot be written. The copy appears whole or not at all.
Result<bool> make_copy(const fs::path& file, std::uint64_t hash, bool is_later) {
    const fs::path copy = path_of_copy(file, hash, is_later);
    const fs::path partial = fmt::format("{}-{:x}.part", entry_of_copy(copy).string(), std::random_device()());
    const ScopeExit tidy([&] {
        std::error_code ignored;
        fs::remove(partial, ignored);
    });
    std::error_code problem;
    if (!fs::copy_file(file, partial, problem)) return false;
    if (scan_library(partial).hash != hash) return Error{"it changed while it was being read"};
    if (is_later) os::make_symbols_private(partial);
    if (os::links_by_file_name()) fs::create_directory(copy.parent_path(), problem);
    fs::rename(partial, copy, problem);
    // Another process may have made the same copy meanwhile, and Windows does not replace one that is loaded.
    return !problem || is_whole_copy(copy, file);
}

}  // namespace

LibraryScan scan_library(const fs::path& file) {
    constexpr std::string_view prefix = SHEAF_DETAIL_STAMP_PREFIX;
    constexpr std::size_t longest_version = 32;
    LibraryScan scan;
    for_each_window(file, prefix.size() + longest_version, [&](std::string_view window) {
        scan.hash = (scan.hash * 0x100000001b3 + std::hash<std::string_view>()(window)) | 1U;
        for (std::size_t at = window.find(prefix); at != std::string::npos && scan.sdk_version.empty();
             at = window.find(prefix, at + 1)) {
            const std::string_view rest = window.substr(at + prefix.size(), longest_version);
            if (const std::size_t end = rest.find('\0'); end != std::string::npos)
                scan.sdk_version = rest.substr(0, end);
        }
    });
    return scan;
}

bool links_library(const fs::path& file, const fs::path& needed) {
    const std::string name = needed.filename().string() + '\0';
    bool is_found = false;
    for_each_window(file, name.size(), [&](std::string_view window) {
        // It must not be the end of a longer name.
        for (std::size_t at = window.find(name, 1); at != std::string::npos; at = window.find(name, at + 1)) {
            const auto before = static_cast<unsigned char>(window[at - 1]);
            is_found = is_found || (std::isalnum(before) == 0 && before != '_' && before != '-');
        }
    });
    return is_found && file.filename() != needed.filename();
}

fs::path original_of(const fs::path& library) {
    const fs::path entry = entry_of_copy(library);
    const std::string name = entry.filename().string();
    const std::size_t end = name.rfind(copy_infix);
    if (!name.starts_with('.') || end == 0 || end == std::string::npos) return library;
    return entry.parent_path() / name.substr(1, end - 1);
}

std::optional<fs::path> find_private_copy(const fs::path& file, std::uint64_t hash) {
    const fs::path first = path_of_copy(file, hash, false);
    const fs::path later = path_of_copy(file, hash, true);
    for (const fs::path& loaded : os::loaded_libraries()) {
        if (loaded == first || loaded == later) return loaded;
    }
    return is_trusted_copy(later) ? std::optional(later) : std::nullopt;
}

Result<fs::path> private_copy_of(const fs::path& file, std::uint64_t hash) {
    bool is_later = false;
    for (const fs::path& loaded : os::loaded_libraries()) {
        if (loaded == file || loaded == path_of_copy(file, hash, false) || loaded == path_of_copy(file, hash, true))
            return loaded;
        is_later = is_later || original_of(loaded).filename() == file.filename();
    }

    const fs::path copy = path_of_copy(file, hash, is_later);
    if (is_whole_copy(copy, file)) {
        std::error_code ignored;
        fs::last_write_time(entry_of_copy(copy), fs::file_time_type::clock::now(), ignored);
        return copy;
    }
    const Result<bool> is_made = make_copy(file, hash, is_later);
    if (!is_made) return Error{is_made.error()};
    if (!*is_made) return file;
    remove_old_copies(file);
    return copy;
}

Result<void> check_links_no_reloaded(const fs::path& file) {
    std::set<std::string> reloaded;
    for (const fs::path& loaded : os::loaded_libraries()) {
        const fs::path original = original_of(loaded);
        if (original != loaded && entry_of_copy(loaded).string().ends_with(later_suffix))
            reloaded.insert(original.filename().string());
    }
    for (const std::string& name : reloaded) {
        if (links_library(file, name))
            return Error{fmt::format("it links {}, and would get the build from before the reload; restart", name)};
    }
    return {};
}

}  // namespace sheaf::detail

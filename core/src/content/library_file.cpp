#include "content/library_file.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/object/module.hpp>
#include <sheaf/os/os.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <random>
#include <string_view>
#include <vector>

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

void remove_other_builds(const fs::path& folder, const std::string& prefix, const std::string& kept) {
    std::error_code problem;
    std::error_code ignored;
    for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end; entry.increment(problem)) {
        const std::string name = entry->path().filename().string();
        if (name.starts_with(prefix) && !name.starts_with(kept)) fs::remove(entry->path(), ignored);
    }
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
    for_each_window(file, name.size(),
                    [&](std::string_view window) { is_found = is_found || window.find(name) != std::string::npos; });
    return is_found && file.filename() != needed.filename();
}

Result<fs::path> private_copy_of(const fs::path& file, std::uint64_t hash) {
    const std::string prefix = "." + file.filename().string() + ".build-";
    const std::string first_name = fmt::format("{}{:016x}", prefix, hash);
    const fs::path folder = file.parent_path();
    bool has_earlier_build = false;
    for (const fs::path& loaded : os::loaded_libraries()) {
        const std::string name = loaded.filename().string();
        if (loaded == file || (loaded.parent_path() == folder && name.starts_with(first_name))) return loaded;
        has_earlier_build = has_earlier_build || name.starts_with(prefix) || loaded.filename() == file.filename();
    }

    const fs::path copy = folder / (has_earlier_build ? first_name + "-next" : first_name);
    std::error_code problem;
    // In a folder such as /tmp, another user could have put anything under that name.
    const bool is_shared = (fs::status(folder, problem).permissions() & fs::perms::sticky_bit) != fs::perms::none;
    if (!is_shared && fs::is_regular_file(copy, problem)) return copy;

    const fs::path partial = fmt::format("{}-{:x}.part", (folder / first_name).string(), std::random_device()());
    const bool is_copied = fs::copy_file(file, partial, problem);
    const bool has_changed = is_copied && scan_library(partial).hash != hash;
    if (is_copied && !has_changed) {
        if (has_earlier_build) os::make_symbols_private(partial);
        fs::rename(partial, copy, problem);
    }
    const bool is_in_place = is_copied && !has_changed && !problem;
    fs::remove(partial, problem);
    if (has_changed) return Error{"it changed while it was being read"};
    if (is_in_place) remove_other_builds(folder, prefix, first_name);
    return is_in_place ? copy : file;
}

}  // namespace sheaf::detail

#include "module_watcher.hpp"

#include <sheaf/os/os.hpp>

#include <fstream>
#include <utility>

namespace sheaf::detail {
namespace {

constexpr NetTime watch_interval{0.05};
constexpr NetTime rest_of_whole_file{0.1};
/// A linker may pause in mid-file. A file that stays broken is reported in the end, so that its error is logged.
constexpr NetTime rest_of_broken_file{2};

bool is_whole_library(const std::string& file, std::uintmax_t size) {
    std::ifstream in(file, std::ios::binary);
    return in && os::inspect_library(in, size) == os::LibraryFile::whole;
}

}  // namespace

std::optional<ModuleWatcher::Stamp> ModuleWatcher::stamp_of(const std::string& file) {
    std::error_code no_time;
    std::error_code no_size;
    const Stamp stamp{std::filesystem::last_write_time(file, no_time), std::filesystem::file_size(file, no_size)};
    return no_time || no_size ? std::nullopt : std::optional(stamp);
}

std::vector<std::string> ModuleWatcher::poll(const Engine& engine, NetTime now) {
    std::vector<std::string> changed;
    if (now < next_poll_) return changed;
    next_poll_ = now + watch_interval;
    for (const ModuleDefinition& module : engine.modules()) {
        if (module.source.empty()) continue;
        // A file that is seen for the first time counts as changed, since it may have been after it was loaded.
        Watched& watched = files_[module.source];
        const std::optional<Stamp> stamp = stamp_of(module.source);
        if (std::exchange(watched.stamp, stamp) != stamp) watched.changed_at = now;
        if (!stamp || !watched.changed_at) continue;
        const NetTime rest = now - *watched.changed_at;
        if (rest < rest_of_whole_file || (rest < rest_of_broken_file && !is_whole_library(module.source, stamp->size)))
            continue;
        watched.changed_at.reset();
        changed.push_back(module.name);
    }
    return changed;
}

}  // namespace sheaf::detail

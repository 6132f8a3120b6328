#pragma once

#include <sheaf/core/world/engine.hpp>
#include <sheaf/net/detail/net_time.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

/// Notices when the files of an engine's modules change, by their sizes and times.
class ModuleWatcher {
public:
    /// The modules whose files have changed and come to rest. It names each change once.
    std::vector<std::string> poll(const Engine& engine, NetTime now);

private:
    struct Stamp {
        std::filesystem::file_time_type time{};
        std::uintmax_t size = 0;

        bool operator==(const Stamp&) const = default;
    };
    struct Watched {
        std::optional<Stamp> stamp{};  ///< Empty while the file is missing.
        std::optional<NetTime> changed_at{};
    };

    static std::optional<Stamp> stamp_of(const std::string& file);

    std::map<std::string, Watched> files_;
    NetTime next_poll_ = NetTime::min();
};

}  // namespace sheaf::detail

#pragma once

#include <sheaf/core/base/log.hpp>

#include <set>
#include <string>

namespace sheaf::detail::replay {

/// Warns once of each thing in a replay that the game cannot match.
class Mismatches {
public:
    explicit Mismatches(const Log& log) : log_(log) {}

    /// `sentence` may hold text from the file.
    void warn(const std::string& sentence) {
        constexpr std::size_t most_warnings = 1000;
        constexpr std::size_t most_bytes = 1000;
        if (said_.size() >= most_warnings) return;
        const auto [said, is_new] = said_.insert(printable(sentence.substr(0, most_bytes)));
        if (!is_new) return;
        log_.warn(*said);
        if (said_.size() == most_warnings) log_.warn("the replay differs from the game in more ways than are listed");
    }
    void skip(const std::string& what, const std::string& why) { warn("the replay skips " + what + ": " + why); }

private:
    const Log& log_;
    std::set<std::string> said_;
};

}  // namespace sheaf::detail::replay

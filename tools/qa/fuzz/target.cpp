#include "target.hpp"

#include <sheaf/core/base/log.hpp>

#include <algorithm>
#include <stdexcept>

namespace sheaf::fuzz {

const std::vector<Target>& all_targets() {
    static const std::vector<Target> targets{
        archive_target(),          level_target(),          feature_target(),          trace_target(),
        replay_target(),           client_packets_target(), client_handshake_target(), server_packets_target(),
        server_handshake_target(), access_target(),         resume_target(),           save_target(),
    };
    return targets;
}

const Target* find_target(std::string_view name) {
    const auto found = std::ranges::find(all_targets(), name, &Target::name);
    return found != all_targets().end() ? &*found : nullptr;
}

void require(bool condition, std::string_view finding) {
    if (!condition) throw std::logic_error(printable(finding));
}

void require_plain_text(std::string_view text) {
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        if (printable(line) != line) require(false, "a control character was let through: " + std::string(line));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
    }
}

}  // namespace sheaf::fuzz

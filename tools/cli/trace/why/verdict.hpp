#pragma once

#include <optional>
#include <string>
#include <vector>

namespace sheaf::trace {

struct Verdict {
    std::optional<bool> has;  ///< Nothing if the traces cannot tell.
    std::string cause;        ///< One word, for scripts.
    std::string text;
    std::vector<std::string> notes{};  ///< Sentences that help to read it.
};

/// What keeps something from a client.
struct Obstacle {
    std::string cause;   ///< As in a `Verdict`.
    std::string reason;  ///< A clause that can follow "because".
};

}  // namespace sheaf::trace

#pragma once

#include "why/match_index.hpp"
#include "why/timeline.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace sheaf::trace {

/// What the client's own trace says about a question.
struct ClientEvidence {
    void read(const Content& content, const Question& question, const MatchIndex& index);

    bool is_present = false;
    std::set<std::uint64_t> packets;                    ///< Those that brought it a bunch of the subject's actor.
    std::map<std::string, NetGuid> pending_references;  ///< By property.
    std::set<std::uint64_t> joints;                     ///< Those that it has applied.
    bool is_filtered = false;
    Timeline timeline;
};

}  // namespace sheaf::trace

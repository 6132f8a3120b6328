#pragma once

#include "why/match_index.hpp"
#include "why/timeline.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace sheaf::trace {

/// What the client's own trace says about an object or a value.
struct ClientEvidence {
    /// Takes the records of the question's connection.
    void read(const Content& content, const Question& question, const MatchIndex& index);
    /// Whether what it does not show did not happen.
    [[nodiscard]] bool is_complete() const { return is_present && !is_filtered; }
    /// A sentence that sums up the corrections. Empty if there were none.
    [[nodiscard]] std::string describe_corrections(const std::string& client) const;

    bool is_present = false;
    std::set<std::uint64_t> packets;                    ///< Those that brought it a bunch of the subject's actor.
    std::map<std::string, NetGuid> pending_references;  ///< By property.
    std::set<std::uint64_t> joints;                     ///< Those that it has applied.
    std::map<std::string, Event> local_writes;          ///< Those that still stand, by property.
    std::uint64_t corrections = 0;
    std::optional<Event> last_correction;
    bool is_filtered = false;
    Timeline timeline;

private:
    void read_life(const Event& event, const std::string& client);
    void read_reference(const Event& decision, const std::string& client, const MatchIndex& index);
    void read_write(const Event& event, const std::string& client);
    void read_correction(const Event& event, const std::string& client);
};

}  // namespace sheaf::trace

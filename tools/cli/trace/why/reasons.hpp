#pragma once

#include "why/match_index.hpp"

#include <string>

namespace sheaf::trace {

/// A member of the record as text, or `?`.
std::string figure_in(const Event& record, std::string_view member);

// Each gives a clause that can follow "because", with no full stop.

/// For a `decision` about relevance, whichever way it went.
std::string relevance_reason(const Event& decision, const std::string& client, const MatchIndex& index);
std::string condition_reason(const Event& decision, const std::string& client);
std::string schedule_reason(const Event& decision, const std::string& client, const MatchIndex& index);
/// For an object that does not replicate.
std::string local_reason(const TracedObject& object, const std::string& client);

}  // namespace sheaf::trace

#pragma once

#include "why/match_index.hpp"

#include <sheaf/core/base/result.hpp>

#include <string_view>

namespace sheaf::trace {

// These resolve the names in a question. An error gives the likely cause, or the nearest names.

/// An empty name stands for the only player.
Result<TracedPlayer> find_player(const MatchIndex& index, std::string_view name);
/// `subject` is an object, or `OBJECT.NAME` for one of its properties or calls. The result points into the index.
Result<Question> find_subject(const MatchIndex& index, std::string_view subject, const TracedPlayer& player);

}  // namespace sheaf::trace

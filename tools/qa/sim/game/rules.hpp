#pragma once

#include "game/piece.hpp"

#include <utility>
#include <vector>

namespace sim {

/// The combined relevance rules that the game uses, each with its terms multiplied out by hand.
const std::vector<std::pair<sheaf::Relevance, std::vector<Term>>>& combined_rules();

/// A restored piece has lost the game's notes of its visibility, its leader and its terms. This reads them from what
/// Sheaf has restored, which the check of a restart compares with the notes at the save.
void read_restored_rules(Piece& piece);

/// The piece's leader. One that was out of play may have returned from the save as another object.
const sheaf::Ref<sheaf::Actor>& present_leader(Piece& piece);

}  // namespace sim

#include "own_game.hpp"

#include <stdexcept>

namespace sheaf::program {

bool play_own_game(const OwnGameOptions& /*options*/, const std::function<void(const std::string&)>& /*print*/) {
    throw std::invalid_argument("name a game with --module FILE");
}

}  // namespace sheaf::program

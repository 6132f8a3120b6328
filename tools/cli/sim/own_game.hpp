#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace sheaf::program {

/// What `sheaf-sim` takes when it is given no module.
struct OwnGameOptions {
    std::uint64_t first_seed = 1;
    std::uint64_t last_seed = 1;
    unsigned jobs = 1;
    std::size_t threads = 1;
    std::string trace_folder{};
    bool traces_all = false;
    std::string program{};  ///< For the command that replays a seed.
};

/// Checks Sheaf's promises in its own test game, and returns whether they held. Inside another project Sheaf does not
/// build that game, and this throws `std::invalid_argument`.
bool play_own_game(const OwnGameOptions& options, const std::function<void(const std::string&)>& print);

}  // namespace sheaf::program

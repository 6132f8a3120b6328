#include "run/workers.hpp"

namespace sim {

void play_in_workers(std::uint64_t first, std::uint64_t last, unsigned /*jobs*/,
                     const std::function<Outcome(std::uint64_t)>& play,
                     const std::function<void(std::uint64_t, const Outcome&)>& take) {
    for (std::uint64_t seed = first;; ++seed) {
        take(seed, play(seed));
        if (seed == last) return;
    }
}

}  // namespace sim

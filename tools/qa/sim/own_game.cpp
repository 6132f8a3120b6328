#include "own_game.hpp"

#include "run/batch.hpp"

namespace sheaf::program {

bool play_own_game(const OwnGameOptions& options, const std::function<void(const std::string&)>& print) {
    const sim::Batch batch{.first_seed = options.first_seed,
                           .last_seed = options.last_seed,
                           .jobs = options.jobs,
                           .threads = options.threads,
                           .trace_folder = options.trace_folder,
                           .traces_all = options.traces_all,
                           .program = options.program};
    return sim::run_batch(batch, print) == 0;
}

}  // namespace sheaf::program

#include "workers/forked.hpp"

#include <sheaf/testing/detail/workers.hpp>

#include <utility>

namespace sheaf::detail::simulation {

void run_in_workers(std::uint64_t first, std::uint64_t last, [[maybe_unused]] const WorkerOptions& options,
                    const Work& work, const TakeReport& take) {
#ifdef SHEAF_HAS_FORKED_WORKERS
    if (options.isolation != Isolation::none) return run_in_forked_workers(first, last, options, work, take);
#endif
    for (std::uint64_t seed = first;; ++seed) {
        WorkerReport report;
        work(seed, [&](std::string_view message) { report.messages.emplace_back(message); });
        if (!take(seed, std::move(report)) || seed == last) return;
    }
}

}  // namespace sheaf::detail::simulation

#pragma once

#include <sheaf/core/base/time.hpp>
#include <sheaf/testing/export.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail::simulation {

enum class Isolation : std::uint8_t {
    none,
    /// For Sheaf's own code. A process plays many seeds, keeps its output, and exits normally, so that sanitizers
    /// report.
    shared_process,
    /// For a game's code, which may keep global state, print and crash at will. Each seed gets a fresh process, with
    /// bounded memory, no core file, and its output captured.
    fresh_process,
};

struct WorkerOptions {
    Isolation isolation = Isolation::fresh_process;
    unsigned jobs = 1;
    /// The CPU time that may pass between two messages. A worker that sleeps gets twelve times that in real time.
    Seconds hang_limit{300};
};

/// What became of one seed.
struct WorkerReport {
    enum class End : std::uint8_t { finished, crashed, hung };

    /// All that it sent, also before a crash.
    std::vector<std::string> messages{};
    End end = End::finished;
    /// Of a crash, as in `Segmentation fault` or `exit code 3`.
    std::string cause{};
    /// The end of what a fresh process printed.
    std::string output{};
};

using SendMessage = std::function<void(std::string_view)>;
using Work = std::function<void(std::uint64_t seed, const SendMessage& send)>;
/// Returns whether to go on.
using TakeReport = std::function<bool(std::uint64_t seed, WorkerReport report)>;

/// Runs `work` for each seed from `first` to `last`, and `take` in this process for each report, in the order of the
/// seeds. Only Linux has child processes for it: elsewhere any isolation is `none`. Throws `std::system_error` if it
/// cannot start a process.
SHEAF_TESTING_API void run_in_workers(std::uint64_t first, std::uint64_t last, const WorkerOptions& options,
                                      const Work& work, const TakeReport& take);

}  // namespace sheaf::detail::simulation

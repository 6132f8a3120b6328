#pragma once

#include <sheaf/core/base/time.hpp>
#include <sheaf/observers/export.hpp>
#include <sheaf/replication/detail/observer.hpp>

#include <cstdint>
#include <memory>
#include <string>

namespace sheaf::detail {

struct RecorderOptions {
    std::string file;
    double tick_rate = 0;
    Seconds checkpoint_interval{0};
};

/// Saves what an authority commits as a replay. Attach it before the game starts.
/// If the file cannot be written any more, it warns once and does nothing from then on.
class ReplayRecorder : public AuthorityObserver {
public:
    /// For the host, after each `Authority::commit`. `tick` counts the ticks that have been played.
    virtual void write_tick(std::uint64_t tick) = 0;
    /// Marks the file as complete, and stops.
    virtual void finish() = 0;
};

/// Throws `std::invalid_argument` if the file cannot be created.
SHEAF_OBSERVERS_API std::unique_ptr<ReplayRecorder> make_replay_recorder(const RecorderOptions& options);

}  // namespace sheaf::detail

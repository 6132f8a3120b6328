#pragma once

#include <sheaf/core/base/time.hpp>

#include <cstdint>
#include <memory>
#include <sheaf/replication/detail/observer.hpp>
#include <string>

namespace sheaf {

class Engine;

namespace detail {

struct RecorderOptions {
    std::string file;
    double tick_rate = 0;
    Seconds checkpoint_interval{0};
};

/// Saves what an authority commits as a replay. Attach it before the game starts.
/// If the file cannot be written any more, it warns once and does nothing from then on.
class ReplayRecorder final : public AuthorityObserver {
public:
    /// Throws `std::invalid_argument` if the file cannot be created.
    ReplayRecorder(Engine& engine, const RecorderOptions& options);
    ReplayRecorder(const ReplayRecorder&) = delete;
    ReplayRecorder& operator=(const ReplayRecorder&) = delete;
    ~ReplayRecorder() override;

    /// For the host, after each `Authority::commit`. `tick` counts the ticks that have been played.
    void write_tick(std::uint64_t tick);
    /// Marks the file as complete, and stops.
    void finish();

    void on_attached(const AuthorityView& view) override;
    void on_multicast(const Object& object, const Rpc& rpc, const void* arguments) override;
    void on_captured() override;

private:
    class Session;
    std::unique_ptr<Session> session_;  ///< Null once the recording has stopped.
};

}  // namespace detail
}  // namespace sheaf

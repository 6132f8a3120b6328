#pragma once

#include <sheaf/net/task_system.hpp>
#include <sheaf/server/server.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace sheaf::bench {

/// Times the part of a server's tick that packs, encrypts and sends. It is the server's task system, and passes the
/// tasks on to the built-in thread pool. That part starts when the server first uses the task system after the tick's
/// gameplay, if only to ask for its concurrency, and lasts to the end of the tick. A tick in which the server has
/// made a packet before that is not timed, since a part of the work would be missed.
class SendTimer final : public TaskSystem {
public:
    SendTimer(std::size_t threads, std::size_t expected_ticks);

    /// Call it once, before the server's first tick.
    void watch(const Server& server);
    /// Call it right after each of the server's ticks.
    void end_tick();
    /// The median of the ticks since the last call, or 0 if none could be timed.
    double take_median_ms();

    std::size_t concurrency() const override;
    void run(std::size_t count, const std::function<void(std::size_t)>& task) override;

private:
    void note_use() const;

    std::unique_ptr<TaskSystem> pool_;
    const Server* server_ = nullptr;
    /// How many packets the server had made by this tick's gameplay. Empty before that, and once sending has started.
    mutable std::optional<std::uint64_t> packets_before_;
    mutable std::optional<double> start_ms_;
    std::vector<double> times_;
};

}  // namespace sheaf::bench

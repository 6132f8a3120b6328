#pragma once

#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/net/task_system.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

namespace sheaf::bench {

/// Times the part of a server's tick that packs, encrypts and sends. It is the server's task system, and passes the
/// tasks on to the built-in thread pool. That part starts when the server first uses the task system after the tick's
/// gameplay, if only to ask for its concurrency, and lasts to the end of the tick.
class SendTimer final : public TaskSystem {
public:
    SendTimer(std::size_t threads, std::size_t expected_ticks);

    /// Lets the game tell it when each tick's gameplay runs.
    void watch(const GameInstance& game);
    /// Call it right after each of the server's ticks.
    void end_tick();
    /// The median of the ticks since the last call, or 0 if the server did not use the task system in them.
    double take_median_ms();

    std::size_t concurrency() const override;
    void run(std::size_t count, const std::function<void(std::size_t)>& task) override;

private:
    void note_use() const;

    std::unique_ptr<TaskSystem> pool_;
    bool is_past_gameplay_ = false;
    mutable std::optional<double> start_ms_;
    std::vector<double> times_;
};

}  // namespace sheaf::bench

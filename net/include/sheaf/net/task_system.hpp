#pragma once

#include <sheaf/net/export.hpp>

#include <cstddef>
#include <functional>

namespace sheaf {

/// The threads on which a server packs, encrypts and sends. Implement it to run that work on your game's own job
/// system. The tasks never call game code.
class SHEAF_NET_API TaskSystem {
public:
    virtual ~TaskSystem() = default;

    /// How many tasks can run at once, counting the calling thread. It must be at least 1, and must not change.
    [[nodiscard]] virtual std::size_t concurrency() const = 0;

    /// Calls `task` once with each number below `count`, on any threads and in any order, and returns when all have
    /// finished. `count` is at most `concurrency()`. The tasks never throw, and never wait for one another.
    /// `run` itself must not throw. It is called only by the thread that ticks, waits for or destroys the server.
    virtual void run(std::size_t count, const std::function<void(std::size_t)>& task) = 0;
};

}  // namespace sheaf

#pragma once

#include "journal/trace_journal.hpp"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

namespace sheaf::detail {

/// Writes a journal's frames to a trace as they come. If it falls behind, it leaves ticks out and says so.
class JournalFollower {
public:
    /// What the console asks for. It takes effect between two frames.
    struct Command {
        FramePosition position = 0;
        std::uint64_t tick = 0;
        std::optional<TraceFilter> filter{};
        std::optional<bool> is_on{};
        /// With `is_on`: a new tracer starts at this position, and describes the match by itself.
        bool has_new_tracer = false;
    };

    /// With `may_skip` false it writes every frame that the journal still has, however late.
    JournalFollower(TraceJournal& journal, TraceWriter& trace, bool may_skip)
        : journal_(journal), trace_(trace), may_skip_(may_skip), has_stopped_(trace.has_stopped()) {}

    // Any thread may call these three.
    void push(Command command);
    /// Writes all that the journal has so far, and returns once that is in the file.
    void catch_up();
    /// Whether the trace can no longer be written.
    [[nodiscard]] bool has_stopped() const { return has_stopped_; }
    /// Once it has stopped: the cause, unless the writer has logged it.
    [[nodiscard]] const std::string& failure() const { return failure_; }

private:
    using Clock = std::chrono::steady_clock;

    /// Returns false if there is nothing to do.
    bool step();
    /// Runs those that are due, and returns the position of the next.
    FramePosition run_commands();
    void run(Command command);
    [[nodiscard]] bool is_overdue(const TraceFrame& frame) const;
    void skip_to_newest(std::uint64_t first_missing);
    void write(const TraceFrame& frame);
    void describe(std::uint64_t tick);

    TraceJournal& journal_;
    TraceWriter& trace_;
    const bool may_skip_;
    std::atomic<bool> has_stopped_;

    std::mutex commands_mutex_;
    std::deque<Command> commands_;

    std::mutex mutex_;  ///< Guards the trace and the rest.
    FrameDecoder decoder_;
    FramePosition next_ = 0;
    bool is_on_ = false;
    std::optional<std::uint64_t> next_tick_;  ///< The first that it has not written, where that is known.
    Clock::time_point described_at_;
    std::string failure_;
};

}  // namespace sheaf::detail

#include "journal/journal_follower.hpp"

#include <algorithm>
#include <exception>
#include <utility>

namespace sheaf::detail {
namespace {

/// It bounds what a crash loses, and how long the end of a match waits for its trace.
constexpr std::chrono::seconds longest_lag{10};

}  // namespace

void JournalFollower::push(Command command) {
    const std::scoped_lock lock(commands_mutex_);
    commands_.push_back(std::move(command));
}

void JournalFollower::catch_up() {
    const std::scoped_lock lock(mutex_);
    if (has_stopped_) return;
    try {
        while (!trace_.has_stopped() && step()) journal_.keep_from(next_);
    } catch (const std::exception& error) {
        failure_ = error.what();
    }
    if (!trace_.has_stopped() && failure_.empty()) return;
    journal_.keep_from(TraceJournal::nobody_waits);
    has_stopped_ = true;
}

bool JournalFollower::step() {
    // A command is pushed before the frames that follow it, so none is missed if the size is read first.
    const FramePosition size = journal_.size();
    const FramePosition until = std::min(size, run_commands());
    if (next_ >= until) return false;
    if (!is_on_) {
        next_ = journal_.skip(decoder_, next_, until);
        next_tick_.reset();
        return true;
    }

    const SharedFrame frame = journal_.frame_at(next_);
    if (!frame || is_overdue(*frame)) {
        skip_to_newest(frame ? frame->first_tick : next_tick_.value_or(decoder_.mirror().tick));
        return true;
    }
    write(*frame);
    return true;
}

void JournalFollower::write(const TraceFrame& frame) {
    decoder_.write(frame, trace_);
    ++next_;
    next_tick_ = frame.last_tick + (frame.ends_tick ? 1 : 0);
    if (frame.ends_tick) trace_.flush();
}

FramePosition JournalFollower::run_commands() {
    while (true) {
        std::unique_lock lock(commands_mutex_);
        if (commands_.empty()) return TraceJournal::nobody_waits;
        if (commands_.front().position > next_) return commands_.front().position;
        Command command = std::move(commands_.front());
        commands_.pop_front();
        lock.unlock();
        run(std::move(command));
    }
}

void JournalFollower::run(Command command) {
    if (command.filter) trace_.set_filter(std::move(*command.filter));
    if (!command.is_on) return;
    is_on_ = *command.is_on;
    const bool is_late = next_ > command.position;
    const std::uint64_t tick =
        is_late ? std::max(command.tick, next_tick_.value_or(decoder_.mirror().tick)) : command.tick;
    next_tick_ = tick;
    if (is_on_ && command.has_new_tracer && !is_late) return;
    trace_.note_switch(tick, is_on_);
    if (is_on_) describe(tick);
    trace_.flush();
}

bool JournalFollower::is_overdue(const TraceFrame& frame) const {
    // A description may itself take long, and must be followed by some ticks.
    return may_skip_ && frame.starts_tick && next_ < journal_.newest_tick() &&
           Clock::now() - std::max(frame.closed_at, described_at_) > longest_lag;
}

void JournalFollower::skip_to_newest(std::uint64_t first_missing) {
    SharedFrame frame;
    while (!frame) {
        next_ = journal_.skip(decoder_, next_, journal_.newest_tick());
        journal_.keep_from(next_);
        frame = journal_.frame_at(next_);
    }
    const std::uint64_t last_missing = decoder_.mirror().tick;
    trace_.note_gap(std::min(first_missing, last_missing), last_missing, frame->first_tick);
    describe(frame->first_tick);
    // The description may outlast the journal's hold on this frame, and must not end in another gap at once.
    write(*frame);
}

void JournalFollower::describe(std::uint64_t tick) {
    decoder_.mirror().describe(trace_, tick);
    described_at_ = Clock::now();
}

}  // namespace sheaf::detail

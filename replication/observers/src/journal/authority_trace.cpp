#include "journal/background_task.hpp"
#include "journal/frame_writer.hpp"
#include "journal/journal_follower.hpp"
#include "record/authority_tracer.hpp"

#include <sheaf/observers/authority_trace.hpp>
#include <sheaf/os/os.hpp>

#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace sheaf::detail {
namespace {

/// Lines that wait for the tick's thread, since a game's `LogSink` need not be thread-safe.
class DeferredWarnings {
public:
    void add(std::string_view line) {
        const std::scoped_lock lock(mutex_);
        lines_.emplace_back(line);
    }
    void write_to(const Log& log) {
        std::unique_lock lock(mutex_);
        const std::vector<std::string> lines = std::exchange(lines_, {});
        lock.unlock();
        for (const std::string& line : lines) log.warn(line);
    }

private:
    std::mutex mutex_;
    std::vector<std::string> lines_;
};

}  // namespace

class AuthorityTrace::Parts {
public:
    Parts(Options chosen, Log server_log) : options(std::move(chosen)), log(std::move(server_log)) {
        // A browser has no threads.
        options.uses_threads = options.uses_threads && os::can_block();
    }

    /// Makes the journal if there is none.
    TraceJournal& open_journal(std::uint64_t tick) {
        if (journal) return *journal;
        TraceHeader header = options.header;
        if (authority != nullptr) header.began_at = tick;
        journal = std::make_shared<TraceJournal>(std::move(header), options.max_bytes);
        frames = std::make_unique<FrameWriter>();
        // Records that a test causes between two ticks are then in its trace at once.
        frames->on_record = [this] {
            if (follower && !options.uses_threads) publish(false);
        };
        start_task(keeper, std::chrono::milliseconds(100), [kept = journal, failed = warnings] {
            try {
                kept->trim();
            } catch (const std::exception& error) {
                failed->add(std::string("the trace cannot drop its old ticks: ") + error.what());
            }
        });
        return *journal;
    }

    /// The task stays empty where the tick's thread has to do its work.
    void start_task(std::optional<BackgroundTask>& task, std::chrono::milliseconds period,
                    std::function<void()> run) const {
        try {
            if (options.uses_threads) task.emplace(period, std::move(run));
        } catch (const std::system_error& error) {
            log.warn(std::string("tracing slows the tick, since it cannot start a thread: ") + error.what());
        }
    }

    /// Attaches or detaches the tracer, and drops the journal once nothing reads it.
    void update_tracer(bool is_late = true) {
        const bool is_wanted = authority != nullptr && !is_suspended && (is_writing || buffer);
        if (is_wanted && !tracer) {
            tracer = make_authority_tracer(*frames, is_late);
            authority->attach(*tracer);
        } else if (!is_wanted && tracer) {
            authority->detach(*tracer);
            tracer.reset();
            frames->begin(Entry::detached);
            frames->follow_tick(nullptr);
            publish(false);
        }
        if (follower || buffer) return;
        keeper.reset();
        journal.reset();
        frames.reset();
    }

    void publish(bool ends_tick) {
        if (!frames) return;
        if (SharedFrame frame = frames->close(ends_tick)) journal->append(std::move(frame));
        if (writer) writer->wake();
        if (follower && !writer) follower->catch_up();
        if (ends_tick) keeper ? journal->trim_if_overfull() : journal->trim();
    }

    /// It takes effect after all that has been recorded so far.
    void command(JournalFollower::Command wanted) {
        publish(false);
        wanted.position = journal->size();
        wanted.has_new_tracer = !tracer;
        is_writing = wanted.is_on.value_or(is_writing);
        follower->push(std::move(wanted));
        update_tracer();
        publish(false);
    }

    void check_writer() {
        if (follower && follower->has_stopped()) {
            if (!follower->failure().empty()) log.warn(trace_stop_warning(follower->failure()));
            writer.reset();
            follower.reset();
            is_writing = false;
            update_tracer();
        }
        warnings->write_to(log);
    }

    Options options;
    const Log log;
    const std::shared_ptr<DeferredWarnings> warnings = std::make_shared<DeferredWarnings>();
    Authority* authority = nullptr;
    bool is_suspended = false;
    bool is_writing = false;

    // The first three exist together.
    std::shared_ptr<TraceJournal> journal;
    std::unique_ptr<FrameWriter> frames;
    std::optional<BackgroundTask> keeper;  ///< Folds old frames. It is apart from `writer`, which a disk can block.
    std::shared_ptr<const TraceBuffer> buffer;
    std::unique_ptr<JournalFollower> follower;
    std::optional<BackgroundTask> writer;
    std::unique_ptr<AuthorityObserver> tracer;
};

AuthorityTrace::AuthorityTrace(Options options, Log log)
    : parts_(std::make_unique<Parts>(std::move(options), std::move(log))) {}

AuthorityTrace::~AuthorityTrace() {
    try {
        parts_->tracer.reset();
        parts_->authority = nullptr;
        drain();
    } catch (const std::exception& error) {
        parts_->log.warn(trace_stop_warning(error.what()));
    }
}

void AuthorityTrace::watch(Authority& authority) {
    parts_->authority = &authority;
    parts_->update_tracer(false);
}

void AuthorityTrace::suspend() {
    parts_->is_suspended = true;
    parts_->update_tracer();
}

void AuthorityTrace::resume() {
    parts_->is_suspended = false;
    parts_->update_tracer();
}

Log AuthorityTrace::writer_log() const {
    return Log("trace",
               [warnings = parts_->warnings](LogLevel /*level*/, std::string_view line) { warnings->add(line); });
}

void AuthorityTrace::start_writing(TraceWriter& writer, std::uint64_t tick) {
    Parts& parts = *parts_;
    TraceJournal& journal = parts.open_journal(tick);
    journal.keep_from(journal.size());
    // The file is then a trace from the start, and one that cannot be written at all is known before the next tick.
    if (parts.options.uses_threads) writer.flush();
    parts.follower = std::make_unique<JournalFollower>(journal, writer, parts.options.uses_threads);
    parts.start_task(parts.writer, std::chrono::seconds(1),
                     [follower = parts.follower.get()] { follower->catch_up(); });
    switch_writing(true, tick);
}

bool AuthorityTrace::has_writer() const {
    return parts_->follower != nullptr;
}

void AuthorityTrace::switch_writing(bool is_on, std::uint64_t tick) {
    if (has_writer()) parts_->command({.tick = tick, .is_on = is_on});
}

void AuthorityTrace::set_filter(TraceFilter filter, std::uint64_t tick) {
    if (!has_writer()) return;
    // A trace that is on describes the match again, since the filter learns from that what to keep.
    parts_->command(
        {.tick = tick, .filter = std::move(filter), .is_on = parts_->is_writing ? std::optional(true) : std::nullopt});
}

void AuthorityTrace::keep_buffer(std::size_t ticks, std::uint64_t tick) {
    Parts& parts = *parts_;
    if (ticks > 0) parts.open_journal(tick);
    if (parts.journal) parts.journal->keep_ticks(ticks);
    if (ticks == 0) parts.buffer.reset();
    if (ticks > 0 && !parts.buffer) parts.buffer = std::make_shared<const TraceBuffer>(parts.journal);
    parts.update_tracer();
}

std::shared_ptr<const TraceBuffer> AuthorityTrace::buffer() const {
    return parts_->buffer;
}

void AuthorityTrace::end_tick() {
    if (!parts_->journal) return;
    parts_->publish(true);
    parts_->check_writer();
}

void AuthorityTrace::drain() {
    parts_->publish(true);
    if (parts_->follower) parts_->follower->catch_up();
    parts_->check_writer();
}

}  // namespace sheaf::detail

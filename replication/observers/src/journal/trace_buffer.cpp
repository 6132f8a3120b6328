#include "journal/excerpt_writer.hpp"

#include <sheaf/observers/trace_buffer.hpp>

#include <algorithm>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

namespace sheaf::detail {
namespace {

using Excerpter = std::unique_ptr<ExcerptWriter>;

/// Drops the ticks after that one, but never the first.
void end_window_at(TraceJournal::Window& window, std::uint64_t tick) {
    if (window.frames.empty()) return;
    const auto is_later = [&](const SharedFrame& frame) { return frame->starts_tick && frame->first_tick > tick; };
    window.frames.erase(std::find_if(window.frames.begin() + 1, window.frames.end(), is_later), window.frames.end());
}

/// The start of the newest ticks whose frames take at most `bytes`, or else of the newest tick.
std::size_t start_for(const std::vector<SharedFrame>& frames, double bytes) {
    std::size_t start = frames.size();
    for (std::size_t index = frames.size(); index-- > 0;) {
        bytes -= static_cast<double>(frames[index]->bytes);
        if (bytes < 0 && start < frames.size()) break;
        if (frames[index]->starts_tick) start = index;
    }
    return start;
}

/// How much text a frame makes is known only once it is decoded: from a few times its size to over a hundred. So each
/// attempt takes as many ticks as the one before suggests.
Excerpter write_newest(const TraceJournal& journal, const TraceJournal::Window& window, const TraceQuery& query) {
    constexpr double most_text_for_a_byte = 200;
    constexpr int most_attempts = 4;
    const auto max_bytes = static_cast<double>(query.max_bytes);
    Excerpter best;
    std::size_t best_start = window.frames.size() + 1;
    std::size_t start = start_for(window.frames, max_bytes / most_text_for_a_byte / 4);
    for (int attempt = 1; start < best_start; ++attempt) {
        auto writer = std::make_unique<ExcerptWriter>(journal, window, start, query.filter);
        const auto description = static_cast<double>(writer->text_bytes());
        const bool fits = writer->write(std::span(window.frames).subspan(start), query.max_bytes);
        const auto text = static_cast<double>(writer->text_bytes());
        const double text_for_a_byte = (text - description + 1) / static_cast<double>(writer->frame_bytes() + 1);
        if (fits) {
            best = std::move(writer);
            best_start = start;
        }
        if (best && (attempt >= most_attempts || (fits && text > max_bytes / 2))) break;
        start =
            start_for(window.frames, attempt < most_attempts ? 0.8 * (max_bytes - description) / text_for_a_byte : 0);
    }
    return best;
}

}  // namespace

/// Keeps the writers of the last few excerpts, so that a reader who follows the match costs only its new ticks.
class TraceBuffer::Readers {
public:
    /// Null if none has stopped there.
    Excerpter take(TraceCursor position, const std::string& filter) {
        const std::scoped_lock lock(mutex_);
        const auto found = std::ranges::find_if(
            idle_, [&](const Excerpter& each) { return each->position() == position && each->filter() == filter; });
        if (found == idle_.end()) return nullptr;
        Excerpter writer = std::move(*found);
        idle_.erase(found);
        return writer;
    }

    void keep(Excerpter writer) {
        constexpr std::size_t most_kept = 4;
        const std::scoped_lock lock(mutex_);
        idle_.push_back(std::move(writer));
        if (idle_.size() > most_kept) idle_.pop_front();
    }

private:
    std::mutex mutex_;
    std::deque<Excerpter> idle_;
};

TraceBuffer::TraceBuffer(std::shared_ptr<TraceJournal> journal)
    : journal_(std::move(journal)), readers_(std::make_unique<Readers>()) {}

TraceBuffer::~TraceBuffer() = default;

TraceExcerpt TraceBuffer::read(const TraceQuery& query) const {
    if (query.after) {
        if (std::optional<TraceExcerpt> later = read_after(*query.after, query)) return std::move(*later);
    }
    TraceJournal::Window window = journal_->whole_ticks();
    if (query.until) end_window_at(window, *query.until);
    Excerpter writer = write_newest(*journal_, window, query);
    TraceExcerpt excerpt = writer->take();
    readers_->keep(std::move(writer));
    return excerpt;
}

std::optional<TraceExcerpt> TraceBuffer::read_after(TraceCursor cursor, const TraceQuery& query) const {
    const FramePosition end = journal_->end();
    if (cursor > end) return std::nullopt;
    const TraceJournal::Window later = journal_->window(cursor, end);
    if (later.first != cursor) return std::nullopt;

    Excerpter writer = readers_->take(cursor, query.filter.text());
    if (!writer) {
        const TraceJournal::Window before = journal_->window(std::nullopt, cursor);
        if (before.first > cursor) return std::nullopt;
        writer = std::make_unique<ExcerptWriter>(*journal_, before, before.frames.size(), query.filter);
        // The reader has the description already. The filter has learnt from it what to keep.
        static_cast<void>(writer->take());
    }
    if (!writer->write(later.frames, query.max_bytes)) return std::nullopt;
    TraceExcerpt excerpt = writer->take();
    readers_->keep(std::move(writer));
    return excerpt;
}

Result<TraceExcerpt> TraceBuffer::write_to(const std::string& file, const TraceFilter& filter) const {
    const TraceJournal::Window window = journal_->whole_ticks();
    std::string failure;
    try {
        TraceWriter trace({}, file, [&](const std::string& cause) { failure = cause; });
        trace.set_filter(filter);
        FrameDecoder decoder;
        begin_excerpt(*journal_, window, 0, decoder, trace);
        for (const SharedFrame& frame : window.frames) {
            if (trace.has_stopped()) break;
            decoder.write(*frame, trace);
            if (frame->ends_tick) trace.flush();
        }
    } catch (const std::exception& error) {
        return Error{error.what()};
    }
    if (!failure.empty()) return Error{printable("cannot write the trace to '" + file + "': " + failure)};
    TraceExcerpt written{.is_whole = true, .next = window.first + window.frames.size()};
    if (window.frames.empty()) return written;
    written.first_tick = window.frames.front()->first_tick;
    written.last_tick = window.frames.back()->last_tick;
    return written;
}

TraceCursor TraceBuffer::end() const {
    return journal_->end();
}

std::uint64_t TraceBuffer::first_tick() const {
    return journal_->first_tick();
}

}  // namespace sheaf::detail

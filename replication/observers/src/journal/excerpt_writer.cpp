#include "journal/excerpt_writer.hpp"

#include <utility>

namespace sheaf::detail {

void begin_excerpt(const TraceJournal& journal, const TraceJournal::Window& window, std::size_t start,
                   FrameDecoder& decoder, TraceWriter& trace) {
    decoder.restart(window.mirror.value_or(AuthorityMirror{}));
    for (const SharedFrame& frame : std::span(window.frames).first(start)) decoder.skip(*frame);
    trace.header() = journal.header();
    // A journal's first frame describes the match by itself.
    if (window.first + start > 0) {
        const std::uint64_t tick =
            start < window.frames.size() ? window.frames[start]->first_tick : decoder.mirror().tick;
        trace.header().began_at = tick;
        trace.note_switch(tick, true);
        decoder.mirror().describe(trace, tick);
    }
    trace.flush();
}

ExcerptWriter::ExcerptWriter(const TraceJournal& journal, const TraceJournal::Window& window, std::size_t start,
                             const TraceFilter& filter)
    : position_(window.first + start),
      trace_({}, [this](std::string_view line) { excerpt_.text.append(line).push_back('\n'); }) {
    trace_.set_filter(filter);
    begin_excerpt(journal, window, start, decoder_, trace_);
}

bool ExcerptWriter::write(std::span<const SharedFrame> frames, std::size_t max_bytes) {
    for (const SharedFrame& frame : frames) {
        if (frame->starts_tick && has_ticks_ && text_bytes() > max_bytes) return false;
        if (!std::exchange(has_ticks_, true)) excerpt_.first_tick = frame->first_tick;
        decoder_.write(*frame, trace_);
        if (frame->ends_tick) trace_.flush();
        frame_bytes_ += frame->bytes;
        ++position_;
    }
    return true;
}

TraceExcerpt ExcerptWriter::take() {
    excerpt_.next = position_;
    excerpt_.last_tick = decoder_.mirror().tick;
    if (!std::exchange(has_ticks_, false)) excerpt_.first_tick = excerpt_.last_tick;
    return std::exchange(excerpt_, {});
}

}  // namespace sheaf::detail

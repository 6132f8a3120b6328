#pragma once

#include "journal/trace_journal.hpp"

#include <sheaf/observers/trace_buffer.hpp>

#include <cstddef>
#include <span>
#include <string>

namespace sheaf::detail {

/// Writes the header and the description with which a trace of `window` starts at frame `start`. `decoder` is
/// then ready for that frame. The window must have its mirror.
void begin_excerpt(const TraceJournal& journal, const TraceJournal::Window& window, std::size_t start,
                   FrameDecoder& decoder, TraceWriter& trace);

/// Decodes frames into text, and can go on later from where it has stopped.
class ExcerptWriter {
public:
    /// Starts a whole trace, as `begin_excerpt` does.
    ExcerptWriter(const TraceJournal& journal, const TraceJournal::Window& window, std::size_t start,
                  const TraceFilter& filter);

    /// Returns false if the text has passed `max_bytes` with ticks still to come. It is then of no further use.
    bool write(std::span<const SharedFrame> frames, std::size_t max_bytes);
    /// The text since the last call.
    [[nodiscard]] TraceExcerpt take();

    [[nodiscard]] FramePosition position() const { return position_; }
    [[nodiscard]] const std::string& filter() const { return trace_.filter().text(); }
    [[nodiscard]] std::size_t text_bytes() const { return excerpt_.text.size(); }
    /// The size of the frames that it has written.
    [[nodiscard]] std::size_t frame_bytes() const { return frame_bytes_; }

private:
    TraceExcerpt excerpt_{.is_whole = true};
    bool has_ticks_ = false;
    FramePosition position_;
    std::size_t frame_bytes_ = 0;
    FrameDecoder decoder_;
    TraceWriter trace_;
};

}  // namespace sheaf::detail

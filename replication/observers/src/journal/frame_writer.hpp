#pragma once

#include "journal/frame.hpp"
#include "journal/value_tape.hpp"

#include <sheaf/observers/trace_sink.hpp>

#include <functional>
#include <optional>

namespace sheaf::detail {

/// Collects the entries of the frame that is open. Only the tick's thread uses it.
class FrameWriter final : public TraceSink {
public:
    /// It runs after each `record`, where the frame may be closed.
    std::function<void()> on_record;

    /// Entries get their tick from there. Null keeps the last one.
    void follow_tick(const std::uint64_t* tick) { tick_source_ = tick; }

    /// Write the rest of the entry to the result.
    FrameOut& begin(Entry entry) {
        if (out_.view().empty() || (tick_source_ != nullptr && *tick_source_ != tick_)) note_tick();
        out_.byte(entry);
        return out_;
    }
    void record(std::string_view type, std::uint64_t tick, const Value::Record& fields) override;
    void add_class(std::shared_ptr<const TracedClass> type);
    void add_object(const SharedDescription& object, ObjectNews news);
    /// It is shared, so that its memory stays in the cache.
    TapeRecorder& tapes() { return tapes_; }

    /// Null if there is nothing to close.
    SharedFrame close(bool ends_tick);

private:
    void note_tick();

    FrameOut out_;
    TraceFrame open_{.starts_tick = true};
    TapeRecorder tapes_;
    const std::uint64_t* tick_source_ = nullptr;
    std::uint64_t tick_ = 0;
};

}  // namespace sheaf::detail

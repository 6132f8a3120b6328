#include "journal/frame_writer.hpp"

#include <utility>

namespace sheaf::detail {

void FrameWriter::note_tick() {
    if (tick_source_ != nullptr) tick_ = *tick_source_;
    if (out_.view().empty()) open_.first_tick = tick_;
    out_.byte(Entry::tick);
    out_.natural(tick_);
}

void FrameWriter::record(std::string_view type, std::uint64_t /*tick*/, const Value::Record& fields) {
    FrameOut& out = begin(Entry::record);
    out.text(type);
    out.text(tapes_.of(fields));
    if (on_record) on_record();
}

void FrameWriter::add_class(std::shared_ptr<const TracedClass> type) {
    begin(Entry::class_defined).natural(open_.classes.size());
    open_.classes.push_back(std::move(type));
}

void FrameWriter::add_object(const SharedDescription& object, ObjectNews news) {
    FrameOut& out = begin(Entry::object_described);
    out.natural(open_.objects.size());
    out.byte(news);
    open_.objects.push_back(object);
    open_.bytes += sizeof(ObjectDescription) + object->path.size();
}

SharedFrame FrameWriter::close(bool ends_tick) {
    if (out_.view().empty()) {
        if (!ends_tick || open_.starts_tick) return nullptr;
        open_.first_tick = tick_;
    }
    open_.entries = out_.view();
    open_.last_tick = tick_;
    open_.ends_tick = ends_tick;
    open_.bytes += sizeof(TraceFrame) + open_.entries.size();
    open_.closed_at = std::chrono::steady_clock::now();

    // One large tick, such as a join, must not keep its memory for ever.
    constexpr std::size_t most_kept_bytes = std::size_t{4} << 20U;
    if (out_.view().size() > most_kept_bytes) std::exchange(out_, {}).clear();
    out_.clear();
    return std::make_shared<const TraceFrame>(std::exchange(open_, {.starts_tick = ends_tick}));
}

}  // namespace sheaf::detail

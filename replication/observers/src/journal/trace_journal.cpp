#include "journal/trace_journal.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail {

void TraceJournal::append(SharedFrame frame) {
    const FramePosition position = size_;
    const bool starts_tick = frame->starts_tick;
    const bool ends_tick = frame->ends_tick;
    if (position == 0) first_tick_ = frame->first_tick;
    bytes_ += frame->bytes;
    {
        const std::scoped_lock lock(inbox_mutex_);
        inbox_.push_back(std::move(frame));
    }
    size_ = position + 1;
    if (ends_tick) end_ = position + 1;
    if (starts_tick) newest_tick_ = position;
}

void TraceJournal::collect() {
    {
        const std::scoped_lock lock(inbox_mutex_);
        std::swap(inbox_, collected_);
    }
    for (SharedFrame& frame : collected_) {
        if (frame->ends_tick) ++tick_count_;
        frames_.push_back(std::move(frame));
    }
    collected_.clear();
}

TraceJournal::Window TraceJournal::window(std::optional<FramePosition> from, FramePosition until) {
    const std::scoped_lock lock(mutex_);
    collect();
    Window window{.first = std::max(from.value_or(0), first_)};
    if (from != window.first) window.mirror = folded_.mirror();
    for (FramePosition each = window.first; each < std::min<FramePosition>(until, first_ + frames_.size()); ++each)
        window.frames.push_back(frames_[static_cast<std::size_t>(each - first_)]);
    return window;
}

TraceJournal::Window TraceJournal::whole_ticks() {
    Window all = window(std::nullopt, nobody_waits);
    while (!all.frames.empty() && !all.frames.back()->ends_tick) all.frames.pop_back();
    return all;
}

SharedFrame TraceJournal::frame_at(FramePosition position) {
    const std::scoped_lock lock(mutex_);
    collect();
    return position >= first_ ? frames_.at(static_cast<std::size_t>(position - first_)) : nullptr;
}

FramePosition TraceJournal::skip(FrameDecoder& decoder, FramePosition position, FramePosition target) {
    Window skipped = window(position, target);
    if (skipped.mirror) decoder.restart(std::move(*skipped.mirror));
    for (const SharedFrame& frame : skipped.frames) decoder.skip(*frame);
    return skipped.first + skipped.frames.size();
}

void TraceJournal::trim() {
    const std::scoped_lock lock(mutex_);
    fold_unwanted();
}

void TraceJournal::trim_if_overfull() {
    if (bytes_ / 2 <= max_bytes_) return;
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) fold_unwanted();
}

void TraceJournal::fold_unwanted() {
    collect();
    // The newest whole tick stays, so that a reader always gets one.
    while (tick_count_ > 1) {
        const auto last = std::ranges::find_if(frames_, [](const SharedFrame& frame) { return frame->ends_tick; });
        const auto count = static_cast<std::size_t>(last - frames_.begin()) + 1;
        const bool is_wanted = tick_count_ <= kept_ticks_ || first_ + count > wanted_from_;
        if (is_wanted && bytes_ <= max_bytes_) break;
        for (std::size_t left = count; left > 0; --left) {
            folded_.skip(*frames_.front());
            bytes_ -= frames_.front()->bytes;
            frames_.pop_front();
        }
        first_ += count;
        --tick_count_;
        first_tick_ = frames_.front()->first_tick;
    }
}

}  // namespace sheaf::detail

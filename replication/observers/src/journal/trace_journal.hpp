#pragma once

#include "decode/frame_decoder.hpp"
#include "journal/frame.hpp"

#include <sheaf/observers/trace_writer.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <mutex>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// The frames of an authority's last ticks, and the mirror from which the oldest of them starts. A trace's file and the
/// live buffer both read it.
///
/// A frame that is no longer wanted is *folded* into that mirror. So any reader can begin at any tick that is kept, and
/// the tick's thread never has to describe the match a second time.
///
/// Any thread may call any function. `append` takes only a lock that nobody holds for longer than a swap.
class TraceJournal {
public:
    /// Consecutive frames, which stay valid whatever the journal drops.
    struct Window {
        FramePosition first = 0;
        std::vector<SharedFrame> frames{};
        /// As it was before them. It is set only if the caller's own mirror does not lead to the first.
        std::optional<AuthorityMirror> mirror{};
    };

    static constexpr FramePosition nobody_waits = std::numeric_limits<FramePosition>::max();

    /// `header` has `began_at` unless the first frame will be the match's first.
    TraceJournal(TraceHeader header, std::size_t max_bytes) : header_(std::move(header)), max_bytes_(max_bytes) {}

    [[nodiscard]] const TraceHeader& header() const { return header_; }

    void append(SharedFrame frame);
    /// The position after the newest frame.
    [[nodiscard]] FramePosition size() const { return size_; }
    /// The same after the newest whole tick.
    [[nodiscard]] FramePosition end() const { return end_; }
    /// Where the newest tick starts. That one is never folded.
    [[nodiscard]] FramePosition newest_tick() const { return newest_tick_; }
    [[nodiscard]] std::uint64_t first_tick() const { return first_tick_; }

    /// The frames from `from` to `until`. If `from` is nothing or has been folded, they start with the oldest.
    [[nodiscard]] Window window(std::optional<FramePosition> from, FramePosition until);
    /// All the whole ticks that it has, with the mirror.
    [[nodiscard]] Window whole_ticks();
    /// Null if it has been folded.
    [[nodiscard]] SharedFrame frame_at(FramePosition position);
    /// Brings a decoder from `position` to `target` without writing. Returns where it is then, which is later if
    /// `target` has been folded.
    [[nodiscard]] FramePosition skip(FrameDecoder& decoder, FramePosition position, FramePosition target);

    // It keeps what either of these two asks for, as far as `max_bytes` allows.
    void keep_ticks(std::size_t count) { kept_ticks_ = count; }
    void keep_from(FramePosition position) { wanted_from_ = position; }
    /// Folds the rest.
    void trim();
    /// The same if it has twice `max_bytes`, unless that would have to wait for another thread.
    void trim_if_overfull();

private:
    // These need `mutex_`.
    void collect();
    void fold_unwanted();

    const TraceHeader header_;
    const std::size_t max_bytes_;
    std::atomic<FramePosition> size_ = 0;
    std::atomic<FramePosition> end_ = 0;
    std::atomic<FramePosition> newest_tick_ = 0;
    std::atomic<FramePosition> wanted_from_ = nobody_waits;
    std::atomic<std::uint64_t> first_tick_ = 0;
    std::atomic<std::size_t> kept_ticks_ = 0;
    std::atomic<std::size_t> bytes_ = 0;

    std::mutex inbox_mutex_;
    std::vector<SharedFrame> inbox_;

    std::mutex mutex_;  ///< Guards the rest.
    std::vector<SharedFrame> collected_;
    std::deque<SharedFrame> frames_;
    FramePosition first_ = 0;
    std::size_t tick_count_ = 0;
    FrameDecoder folded_;
};

}  // namespace sheaf::detail

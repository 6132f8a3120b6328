#include "replay/replay_index.hpp"

#include "replay/bytes.hpp"

#include <sheaf/replication/detail/tick_rate.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace sheaf::detail::replay {
namespace {

/// No tick is left out, so playing a file takes no more ticks than it has frames.
bool comes_next(const Frame& frame, const ReplayIndex& index) {
    if (frame.kind == FrameKind::checkpoint) return !index.starts.empty() && frame.tick == index.last_tick;
    return frame.kind == FrameKind::tick && frame.tick >= index.last_tick && frame.tick - index.last_tick <= 1;
}

}  // namespace

const ReplayIndex::Start& ReplayIndex::start_for(std::uint64_t tick) const {
    const auto after = std::ranges::upper_bound(starts, tick, {}, &Start::tick);
    return after == starts.begin() ? starts.front() : *std::prev(after);
}

ReplayIndex index_replay(FrameReader& file, const std::string& path, const Log& log) {
    std::optional<Frame> frame = file.read(FrameReader::first_offset);
    ReplayIndex index;
    if (frame && frame->kind == FrameKind::header) {
        const auto tick_rate = std::bit_cast<double>(ByteReader(frame->payload).fixed(8));
        index = {.tick_rate = tick_rate, .last_tick = frame->tick, .end = frame->end};
    }
    while (is_tick_rate(index.tick_rate)) {
        frame = file.read(index.end);
        if (!frame || !comes_next(*frame, index)) break;
        if (index.starts.empty() || frame->kind == FrameKind::checkpoint)
            index.starts.push_back({frame->tick, index.end});
        index.last_tick = frame->tick;
        index.end = frame->end;
    }

    if (index.starts.empty())
        throw std::invalid_argument(fmt::format("the replay {} is cut short or damaged before its first tick", path));
    if (!frame || frame->kind != FrameKind::end) {
        log.warn(fmt::format("the replay {} is cut short or damaged at byte {}, and plays up to tick {}", path,
                             index.end, index.last_tick));
    }
    return index;
}

}  // namespace sheaf::detail::replay

#include "replay/frame_file.hpp"

#include "replay/bytes.hpp"

#include <sheaf/core/base/version.hpp>
#include <sheaf/replication/detail/tick_rate.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace sheaf::detail::replay {
namespace {

constexpr std::size_t checked_head_bytes = frame_head_bytes - 4;

/// 32-bit FNV-1a.
std::uint32_t frame_checksum(std::string_view head, std::string_view payload) {
    std::uint32_t hash = 0x811c9dc5;
    for (const std::string_view bytes : {head, payload}) {
        for (const char each : bytes) hash = (hash ^ static_cast<std::uint8_t>(each)) * 0x01000193U;
    }
    return hash;
}

std::string last_system_error() {
    return std::generic_category().message(errno);
}

/// No tick is left out, so playing a file takes no more ticks than it has frames.
bool comes_next(const Frame& frame, const ReplayIndex& index) {
    if (frame.kind == FrameKind::checkpoint) return !index.starts.empty() && frame.tick == index.last_tick;
    return frame.kind == FrameKind::tick && frame.tick >= index.last_tick && frame.tick - index.last_tick <= 1;
}

}  // namespace

FrameWriter::FrameWriter(const std::string& path) : file_(path, std::ios::binary) {
    if (!file_) throw std::invalid_argument(fmt::format("cannot write the replay {}: {}", path, last_system_error()));
}

Result<> FrameWriter::write(FrameKind kind, std::uint64_t tick, std::string_view payload) {
    if (payload.size() > max_frame_bytes) return Error{"a frame is larger than 1 GiB"};
    ByteWriter head;
    if (!std::exchange(has_preamble_, true)) {
        head.fixed(format_version, 4);
        file_ << magic << head.view();
        head.clear();
    }
    head.fixed(payload.size(), 4);
    head.byte(kind);
    head.fixed(tick, 8);
    head.fixed(frame_checksum(head.view(), payload), 4);
    file_ << head.view() << payload << std::flush;
    if (!file_) return Error{last_system_error()};
    return {};
}

FrameReader::FrameReader(const std::string& path) {
    // This also refuses a folder, and a pipe, in which one cannot seek.
    std::error_code error;
    size_ = std::filesystem::file_size(path, error);
    if (!error) file_.open(path, std::ios::binary);
    if (!file_.is_open()) {
        throw std::invalid_argument(
            fmt::format("cannot read the replay {}: {}", path, error ? error.message() : last_system_error()));
    }
    const std::string preamble = read_bytes(0, first_offset);
    ByteReader in(preamble);
    const std::uint64_t version = in.take(magic.size()) == magic ? in.fixed(4) : 0;
    if (version == 0) throw std::invalid_argument(path + " is not a Sheaf replay");
    if (version > format_version) {
        throw std::invalid_argument(fmt::format("{} is a replay of format {}, and Sheaf {} reads up to format {}", path,
                                                version, SHEAF_SDK_VERSION, format_version));
    }
}

std::optional<Frame> FrameReader::read(std::uint64_t offset) {
    const std::string head = read_bytes(offset, frame_head_bytes);
    ByteReader in(head);
    const std::uint64_t length = in.fixed(4);
    Frame frame{.kind = in.choice(FrameKind::end), .tick = in.fixed(8), .end = offset + frame_head_bytes + length};
    const std::uint64_t checksum = in.fixed(4);
    if (in.failed() || length > max_frame_bytes) return std::nullopt;

    frame.payload = read_bytes(offset + frame_head_bytes, length);
    if (frame.payload.size() != length) return std::nullopt;
    if (frame_checksum(std::string_view(head).substr(0, checked_head_bytes), frame.payload) != checksum)
        return std::nullopt;
    return frame;
}

std::string FrameReader::read_bytes(std::uint64_t offset, std::uint64_t count) {
    if (offset + count > size_) return {};
    // A seek empties the stream's buffer.
    if (offset != position_ || !file_) {
        file_.clear();
        file_.seekg(static_cast<std::streamoff>(offset));
    }
    position_ = offset + count;
    std::string bytes(static_cast<std::size_t>(count), '\0');
    if (!file_.read(bytes.data(), static_cast<std::streamsize>(count))) bytes.clear();
    return bytes;
}

const ReplayIndex::Start& ReplayIndex::start_for(std::uint64_t tick) const {
    const auto after = std::ranges::upper_bound(starts, tick, {}, &Start::tick);
    return after == starts.begin() ? starts.front() : *std::prev(after);
}

ReplayIndex index_replay(FrameReader& file, const std::string& path, const Log& log) {
    std::optional<Frame> frame = file.read(FrameReader::first_offset);
    ReplayIndex index;
    if (frame && frame->kind == FrameKind::header) {
        ByteReader header(frame->payload);
        index = {.tick_rate = std::bit_cast<double>(header.fixed(8)), .last_tick = frame->tick, .end = frame->end};
        header.text();
        // Format 1 ends before this, and so reads as zero.
        index.time_origin = std::bit_cast<double>(header.fixed(8));
    }
    while (is_tick_rate(index.tick_rate) && std::isfinite(index.time_origin)) {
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

#pragma once

#include <sheaf/observers/export.hpp>

#include "replay/replay_format.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/base/result.hpp>

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::detail::replay {

/// Writes frames, and hands each to the operating system at once.
class SHEAF_OBSERVERS_API FrameWriter {
public:
    /// Throws `std::invalid_argument` if the file cannot be created.
    explicit FrameWriter(const std::string& path);

    Result<> write(FrameKind kind, std::uint64_t tick, std::string_view payload);

private:
    std::ofstream file_;
    bool has_preamble_ = false;
};

struct Frame {
    FrameKind kind = FrameKind::end;
    std::uint64_t tick = 0;
    std::string payload;
    std::uint64_t end = 0;  ///< The offset of the frame after it.
};

/// Reads frames from anywhere in a file.
class SHEAF_OBSERVERS_API FrameReader {
public:
    static constexpr std::uint64_t first_offset = magic.size() + 4;

    /// Throws `std::invalid_argument` for a file that cannot be read, is no replay or is of a newer format.
    explicit FrameReader(const std::string& path);

    /// Nothing if the frame is cut short or damaged.
    std::optional<Frame> read(std::uint64_t offset);

private:
    /// Empty if the file does not have that many.
    std::string read_bytes(std::uint64_t offset, std::uint64_t count);

    std::ifstream file_;
    std::uint64_t size_ = 0;
    std::uint64_t position_ = 0;
};

/// What one pass over a replay finds: how much of it is sound, and where playing can start.
struct ReplayIndex {
    struct Start {
        std::uint64_t tick = 0;
        std::uint64_t offset = 0;
    };

    double tick_rate = 0;
    double time_origin = 0;  ///< The game time at tick 0, in seconds.
    /// The first tick, then the checkpoints.
    std::vector<Start> starts;
    std::uint64_t last_tick = 0;
    std::uint64_t end = 0;  ///< The offset after the last sound frame that has records.

    /// The last start that is not after `tick`, or else the first.
    const Start& start_for(std::uint64_t tick) const;
};

/// Warns if the file is cut short or damaged. Throws `std::invalid_argument` if not one tick is whole.
ReplayIndex index_replay(FrameReader& file, const std::string& path, const Log& log);

}  // namespace sheaf::detail::replay

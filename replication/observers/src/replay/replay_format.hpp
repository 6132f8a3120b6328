#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// The numbers of docs/replays.md. Files outlive releases, so none of these may ever change its meaning.
namespace sheaf::detail::replay {

inline constexpr std::string_view magic = "\x89SHEAF\r\n";
inline constexpr std::uint32_t format_version = 2;
/// Length, kind, tick and checksum.
inline constexpr std::size_t frame_head_bytes = 4 + 1 + 8 + 4;
inline constexpr std::size_t max_frame_bytes = std::size_t{1} << 30U;

enum class FrameKind : std::uint8_t { header = 1, tick = 2, checkpoint = 3, end = 4 };

enum class Tag : std::uint8_t {
    features = 1,
    level = 2,
    type = 3,
    name = 4,
    actor = 5,
    missing = 6,
    call = 7,
    level_added = 8,
    level_removed = 9,
    moved = 10
};

/// Any but `known` means that the record holds the actor whole.
enum class Origin : std::uint8_t { known = 0, spawned = 1, placed = 2, subsystem = 3 };
enum class Inner : std::uint8_t {
    end = 0,
    changed = 1,
    created = 2,
    bound = 3,
    removed = 4,
    removed_by_name = 5,
    moved_away = 6
};
enum class Ending : std::uint8_t { lives = 0, destroyed = 1, travel = 2 };

/// In place of a class's number, for an object that was destroyed in the tick in which its module was unloaded.
inline constexpr std::uint64_t no_class = 0;
/// In place of a GUID, for a target that was destroyed.
inline constexpr std::uint64_t gone_reference = 1;

}  // namespace sheaf::detail::replay

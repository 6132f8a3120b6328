#pragma once

#include <sheaf/core/detail/class_info.hpp>

#include <cstdint>
#include <string>

// What the server tells clients beside the values, in properties that Sheaf adds to the classes that opt in.
namespace sheaf::detail {

/// How an interpolated value got where it is. It changes only at a start, a stop or a teleport.
struct MotionMarks {
    /// Counting up to this sends a stop in two packets, since a client that misses it overshoots.
    static constexpr std::uint8_t at_rest = 2;

    std::uint16_t started = 0;     ///< The low bits of the last tick before the latest run of changes.
    std::uint16_t stopped = 0;     ///< The low bits of the last tick of the latest run that has ended.
    std::uint8_t still = at_rest;  ///< Ticks since it last changed.
    std::uint8_t teleports = 0;

    bool operator==(const MotionMarks&) const = default;
};

/// How far the server has got with the owner's inputs.
struct InputMarks {
    static constexpr std::uint8_t most_spare = 7;

    std::uint8_t epoch = 0;   ///< Rises with each change of owner, which starts the numbers again.
    std::uint32_t taken = 0;  ///< The number of the input that was last stepped.
    std::uint8_t spare = 1;   ///< The fewest inputs that were left waiting in a tick of the last second.
};

inline constexpr const char* input_marks_name = "input:marks";
inline std::string motion_marks_name(const Property& property) {
    return property.name + ":marks";
}

/// Checks what `describe` said about smoothing, and adds the properties that this needs.
void add_marks(ClassInfo& info);

}  // namespace sheaf::detail

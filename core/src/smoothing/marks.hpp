#pragma once

#include <sheaf/core/detail/class_info.hpp>

#include <cstdint>
#include <string>

// Marks are the metadata that clients need for smoothing. Sheaf adds them as properties to the classes that opt in.
namespace sheaf::detail {

/// When an interpolated value started and stopped moving. It changes only at a start, a stop or a teleport.
struct MotionMarks {
    /// `still` counts up to this, so a stop is sent in two packets. A client that misses the stop would overshoot.
    static constexpr std::uint8_t at_rest = 2;

    std::uint16_t started = 0;     ///< The low bits of the last tick before the latest run of changes.
    std::uint16_t stopped = 0;     ///< The low bits of the last tick of the latest run that has ended.
    std::uint8_t still = at_rest;  ///< Ticks since it last changed.
    std::uint8_t teleports = 0;

    bool operator==(const MotionMarks&) const = default;
};

/// The server's acknowledgement of the owner's inputs.
struct InputMarks {
    static constexpr std::uint8_t most_spare = 7;

    std::uint8_t epoch = 0;   ///< Incremented by each change of owner, which restarts the numbering.
    std::uint32_t taken = 0;  ///< The number of the input that was last stepped.
    std::uint8_t spare = 1;   ///< The minimum length of the input queue over the last second.
};

inline constexpr const char* input_marks_name = "input:marks";
inline std::string motion_marks_name(const Property& property) {
    return property.name + ":marks";
}

/// Checks what `describe` said about smoothing, and adds the properties that this needs.
void add_marks(ClassInfo& info);

}  // namespace sheaf::detail

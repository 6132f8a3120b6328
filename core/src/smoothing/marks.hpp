#pragma once

#include <sheaf/core/detail/class_info.hpp>
#include <sheaf/core/object/class.hpp>

#include <glm/vec3.hpp>

#include <cstdint>
#include <span>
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

/// How an extrapolated value moves on from the tick at which it was sent. Its `Curve` has the units.
struct CurveMarks {
    static constexpr unsigned rate_bits = 24;

    std::uint16_t tick = 0;  ///< Its low bits.
    std::uint8_t teleports = 0;
    glm::ivec3 velocity{0};
    glm::ivec3 acceleration{0};

    [[nodiscard]] bool is_at_rest() const { return velocity == glm::ivec3(0) && acceleration == glm::ivec3(0); }
    bool operator==(const CurveMarks&) const = default;
};

/// The server's acknowledgement of the owner's inputs.
struct InputMarks {
    static constexpr std::uint8_t most_spare = 7;

    std::uint8_t epoch = 0;   ///< Incremented by each change of owner, so that an earlier one's inputs are ignored.
    std::uint32_t taken = 0;  ///< The number of the input that was last stepped.
    std::uint8_t spare = 1;   ///< The minimum length of the input queue over the last second.
};

/// A class with an input has two properties in a row: these marks, and `input:predicts`.
inline constexpr const char* input_marks_name = "input:marks";
inline std::string motion_marks_name(const Property& property) {
    return property.name + ":marks";
}

/// Checks what `describe` said about smoothing, and adds the properties that this needs.
void add_marks(ClassInfo& info);
/// Throws for a predicted property that no step of those classes could change on a client.
void check_predicted_is_stepped(const Class& type, std::span<Class* const> classes);

}  // namespace sheaf::detail

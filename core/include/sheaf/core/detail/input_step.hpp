#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/smoothing/step.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <typeinfo>

namespace sheaf {

class Actor;
class Object;

namespace detail {

/// A game's input struct, type-erased.
using AnyInput = std::shared_ptr<const void>;

/// Each input RPC carries this many of the newest inputs, so that one lost packet loses no input.
inline constexpr std::size_t inputs_per_call = 4;

struct StampedInput {
    std::uint32_t number = 0;  ///< Counts the client's steps.
    std::uint16_t view = 0;    ///< The low bits of the client's view time, for lag compensation.
    AnyInput value;
};

/// What `ClassBuilder::input` says about a class.
struct InputStep {
    const std::type_info* method = nullptr;
    const std::type_info* type = nullptr;
    AnyInput (*make_default)() = nullptr;
    void (*run)(Object&, const void* input, const Step&) = nullptr;
    /// Sends consecutive inputs, oldest first.
    void (*send)(Object&, std::uint8_t epoch, std::span<const StampedInput>) = nullptr;
};

SHEAF_CORE_API void hold_input(Actor& actor, const std::type_info& type, AnyInput input);
SHEAF_CORE_API void receive_input(Object& actor, std::uint8_t epoch, StampedInput input);

}  // namespace detail
}  // namespace sheaf

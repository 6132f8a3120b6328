#pragma once

#include <sheaf/core/export.hpp>
#include <sheaf/core/smoothing/step.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <typeinfo>

namespace sheaf {

class Actor;
class Object;

namespace detail {

struct ValueType;

/// A game's input struct, type-erased.
using AnyInput = std::shared_ptr<const void>;

/// The most inputs that one call may carry.
inline constexpr std::size_t inputs_per_call = 64;
/// The resolution of `StampedInput::view`.
inline constexpr int view_stamps_per_tick = 32;

struct StampedInput {
    std::uint32_t number = 0;  ///< Counts the client's steps.
    std::uint16_t view = 0;    ///< The low bits of the client's view time, for lag compensation.
    AnyInput value;            ///< Null means the default.
    bool is_repeat = false;    ///< It equals the one before.
    bool has_press = false;    ///< See `Actor::press_input`.
};

/// What `ClassBuilder::input` says about a class.
struct InputStep {
    const std::type_info* method = nullptr;
    const std::type_info* type = nullptr;
    /// Copies an input, or makes the default one from null.
    std::shared_ptr<void> (*make)(const void* original) = nullptr;
    void (*run)(Object&, const void* input, const Step&) = nullptr;
    /// Sends consecutive inputs, oldest first.
    void (*send)(Object&, std::uint8_t epoch, std::span<const StampedInput>) = nullptr;

    const ValueType* value_type = nullptr;
    /// Calls `use` with the arguments of the RPC that gives this input to a client that predicts a rival.
    void (*with_guess)(const void* input, FunctionRef<void(const void* arguments)> use) = nullptr;
    const std::type_info* guess_method = nullptr;
};

/// What `ClassBuilder::step` says about a class.
struct ObjectStep {
    const std::type_info* input_type = nullptr;  ///< Null if it takes no input.
    void (*run)(Object&, const void* input, const Step&) = nullptr;
};

SHEAF_CORE_API void hold_input(Actor& actor, const std::type_info& type, AnyInput input);
SHEAF_CORE_API void press_input(Actor& actor, const std::type_info& type, std::function<void(void* input)> press);
SHEAF_CORE_API void receive_input(Object& actor, std::uint8_t epoch, const StampedInput& input);
SHEAF_CORE_API void receive_guess(Object& actor, AnyInput input);

}  // namespace detail

}  // namespace sheaf

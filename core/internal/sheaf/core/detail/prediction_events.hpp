#pragma once

#include <sheaf/core/detail/property.hpp>

#include <cstdint>

namespace sheaf {

class Actor;
class Object;

// What a client's prediction tells its `NetDriver`, for traces. All that an event points to is valid only during the
// call.
namespace detail {

/// A `Correction`, with the values that were compared.
struct CorrectionEvent {
    const Object& object;
    const Property& property;
    double distance = 0;
    const Lane* predicted = nullptr;
    const Lane* actual = nullptr;
    std::uint32_t input_number = 0;
    /// That input and its type. They are null unless the object is in an actor that this client controls.
    const ValueType* input_type = nullptr;
    const void* input = nullptr;
};

/// A step in the life of an actor that a client has spawned ahead of the server.
struct StandInEvent {
    enum class Kind : std::uint8_t {
        spawned,
        adopted,
        unconfirmed,   ///< The server has run the input, and sent no such actor.
        not_replayed,  ///< A rollback has run the input again without the spawn.
        switched_off,  ///< The game has switched prediction off.
    };

    Kind kind = Kind::spawned;
    const Actor& actor;
    std::uint32_t input_number = 0;
};

}  // namespace detail
}  // namespace sheaf

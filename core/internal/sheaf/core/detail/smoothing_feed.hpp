#pragma once

#include <sheaf/core/base/time.hpp>
#include <sheaf/core/detail/quantiser.hpp>
#include <sheaf/core/export.hpp>

#include <cstdint>

namespace sheaf {

class Class;
class Engine;
class Object;

// What replication and the hosts exchange with the `Smoother`. Tick N is the state after N ticks.
namespace detail {

SHEAF_CORE_API void set_server_tick_interval(Engine& engine, Seconds interval);
SHEAF_CORE_API void set_round_trip(Engine& engine, Seconds round_trip);
/// The game time at the server's tick 0, which is above zero if it has loaded a save.
SHEAF_CORE_API void set_time_origin(Engine& engine, Seconds origin);
SHEAF_CORE_API Seconds time_origin(const Engine& engine);
/// The updates that are applied next belong to this server tick.
SHEAF_CORE_API void hear_server_tick(Engine& engine, std::uint64_t tick);
/// The same for a replay, whose time is exact and needs no estimate.
SHEAF_CORE_API void play_recorded_tick(Engine& engine, std::uint64_t tick);
/// Call after applying an update to an object that `is_smoothed`. `is_first` is true if its channel has just opened.
SHEAF_CORE_API void sample_received(Object& object, bool is_first);

/// The tick of the update that is being applied.
SHEAF_CORE_API double received_tick(const Engine& engine);
/// Whether this client still draws the object as of an earlier tick. One that it predicts is drawn ahead.
SHEAF_CORE_API bool is_drawn_before(const Object& object, double tick);

/// On a client: the actor that it has spawned ahead of the server under that key, which is now a replicated one. Null
/// if it has no such actor of that class in that level.
SHEAF_CORE_API Object* adopt_predicted_spawn(const Class& type, const Object& level, std::uint32_t key);

// On the authority.

SHEAF_CORE_API Seconds server_tick_interval(const Engine& engine);
/// The lanes to send in place of a moving property's value, for an object that `is_smoothed`. Null means the value.
SHEAF_CORE_API const Lane* held_lanes(const Object& object, std::size_t property);
/// Call it when no game time passes, so that clients get the exact values of what was moving.
SHEAF_CORE_API void release_held_values(Engine& engine);

}  // namespace detail
}  // namespace sheaf

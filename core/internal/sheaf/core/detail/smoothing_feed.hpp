#pragma once

#include <sheaf/core/base/time.hpp>
#include <sheaf/core/export.hpp>

#include <cstdint>

namespace sheaf {

class Engine;
class Object;

// The timing that a client or a replay reports to `core` for interpolation. Tick N is the state after N ticks.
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

}  // namespace detail
}  // namespace sheaf

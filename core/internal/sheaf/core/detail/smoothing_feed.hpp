#pragma once

#include <sheaf/core/base/time.hpp>

#include <cstdint>

namespace sheaf {

class Engine;
class Object;

// What a client or a replay tells `core`, so that it can place what arrives in time. Tick N is the state after N ticks.
namespace detail {

void set_server_tick_interval(Engine& engine, Seconds interval);
void set_round_trip(Engine& engine, Seconds round_trip);
/// The values that follow are those of this tick.
void hear_server_tick(Engine& engine, std::uint64_t tick);
/// The same for a replay, whose time needs no estimate.
void play_recorded_tick(Engine& engine, std::uint64_t tick);
/// For an object with `ObjectState::smoothed`, once an update is applied. `is_first` if its channel has just opened.
void sample_received(Object& object, bool is_first);

}  // namespace detail
}  // namespace sheaf

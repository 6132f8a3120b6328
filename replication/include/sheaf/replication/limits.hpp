#pragma once

#include <cstddef>

/// The bounds of replication. Reaching one gives back-pressure or an error that names it, never silence.
namespace sheaf::limits {

/// One actor's state with all its subobjects, or one update to it. A client that needs more is disconnected.
inline constexpr std::size_t bunch_bytes = std::size_t{32} << 20U;
/// The split bunches that one connection sends at a time. Others wait their turn.
inline constexpr std::size_t partial_bytes = 2 * bunch_bytes;

/// Reliable calls that one connection has not yet acked, in each direction. Past either, `call` returns `full`.
inline constexpr std::size_t queued_calls = 8192;
inline constexpr std::size_t queued_call_bytes = std::size_t{4} << 20U;
/// The arguments of one call. Past these, `call` returns `refused`.
inline constexpr std::size_t server_to_client_call_bytes = std::size_t{24} << 20U;
inline constexpr std::size_t client_to_server_call_bytes = std::size_t{256} << 10U;
/// Unreliable calls that wait on one channel, or on one client. Past this, `call` returns `full`.
inline constexpr std::size_t waiting_unreliable_calls = 256;

/// Elements in one replicated array or map, and references in one value.
inline constexpr std::size_t container_elements = std::size_t{1} << 20U;
/// Replicated subobjects in one actor.
inline constexpr std::size_t subobjects = std::size_t{1} << 16U;
/// Structs, lists and vectors inside one another.
inline constexpr std::size_t value_depth = 64;
/// Open channels on one connection. A client that needs more is disconnected.
inline constexpr std::size_t channels = std::size_t{1} << 21U;

}  // namespace sheaf::limits

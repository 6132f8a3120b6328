#pragma once

#include <sheaf/core/base/time.hpp>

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

/// A client whose queue is full of calls this old is disconnected, if it holds up a multicast for one that keeps up.
inline constexpr Seconds call_backlog{5};

/// What a goodbye takes along of the reliable calls that are still unacked, with the state that they need.
inline constexpr std::size_t goodbye_bytes = std::size_t{3} << 20U;

/// The default of `ServerOptions::calls_per_second` and `ClientOptions::calls_per_second`.
inline constexpr std::size_t calls_per_second = 2000;
/// Packets from a client, and control messages from either side, with ten seconds' worth allowed at once. A peer that
/// sends more is disconnected. A client keeps well below it, however fast it is ticked.
inline constexpr std::size_t packets_per_second = 5000;
inline constexpr std::size_t messages_per_second = 2000;
/// Logins of secondary players on one link, with ten seconds' worth allowed at once. Any more are refused.
inline constexpr std::size_t logins_per_second = 4;
/// The most that `ServerOptions::max_players_per_client` may be.
inline constexpr std::size_t players_per_client = 16;

/// The default of `ClientOptions::max_objects`.
inline constexpr std::size_t known_objects = std::size_t{1} << 20U;
/// The lists in one received value, or in one call's arguments, may take so much memory, and `decoded_bytes_per_byte`
/// more for each byte that was sent.
inline constexpr std::size_t decoded_bytes = std::size_t{4} << 20U;
inline constexpr std::size_t decoded_bytes_per_byte = 64;
/// Elements in one replicated array or map, and references in one value.
inline constexpr std::size_t container_elements = std::size_t{1} << 20U;
/// Replicated subobjects in one actor.
inline constexpr std::size_t subobjects = std::size_t{1} << 16U;
/// Structs, lists and vectors inside one another.
inline constexpr std::size_t value_depth = 64;
/// Open channels on one connection. A client that needs more is disconnected.
inline constexpr std::size_t channels = std::size_t{1} << 20U;
/// Actors that have a channel on any connection at one time. A client that needs one more is disconnected.
inline constexpr std::size_t channel_ids = std::size_t{1} << 22U;

}  // namespace sheaf::limits

#pragma once

#include <sheaf/core/base/key_values.hpp>
#include <sheaf/core/base/result.hpp>
#include <sheaf/host/export.hpp>
#include <sheaf/replication/detail/refused_request.hpp>
#include <sheaf/replication/detail/schema.hpp>
#include <sheaf/replication/detail/world_guids.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

// The reliable, ordered messages around the game's packets. docs/handshake.md gives their layout and their flow.
namespace sheaf::detail {

/// Increment it with any change to these messages or to the game packets. Both sides must have the same version.
inline constexpr std::uint32_t protocol_version = 6;

/// A longer reason is truncated.
inline constexpr std::size_t max_reason_bytes = 2048;

/// A client's first message. Its layout up to and including the version must never change.
struct Hello {
    std::uint32_t version = protocol_version;
    // These are not read if the version differs.
    std::string player_name{};
    std::string join_token{};
    KeyValues login{};  ///< It may be past its limits, so that the server can name the one that it exceeds.

    bool operator==(const Hello&) const = default;
};

enum class GoodbyeKind : std::uint8_t {
    ended,  ///< From the server: the match is over. From a client: it is leaving.
    refused,
    kicked,
    fault,
};

/// Either side's last message. Its layout must never change, so that any version can refuse any other.
struct Goodbye {
    GoodbyeKind kind = GoodbyeKind::ended;
    std::string reason{};

    bool operator==(const Goodbye&) const = default;
};

struct Welcome {
    std::uint32_t connection_id = 0;
    double tick_rate = 0;
    double time_origin = 0;  ///< The game time at tick 0, in seconds.

    bool operator==(const Welcome&) const = default;
};

struct SyncedLevel {
    std::string name;
    std::string package;
    std::uint64_t checksum = 0;
    WorldGuids guids{};

    bool operator==(const SyncedLevel&) const = default;
};

struct SyncedFeature {
    std::string name;
    std::uint64_t checksum = 0;
    bool active = false;  ///< An inactive feature is still loaded, since objects of its classes may remain.

    bool operator==(const SyncedFeature&) const = default;
};

struct SyncedTable {
    std::string name;
    std::string package;
    std::uint64_t checksum = 0;
    std::uint32_t number = 0;  ///< See `TableData::number`.

    bool operator==(const SyncedTable&) const = default;
};

/// A module that the server has reloaded. Its *epoch* counts the reloads of a match.
struct ReloadedModule {
    std::string name;
    std::uint64_t build = 0;
    std::uint32_t reloaded_in = 0;
    std::uint32_t changed_in = 0;  ///< The last epoch that brought other code.
    bool operator==(const ReloadedModule&) const = default;
};

/// Everything that the client must have loaded. Only one is outstanding at a time.
struct Sync {
    std::uint32_t number = 0;
    SyncedLevel level{};
    std::vector<SyncedFeature> features{};  ///< The active ones are in the order of their activation.
    std::optional<Schema> schema{};         ///< Only when it may have changed.
    std::vector<SyncedTable> tables{};
    AddedLevels added_levels{};
    std::uint32_t epoch = 0;
    /// These two are for a client that has an earlier epoch.
    std::vector<ReloadedModule> reloaded{};
    RestartPoint restart{};

    bool operator==(const Sync&) const = default;
};

struct SyncReply {
    std::uint32_t number = 0;
    std::uint64_t first_packet = 0;  ///< The client's first in its present epoch.

    bool operator==(const SyncReply&) const = default;
};

/// The player is logged in.
struct Joined {
    bool operator==(const Joined&) const = default;
};

/// The client has acked every actor that was relevant to it when it entered its current world.
struct FirstView {
    bool operator==(const FirstView&) const = default;
};

/// A game packet with unacked reliable calls. It is sent reliably because a goodbye follows, so it cannot be resent.
struct LastPacket {
    std::string bytes;

    std::span<const std::uint8_t> packet() const {
        return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
    }
    bool operator==(const LastPacket&) const = default;
};

/// The answers to requests that no channel can carry, as when their target is gone.
struct RefusedRequests {
    static constexpr std::size_t max_count = 256;
    /// A longer reason is truncated.
    static constexpr std::size_t max_reason_bytes = 256;

    std::vector<RefusedRequest> requests;

    bool operator==(const RefusedRequests&) const = default;
};

/// A client asks to log in a secondary player. The server answers with `PlayerJoined` or `PlayerLeft`.
struct PlayerLogin {
    std::uint32_t number = 0;  ///< Chosen by the client, above 0 and above all its earlier ones.
    // These are as in `Hello`.
    std::string player_name{};
    std::string join_token{};
    KeyValues login{};

    bool operator==(const PlayerLogin&) const = default;
};

struct PlayerJoined {
    std::uint32_t number = 0;
    std::uint32_t connection_id = 0;

    bool operator==(const PlayerJoined&) const = default;
};

/// From a client: a secondary player wants to leave. From the server: that login is over, whatever ended it.
struct PlayerLeft {
    std::uint32_t number = 0;
    Goodbye goodbye{};

    bool operator==(const PlayerLeft&) const = default;
};

/// A message's first byte is its index in this variant.
using ControlMessage = std::variant<Hello, Goodbye, Welcome, Sync, SyncReply, Joined, FirstView, LastPacket,
                                    RefusedRequests, PlayerLogin, PlayerJoined, PlayerLeft>;

SHEAF_HOST_API std::vector<std::uint8_t> encode_message(const ControlMessage& message);
/// Returns nothing unless the bytes are exactly one message within its bounds.
SHEAF_HOST_API std::optional<ControlMessage> decode_message(std::span<const std::uint8_t> bytes);

/// Splits the requests, in order, into messages that each take at most `max_message_bytes`.
SHEAF_HOST_API std::vector<RefusedRequests> batch_refused_requests(std::vector<RefusedRequest> requests,
                                                                   std::size_t max_message_bytes);

/// Fails, with a sentence for the player, if no player may have this name.
SHEAF_HOST_API Result<void> check_player_name(std::string_view name);

}  // namespace sheaf::detail

#pragma once

#include <sheaf/replication/detail/schema.hpp>
#include <sheaf/replication/detail/world_guids.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

// The reliable, ordered messages around the game's packets. docs/handshake.md gives their layout and their flow.
namespace sheaf::detail {

/// Rises with any change to these messages or to the game's packets. Only equal versions play together.
inline constexpr std::uint32_t protocol_version = 2;

/// A longer reason is cut short.
inline constexpr std::size_t max_reason_bytes = 2048;

/// A client's first message. All up to the version stays the same for ever.
struct Hello {
    std::uint32_t version = protocol_version;
    // These are not read if the version is another.
    std::string player_name{};
    std::string join_token{};

    bool operator==(const Hello&) const = default;
};

enum class GoodbyeKind : std::uint8_t {
    ended,  ///< The match is over or, from a client, its part in it.
    refused,
    kicked,
    fault,
};

/// Either side's last message. It stays the same for ever, so that any version can refuse any other.
struct Goodbye {
    GoodbyeKind kind = GoodbyeKind::ended;
    std::string reason{};

    bool operator==(const Goodbye&) const = default;
};

struct Welcome {
    std::uint32_t connection_id = 0;
    double tick_rate = 0;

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
    bool active = false;  ///< Else it is only loaded, and objects of its classes may still exist.

    bool operator==(const SyncedFeature&) const = default;
};

/// All that the client must have loaded. The next one waits for the reply to this one.
struct Sync {
    std::uint32_t number = 0;
    SyncedLevel level{};
    std::vector<SyncedFeature> features{};  ///< The active ones are in the order of their activation.
    std::optional<Schema> schema{};         ///< Only when it may have changed.

    bool operator==(const Sync&) const = default;
};

struct SyncReply {
    std::uint32_t number = 0;

    bool operator==(const SyncReply&) const = default;
};

/// The player is logged in.
struct Joined {
    bool operator==(const Joined&) const = default;
};

/// The client has acked all that it could see on entering the world of the latest sync.
struct FirstView {
    bool operator==(const FirstView&) const = default;
};

/// A game packet that must not be lost, since a goodbye follows. It holds reliable calls that were still unacked.
struct LastPacket {
    std::string bytes;

    std::span<const std::uint8_t> packet() const {
        return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
    }
    bool operator==(const LastPacket&) const = default;
};

/// A message's first byte is its place in this list.
using ControlMessage = std::variant<Hello, Goodbye, Welcome, Sync, SyncReply, Joined, FirstView, LastPacket>;

std::vector<std::uint8_t> encode_message(const ControlMessage& message);
/// Gives nothing unless the bytes are exactly one message within its bounds.
std::optional<ControlMessage> decode_message(std::span<const std::uint8_t> bytes);

}  // namespace sheaf::detail

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What the oracle is told of each side: plain numbers, read from the live objects.
namespace sim {

/// The same on every side. A GUID, but for objects that a client has before any GUID reaches it.
using Id = std::uint64_t;
using Tick = std::uint32_t;
/// A set of clients, a bit each.
using Clients = std::uint32_t;

inline constexpr std::size_t max_clients = 16;
inline constexpr Clients all_clients = ~Clients{0};

constexpr Clients only(std::size_t client) {
    return Clients{1} << client;
}
constexpr bool has(Clients clients, std::size_t client) {
    return (clients & only(client)) != 0;
}

/// What a client must be, to be shown something. All that are set must hold.
using Conditions = std::uint8_t;
inline constexpr Conditions if_owner = 1;
inline constexpr Conditions unless_owner = 2;
inline constexpr Conditions if_in_group = 4;

/// Who owns an actor, and who is in its group.
struct Audience {
    Clients owner = 0;
    Clients group = 0;

    constexpr Clients meeting(Conditions conditions) const {
        return ((conditions & if_owner) != 0 ? owner : all_clients) &
               ((conditions & unless_owner) != 0 ? ~owner : all_clients) &
               ((conditions & if_in_group) != 0 ? group : all_clients);
    }
    bool operator==(const Audience&) const = default;
};

/// The game's properties, in the order in which it describes them.
namespace field {
enum Index : std::uint8_t {
    x,
    y,
    motion,
    serial,
    open,
    gauge,
    badge,
    secret,
    gossip,
    target,
    list,
    plans,
    bulk,
    count
};

inline constexpr std::array<std::string_view, count> names{
    "x", "y", "motion", "serial", "open", "gauge", "badge", "secret", "gossip", "target", "list", "plans", "bulk"};

constexpr Conditions conditions(std::size_t index) {
    return index == secret ? if_owner : index == gossip ? unless_owner : index == plans ? if_in_group : Conditions{0};
}
}  // namespace field

/// A number as clients should get it, a digest of anything larger, or a reference's target. A default is 0.
using Fields = std::array<std::uint64_t, field::count>;
/// In place of a target that a client is waiting for.
inline constexpr Id pending_target = ~Id{0};

struct ObjectFacts {
    Id id = 0;
    Id outer = 0;               ///< 0 for an actor.
    Conditions conditions = 0;  ///< With those of its outers. The server alone knows them.
    bool is_stable = false;     ///< A placed actor or a default subobject, which a client makes by itself.
    std::uint16_t watched = 0;  ///< The fields that have an `on_rep`, a bit each.
    Fields fields{};

    bool operator==(const ObjectFacts&) const = default;
};

struct Point {
    double x = 0;
    double y = 0;
    double z = 0;
};

/// How the game has asked for an actor's relevance to be decided.
struct Rule {
    enum class Kind : std::uint8_t { always, owner, group, distance, follows, listed };

    Kind kind = Kind::always;
    Point place{};
    double radius = 0;
    Id leader = 0;
    Clients listed = 0;
};

/// A value that occurs once in a match, and so can be looked for in packets.
struct HeldMarker {
    std::uint64_t value = 0;
    Conditions conditions = 0;
};

/// An actor, or a world or game-instance subsystem, with all inside it.
struct ActorFacts {
    /// The actor comes first.
    std::vector<ObjectFacts> objects{};
    /// On a client, that this one owns it.
    bool is_owned = false;

    // On the server.
    Audience audience{};
    Rule rule{};
    std::vector<HeldMarker> markers{};
    /// Small, written on every tick and of the highest priority, so that nothing should hold it up.
    bool is_lively = false;

    Id id() const { return objects.front().id; }
    bool is_placed() const { return objects.front().is_stable; }
};

/// The players, as the server has them.
struct Players {
    Clients logged_in = 0;
    /// Those who are known to have entered the server's present world.
    Clients in_world = 0;
    std::array<std::optional<Point>, max_clients> viewpoints{};
};

/// A call that returned `queued`, in either direction. Calls are numbered from 0 in the order in which they are made.
struct CallFacts {
    Id actor = 0;
    Id object = 0;
    bool is_reliable = false;
    /// From the server: to whom. From a client: that client.
    Clients clients = 0;
    /// From the server: who met the object's conditions at the call.
    Clients admitted = all_clients;
    /// From a client: nothing that the server does could be a reason to refuse it.
    bool is_assured = false;
};

enum class LifeStep : std::uint8_t { created, began, ended, freed };

struct Violation {
    /// From 1 to 8; 0 for what breaks no one promise, such as an exception or a lost client.
    int promise = 0;
    Tick tick = 0;
    std::string message;
};

}  // namespace sim

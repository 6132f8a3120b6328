#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// What the oracle is told of each side: plain numbers, read from the live objects.
namespace sim {

/// Identifies an object on every side. It is the GUID, except for objects that a client creates before it receives
/// their GUID.
using Id = std::uint64_t;
using Tick = std::uint32_t;
/// A set of players, a bit each.
using Clients = std::uint32_t;

inline constexpr std::size_t max_clients = 15;
/// A listen server's own player. It counts as an owner and as a member of groups, and is never sent anything.
inline constexpr std::size_t host = max_clients;
inline constexpr Clients all_clients = ~Clients{0};

constexpr Clients only(std::size_t client) {
    return Clients{1} << client;
}
constexpr bool has(Clients clients, std::size_t client) {
    return (clients & only(client)) != 0;
}

/// The conditions that a client must meet to be sent something. All bits that are set must hold.
using Conditions = std::uint8_t;
inline constexpr Conditions if_owner = 1;
inline constexpr Conditions unless_owner = 2;
inline constexpr Conditions if_in_group = 4;
inline constexpr Conditions if_in_party = 8;
inline constexpr Conditions if_in_guild = 16;
inline constexpr Conditions if_in_guild_or_owner = 32;
inline constexpr Conditions if_in_group_or_owner = 64;

/// Who owns an actor, and who is in its plain group and in its groups of the two named kinds.
struct Audience {
    Clients owner = 0;
    Clients group = 0;
    Clients party = 0;
    Clients guild = 0;

    constexpr Clients meeting(Conditions conditions) const {
        if (conditions == 0) return all_clients;
        const auto need = [&](Conditions condition, Clients clients) {
            return (conditions & condition) != 0 ? clients : all_clients;
        };
        return need(if_owner, owner) & need(unless_owner, ~owner) & need(if_in_group, group) &
               need(if_in_party, party) & need(if_in_guild, guild) & need(if_in_guild_or_owner, guild | owner) &
               need(if_in_group_or_owner, group | owner);
    }
    bool operator==(const Audience&) const = default;
};

/// The game's properties, in the order in which it describes them. A property that holds references has one more
/// field for each, right after its own.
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
    vault,
    rumour,
    creed,
    crate,
    crate_target,
    allies,
    first_ally,
    second_ally,
    third_ally,
    count
};

inline constexpr std::array<std::string_view, count> names{
    "x",      "y",         "motion",    "serial",   "open",  "gauge",  "badge", "secret", "gossip",
    "target", "list",      "plans",     "bulk",     "vault", "rumour", "creed", "crate",  "crate.target",
    "allies", "allies[0]", "allies[1]", "allies[2]"};

constexpr Conditions conditions(std::size_t index) {
    if (index == secret || index == vault) return if_owner;
    if (index == rumour || index == creed) return index == rumour ? if_in_party : if_in_guild_or_owner;
    return index == gossip ? unless_owner : index == plans ? if_in_group : Conditions{0};
}
constexpr bool is_reference(std::size_t index) {
    return index == target || index == crate_target || index >= first_ally;
}
/// One past the last field of the property that starts at `index`.
constexpr std::size_t end_of_property(std::size_t index) {
    return index == crate ? crate_target + 1 : index == allies ? std::size_t{count} : index + 1;
}
}  // namespace field

/// A number as clients should get it, a digest of anything larger, or a reference's target. A default is 0.
using Fields = std::array<std::uint64_t, field::count>;
/// Stands for the target of a reference that is unresolved on a client.
inline constexpr Id pending_target = ~Id{0};
/// Stands for the target of a reference on the server, once that target is destroyed.
inline constexpr Id gone_target = pending_target - 1;

struct ObjectFacts {
    Id id = 0;
    Id outer = 0;               ///< 0 for an actor.
    Conditions conditions = 0;  ///< With those of its outers. The server alone knows them.
    bool is_stable = false;     ///< A placed actor or a default subobject, which a client makes by itself.
    bool is_plain = false;      ///< No actor, component or subsystem, so it has no begin and end of play.
    std::uint32_t watched = 0;  ///< The fields that have an `on_rep` or a subscriber, a bit each.
    Fields fields{};

    bool is_watched(std::size_t index) const { return ((watched >> index) & 1U) != 0; }
    /// What game code reads, for which a reference that is pending or gone is null.
    std::uint64_t as_read(std::size_t index) const {
        return field::is_reference(index) && fields[index] >= gone_target ? 0 : fields[index];
    }
    bool operator==(const ObjectFacts&) const = default;
};

struct Point {
    double x = 0;
    double y = 0;
    double z = 0;
};

/// One of the alternatives of a combined rule. All that is set must hold.
struct Term {
    double radius = 0;
    Conditions groups = 0;
    bool follows = false;
    bool is_listed = false;
};

/// How the game has asked for an actor's relevance to be decided.
struct Rule {
    enum class Kind : std::uint8_t { always, owner, group, distance, follows, listed, combined };

    Kind kind = Kind::always;
    Point place{};
    double radius = 0;
    Id leader = 0;
    Clients listed = 0;
    std::vector<Term> terms{};
};

/// A value that occurs once in a match, and so can be looked for in packets.
struct HeldMarker {
    std::uint64_t value = 0;
    Id object = 0;
    field::Index field = field::badge;
};

/// Whether the Managers' `subsystems` and `subsystem` agree with their `inners`.
enum class Collections : std::uint8_t { exact, incomplete, surplus };

/// An actor, or a world or game-instance subsystem, with all that it lists inside it.
struct ActorFacts {
    /// The actor comes first.
    std::vector<ObjectFacts> objects{};
    /// Small, written on every tick and of the highest priority, so that nothing should hold it up.
    bool is_urgent = false;
    /// An object in it that has another GUID than it had at first, or that an earlier `Ref` to it no longer finds.
    Id estranged = 0;
    /// The GUID of the added level that it is in, or 0.
    Id level = 0;

    // On a client.
    bool is_owned = false;
    Collections collections = Collections::exact;

    // On the server.
    Audience audience{};
    Rule rule{};
    std::vector<HeldMarker> markers{};
    /// A subsystem that may replace another of its class. A client gets it only once it has acked that one's end.
    bool is_successor = false;
    /// It has been destroyed, and is not yet freed.
    bool is_ending = false;
    /// The players who may see what is in its level.
    Clients admitted = all_clients;
    bool survives_travel = false;

    Id id() const { return objects.front().id; }
    bool is_placed() const { return objects.front().is_stable; }
    const ObjectFacts* find(Id object) const;
};

/// The remote players, as the server has them.
struct Players {
    Clients logged_in = 0;
    /// Those of them who have been kicked, and so are owed nothing more.
    Clients kicked = 0;
    /// Those for whom the server says that no reliable call is unacked.
    Clients drained = 0;
    std::array<std::optional<Point>, max_clients> viewpoints{};
    /// A player has at most one added view target.
    std::array<std::optional<Point>, max_clients> added_viewpoints{};
};

/// The server at one moment: one actor, then those that its relevance hangs on, and the players.
struct Scene {
    std::span<const ActorFacts> actors;
    Players players{};

    const ActorFacts& actor() const { return actors.front(); }
};

/// A call in either direction. Each direction numbers its calls from 0 in the order in which they are made.
struct CallFacts {
    Id actor = 0;
    Id object = 0;
    bool is_reliable = false;
    /// From the server: to whom, if they see the object. From a client: that client.
    Clients clients = 0;
    /// The target of the reference among its arguments.
    Id about = 0;
    /// From a client: what the caller must be.
    Conditions conditions = 0;
    /// From the server: its subobject had already been removed, so it may have ended on a client by its turn.
    bool follows_removal = false;
    /// From the server: a multicast from a callback of its actor's first tick. If that is part of the spawn, it goes by
    /// who sees its object at some later moment of the tick.
    bool may_wait = false;
    /// From the server: it may wait for the view time, and so run among the callbacks of a later update.
    bool may_run_late = false;
};

/// The kinds of callback.
enum class Hook : std::uint8_t {
    created,
    began,
    ended,
    freed,
    notified,  ///< An `on_rep` or a subscriber.
    element,
    ran,
    ownership_changed,
    left_relevance,
    other,
};

enum class EndReason : std::uint8_t { untold, destroyed, irrelevant, travel };

struct Callback {
    Hook hook = Hook::other;
    /// The object that it runs on, as it is at that moment.
    ObjectFacts object{};

    field::Index field = field::x;
    std::optional<std::uint64_t> previous{};
    /// What the element callbacks before an `on_rep` have added to the field.
    std::optional<std::uint64_t> gain{};

    std::uint32_t call = 0;
    Id about = 0;
    EndReason reason = EndReason::untold;
    /// On a client: differs from one packet to the next.
    std::uint64_t update = 0;
};

/// The bandwidth budget and timing bounds of a client's link.
struct Pace {
    /// Nothing means no limit.
    std::optional<double> bytes_per_tick{};
    /// For how many ticks large packets may arrive without an update of an urgent actor. It grows with loss and jitter.
    unsigned patience = 10;
    /// The most ticks from when the server sends a packet until the oracle is shown it.
    unsigned lag = 0;
    /// A full queue or a cut may lose a packet before the oracle is shown it.
    bool hides_packets = false;
};

struct Violation {
    /// From 1 to 8; 0 for what breaks no one promise, such as an exception or a lost client.
    int promise = 0;
    Tick tick = 0;
    std::string message;
};

/// Such as `#12`, or `placed actor 3 of level #7` for an object that is known by its place.
std::string name_of(Id object);
/// `the main level` for 0.
std::string name_of_level(Id level);
/// Such as `open of #12`.
std::string name_of(Id object, std::size_t field);
/// For an object that needs no GUID: the placed actor with this number, and the default subobject of an actor.
Id placed_id(Id level, unsigned number);
Id default_subobject_id(Id actor);

}  // namespace sim

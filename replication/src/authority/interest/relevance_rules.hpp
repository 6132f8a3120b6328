#pragma once

#include <sheaf/replication/export.hpp>

#include "authority/client_connection.hpp"

#include <map>
#include <string_view>

namespace sheaf::detail {

struct PlayerView;
struct Viewer;

// Each `Relevance::Rule`'s name, when to decide it again, and how. A rule with parameters also needs a check in
// `Relevance::is_valid`, and is explained by `trace/decisions.cpp` and by sheaf-trace's `why/reasons.cpp`.

/// When `Interest` decides an actor's relevance again, apart from when its owner, group or rule changes.
enum class Tracking : std::uint8_t {
    on_change,  ///< When a connection enters the world or changes its groups.
    owner,      ///< The same, and only its owner is ever considered.
    grid,       ///< When it or a viewpoint moves across its radius. Only a sphere can be tracked so.
    leader,     ///< When its leader comes into view or leaves it.
    polled,     ///< On every tick, for every connection.
};

struct RuleTraits {
    std::string_view name;  ///< As in traces.
    Tracking tracking;
};

SHEAF_REPLICATION_API RuleTraits traits_of(const Relevance& relevance);
/// Whether it may depend on who sees another actor.
[[nodiscard]] SHEAF_REPLICATION_API bool follows_leader(const Relevance& relevance);
/// A subsystem, or a destroyed actor, has the rule `always`.
SHEAF_REPLICATION_API const Relevance& relevance_of(const ActorRecord& actor);
inline Tracking tracking_of(const ActorRecord& actor) {
    return traits_of(relevance_of(actor)).tracking;
}
/// Whether deciding for it may call `Actor::is_relevant_to`.
inline bool may_ask_game(const ActorRecord& actor) {
    return tracking_of(actor) == Tracking::polled || tracking_of(actor) == Tracking::leader;
}
/// The actor whose relevance it shares at this moment, or null.
SHEAF_REPLICATION_API const ActorRecord* leader_of(const ActorRecord& actor);

/// No rule shows an actor to a client unless one of its players is admitted to the actor's level.
[[nodiscard]] SHEAF_REPLICATION_API bool may_see_level_of(const ActorRecord& actor, const ClientConnection& client);

/// In place of a `Viewer`, it measures distances from where the view targets are at this moment.
inline constexpr const Viewer* live_viewpoints = nullptr;

/// Decides from the live viewpoints, without following a leader or asking the game. It changes nothing, so any thread
/// may call it.
[[nodiscard]] bool is_relevant_by_own_rule(const ActorRecord& record, const ClientConnection& client);

/// Decides whether one client sees one actor, which it does if any one of its players would by themselves. So one
/// player's group and another's distance do not add up to meet a combined rule.
class RelevanceRules {
public:
    explicit RelevanceRules(WorkCounters& counters) : counters_(counters) {}

    bool is_relevant(const ActorRecord& record, const ClientConnection& client, const Viewer* viewer) const;
    bool is_always_relevant(const ActorRecord& record) const;
    /// Call it when an owner or a leader may have changed.
    void forget_chains() { deciding_actors_.clear(); }

private:
    bool is_relevant_to_player(const ActorRecord& record, const PlayerView& view) const;
    /// The first actor up the chain of leaders that the player owns, is in an added level, or has a rule of its
    /// own. Null if the chain ends before that.
    const ActorRecord* find_deciding_actor(const ActorRecord& record, const Connection& player) const;

    WorkCounters& counters_;
    /// Caches `find_deciding_actor` for long chains, which would otherwise cost the square of their length. The number
    /// is the player's id.
    mutable std::map<std::pair<const ActorRecord*, std::uint32_t>, const ActorRecord*> deciding_actors_;
};

}  // namespace sheaf::detail

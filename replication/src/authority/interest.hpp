#pragma once

#include "authority/link.hpp"
#include "authority/record_table.hpp"
#include "authority/spatial_grid.hpp"

#include <map>
#include <set>
#include <utility>
#include <vector>

namespace sheaf::detail {

/// Decides who sees what, and opens and closes channels to match. It looks only where something changed.
class Interest {
public:
    Interest(RecordTable& records, Links& links, WorkCounters& counters)
        : records_(records), links_(links), counters_(counters) {}

    /// Once a commit, after the new versions are sealed.
    void update();

    /// Whether the connection would see the actor if the tick ended now, and its client had loaded the actor's world.
    bool would_see(const ActorRecord& actor, const Link& link) const;
    /// The channel for a call to a connection that `would_see` the actor. It is opened now if need be, and closed again
    /// by the next commit if the actor is hidden by then. Nothing if the connection has too many.
    std::optional<Slot> channel_for_call(ActorRecord& actor, Link& link);
    /// The actor's owning connection, group or rule has changed.
    void note_change(ActorRecord& actor);
    /// Whether the current world has opened since the last commit.
    bool is_world_new() const { return is_world_new_; }
    /// Whether the client holds this replicated object, or the nearest one around it, and may see it.
    bool sees(const Object& object, const Link& link) const;
    bool is_known_to_see(const Object& object, const Link& link) const;
    void touch_referenced(PackageMap& package_map);

    /// As an actor starts to end, and its leaders are still there: keeps its last values from those who have lost
    /// sight of it since the last commit.
    void note_who_lost_sight(ActorRecord& actor);
    /// Brings a dying actor's channels up to date while it can still be asked.
    void take_last_look(ActorRecord& actor);
    /// Closes a destroyed actor's channels. Its record is erased once the clients have acked that.
    void retire(ActorRecord& actor);
    void erase_retired();

    void forget_link(const Link& link);
    /// The world closed: nobody is in it, and its destroyed placed actors no longer matter.
    void forget_world();

private:
    static constexpr LinkIndex every_link = ~LinkIndex{0};

    void move_on_grid();
    void reindex(ActorRecord& actor);
    void unindex(ActorRecord& actor);
    void update_viewpoint(Link& link);
    void set_off_grid(ActorRecord& actor, bool is_off_grid);
    void consider_all_for(const Link& link);
    void decide_candidates();
    void consider(ActorRecord& actor, LinkIndex link) { candidates_.emplace_back(&actor, link); }

    bool is_relevant(const ActorRecord& record, const Link& link, const std::optional<Vec3>& viewpoint) const;
    /// The first actor up the chain of leaders that the connection owns or that has a rule of its own. Null if the
    /// chain ends before that.
    const ActorRecord* find_deciding_actor(const ActorRecord& record, const Link& link) const;
    /// Decides for the actor, and for its followers if that changes anything.
    void decide(ActorRecord& actor, Link& link);
    /// True if it opened or closed a channel.
    bool update_channel(ActorRecord& actor, Link& link);
    static std::optional<Slot> open(ActorRecord& actor, Link& link);

    RecordTable& records_;
    Links& links_;
    WorkCounters& counters_;
    SpatialGrid grid_;
    std::vector<ActorRecord*> off_grid_;  ///< Actors that somebody may see for another reason than distance.
    bool is_off_grid_sorted_ = true;
    std::map<NetGuid, ActorRecord*> polled_;
    std::vector<ActorRecord*> missing_from_level_;
    std::vector<ActorRecord*> retired_;
    std::vector<std::pair<ActorRecord*, LinkIndex>> candidates_;
    std::vector<ActorRecord*> undecided_followers_;
    std::vector<ActorRecord*> untouched_leaders_;
    /// From `note_who_lost_sight` until `take_last_look`.
    std::set<std::pair<const ActorRecord*, LinkIndex>> lost_sight_;
    /// What `find_deciding_actor` found for long chains, until any link between actors changes.
    mutable std::map<std::pair<const ActorRecord*, LinkIndex>, const ActorRecord*> deciding_actors_;
    bool is_world_new_ = false;
};

}  // namespace sheaf::detail

#pragma once

#include "authority/client_connection.hpp"
#include "authority/interest/followers.hpp"
#include "authority/interest/level_table.hpp"
#include "authority/interest/relevance_rules.hpp"
#include "authority/interest/spatial_grid.hpp"
#include "authority/interest/update_pacer.hpp"
#include "authority/interest/viewer.hpp"

#include <sheaf/replication/export.hpp>

#include <map>
#include <set>
#include <vector>

namespace sheaf::detail {

/// Opens and closes channels so that each connection has those of the actors that it may see. It indexes actors by
/// their `Tracking`, and asks the `RelevanceRules` only about the pairs for which something changed.
class SHEAF_REPLICATION_API Interest {
public:
    Interest(RecordTable& records, const ConnectionTable& connections, WorkCounters& counters)
        : records_(records), connections_(connections), rules_(counters) {}
    Interest(const Interest&) = delete;
    Interest& operator=(const Interest&) = delete;

    /// Call it before the version is sealed. Pack may not call `Actor::is_relevant_to` to learn whether a client may
    /// have the path of an untouched actor. So the referenced ones that could need that call are touched here.
    void touch_referenced(PackageMap& package_map);
    /// Once a commit, after the version is sealed.
    void update();
    /// Erases the records of destroyed actors whose closes are all acked.
    void erase_retired(const UpdatePacer& pacer);

    const Viewer& viewer(const ClientConnection& client) const { return viewers_[client.index]; }
    /// Whether the current world has opened since the last commit.
    bool is_world_new() const { return is_world_new_; }
    /// Whether the connection would see the actor if the tick ended now, and its client had loaded the actor's world.
    bool would_see(const ActorRecord& actor, const ClientConnection& client) const;
    /// Whether its rule makes that true of any client.
    bool all_would_see(const ActorRecord& actor) const { return rules_.is_always_relevant(actor); }
    /// Whether the client holds this object, or the nearest replicated one around it, and may see it.
    bool sees(const Object& object, const ClientConnection& client) const;
    /// The same for any thread: it calls no game code, and is false where only the game could tell.
    static bool is_known_to_see(const Object& object, const ClientConnection& client);
    /// See `Authority::world_to_load`.
    std::optional<WorldNumber> world_to_load(const ClientConnection& client) const;

    /// The channel for a call to a connection that `would_see` the actor. It is opened now if need be, and closed again
    /// by the next commit if the actor is hidden by then. Nothing if the connection has too many.
    std::optional<ChannelSlot> channel_for_call(const ActorRecord& actor, ClientConnection& client);

    void add_connection(const ClientConnection& client);
    void remove_connection(const ClientConnection& client);
    void enter_world(ClientConnection& client, WorldNumber world);
    /// The client has loaded the added levels that it was told to.
    void enter_levels(ClientConnection& client);
    void on_groups_changed(ClientConnection& client) {
        viewers_[client.index].needs_update = true;
        client.channels.homes().is_stale = true;
    }
    [[nodiscard]] LevelTable& levels() { return levels_; }
    /// An added level has been released, with all in it.
    void remove_level(NetGuid level);
    /// Nobody is in the world any more, and its destroyed placed actors no longer matter.
    void close_world();

    void add_actor(const ActorRecord& actor);
    /// Its owning connection, group or rule has changed.
    void on_actor_changed(const ActorRecord& actor);
    // An actor's last values must not reach a client that lost sight of it in the same tick. That is checked twice:
    // as it stops, while its leaders still exist, and as it is released, since its end of play may hand it over.
    void on_actor_stopping(const ActorRecord& actor);
    void on_actor_releasing(const ActorRecord& actor);
    /// Closes a destroyed actor's channels.
    void retire(const ActorRecord& actor);

private:
    static constexpr ConnectionIndex every_connection = ~ConnectionIndex{0};
    static constexpr std::uint32_t not_listed = ~std::uint32_t{0};

    void move_on_grid();
    void reindex(const ActorRecord& actor);
    void unindex(const ActorRecord& actor);
    void set_off_grid(const ActorRecord& actor, bool is_off_grid);
    void update_viewpoints(const ClientConnection& client);
    void update_further_viewpoints(const ClientConnection& client);
    void move_viewpoint(Viewpoint& viewpoint, const std::optional<Vec3>& live);

    void consider(const ActorRecord& actor, ConnectionIndex connection) {
        candidates_.emplace_back(&actor, connection);
    }
    void consider_all_for(const ClientConnection& client);
    void decide_candidates();
    /// Decides for the actor, and for its followers if that changes anything.
    void decide(const ActorRecord& actor, ClientConnection& client);
    /// Returns whether the actor's followers need a decision too.
    bool update_channel(const ActorRecord& actor, ClientConnection& client);
    /// False if a limit forbids it, which drops the client.
    bool open(const ActorRecord& actor, ClientConnection& client) const;
    /// Whether it is out of view both from the last commit's viewpoints and from the present ones. A view target may
    /// have died just before the actor, which is no reason to keep the actor's last values from that player.
    bool is_out_of_view(const ActorRecord& actor, const ClientConnection& client) const;

    RecordTable& records_;
    const ConnectionTable& connections_;
    RelevanceRules rules_;
    LevelTable levels_{records_, connections_};
    std::vector<Viewer> viewers_;  ///< By connection index.

    SpatialGrid grid_;
    Followers followers_;
    std::map<NetGuid, const ActorRecord*> polled_;
    /// The actors that somebody may see for another reason than distance, and by `ActorId` their places in that list.
    std::vector<const ActorRecord*> off_grid_;
    std::vector<std::uint32_t> off_grid_places_;
    bool is_off_grid_sorted_ = true;
    std::vector<const ActorRecord*> missing_from_level_;
    std::vector<const ActorRecord*> retired_;

    std::vector<std::pair<const ActorRecord*, ConnectionIndex>> candidates_;
    std::vector<const ActorRecord*> undecided_followers_;
    std::vector<const ActorRecord*> untouched_leaders_;
    /// From `on_actor_stopping` until `on_actor_releasing`.
    std::set<std::pair<ActorId, ConnectionIndex>> lost_sight_;
    bool is_world_new_ = false;
};

}  // namespace sheaf::detail

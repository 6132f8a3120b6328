#include "authority/interest/interest.hpp"

#include <sheaf/core/detail/connection_access.hpp>

#include <glm/geometric.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {
namespace {

/// `would_see` is asked about an actor that has no channel.
bool holds_visibly(const Object& object, const ClientConnection& client,
                   FunctionRef<bool(const ActorRecord&)> would_see) {
    const ObjectRecord* record = nearest_record(&object);
    if (record == nullptr) return true;
    const ActorRecord& actor = *record->actor;
    const bool is_in_audience = record->condition().admits(roles_of(actor, client.player));
    // A channel's audience is as of the last commit. This tick may have changed it along with the object's visibility.
    if (const std::optional<ChannelSlot> channel = client.channels.find_open(actor))
        return is_in_audience || record->condition().admits(client.channels.roles(*channel));
    return is_in_audience && would_see(actor);
}

}  // namespace

void Interest::touch_referenced(PackageMap& package_map) {
    package_map.take_referenced([&](const Object& target) {
        const ObjectRecord* record = nearest_record(&target);
        if (record != nullptr && may_ask_game(*record->actor)) records_.touch(*record->actor);
    });
}

void Interest::update() {
    move_on_grid();
    // Touching a leader adds it to the change set, which may move that.
    for (std::size_t i = 0; i < records_.change_set().size(); ++i) {  // NOLINT(modernize-loop-convert)
        if (records_.change_set()[i].is_routine) continue;
        const ActorRecord& actor = *records_.change_set()[i].actor;
        if (actor.needs_interest && !actor.is_destroyed()) reindex(actor);
        while (!untouched_leaders_.empty()) {
            const ActorRecord& leader = *untouched_leaders_.back();
            untouched_leaders_.pop_back();
            records_.touch(leader);
            reindex(leader);
        }
    }
    for_each_in_steps(
        std::span(connections_.all()), [](const ClientConnection* client) { prefetch(client->player); },
        [](const ClientConnection* client) {
            if (const Actor* target = client->player.view_target()) prefetch(target->location);
        },
        [this](const ClientConnection* client) { update_viewpoints(*client); });

    // Decisions wait until every position is current, so that two things that move together never seem apart.
    decide_candidates();
    for (const ClientConnection* client : connections_.all()) {
        if (std::exchange(viewers_[client->index].needs_update, false)) consider_all_for(*client);
        // Growing by doubling would leave much of a large first view's memory unused.
        if (viewer(*client).is_entering)
            connections_[client->index].reserve_channels(candidates_.size() + candidates_.size() / 16);
        decide_candidates();
    }
    for (const auto& [guid, actor] : polled_) {
        for (ClientConnection* client : connections_.all()) decide(*actor, *client);
    }

    for (Viewer& each : viewers_) each.is_entering = false;
    is_world_new_ = false;
    rules_.forget_chains();
}

void Interest::move_on_grid() {
    const auto if_moved = [this](const auto& step) {
        return [this, step](const Change& change) {
            if (change.has_moved && grid_.contains(change.id)) step(change);
        };
    };
    const auto consider_pair = [this](const ActorRecord& actor, ConnectionIndex viewer) { consider(actor, viewer); };
    if (grid_.empty()) return;
    for_each_in_steps(
        records_.change_set(), [&](const Change& change) { grid_.prefetch_place(change.id); },
        if_moved([&](const Change& change) { grid_.prefetch_cell(change.id); }),
        if_moved([&](const Change& change) { grid_.prefetch_entry(change.id); }), if_moved([&](const Change& change) {
            if (change.is_routine || !change.actor->needs_interest)
                grid_.move(change.id, change.location, consider_pair);
        }));
}

void Interest::reindex(const ActorRecord& actor) {
    const Connection* owner = actor.as_actor() != nullptr ? actor.as_actor()->owning_connection() : nullptr;
    if (owner != nullptr) records_.touch(actor);
    records_.on_interest_updated(actor);
    for (AuthorityObserver* observer : connections_.observers()) observer->on_interest_changed(actor);
    if (actor.is_untouched) return;

    unindex(actor);
    const Tracking tracking = tracking_of(actor);
    const bool is_combined = relevance_of(actor).rule == Relevance::Rule::combined;
    set_off_grid(actor, tracking != Tracking::grid || is_combined || owner != nullptr || actor.is_in_added_level);
    if (tracking == Tracking::polled) polled_[actor.guid] = &actor;
    if (const ActorRecord* leader = leader_of(actor)) {
        followers_.add(actor, *leader);
        if (leader->is_untouched) untouched_leaders_.push_back(leader);
    }
    // A call may have opened its channel already. Deciding for it would then change nothing, and skip its followers.
    for (const ActorRecord* follower : followers_.of(actor)) consider(*follower, every_connection);

    if (tracking == Tracking::grid) {
        grid_.insert(actor, actor.as_actor()->location, relevance_of(actor).radius,
                     [this](const ActorRecord& each, ConnectionIndex viewer) { consider(each, viewer); });
    }
    if (is_combined || (tracking != Tracking::grid && tracking != Tracking::owner))
        return consider(actor, every_connection);
    for (const ChannelState each : connections_.channels_of(actor).states()) consider(actor, each.connection);
    if (const ClientConnection* client = connections_.find(owner)) consider(actor, client->index);
}

void Interest::unindex(const ActorRecord& actor) {
    grid_.remove(actor.id);
    polled_.erase(actor.guid);
    followers_.remove(actor);
}

void Interest::set_off_grid(const ActorRecord& actor, bool is_off_grid) {
    std::uint32_t& place = off_grid_places_[actor.id];
    if (is_off_grid == (place != not_listed)) return;
    if (is_off_grid) {
        is_off_grid_sorted_ = is_off_grid_sorted_ && (off_grid_.empty() || off_grid_.back()->guid < actor.guid);
        place = static_cast<std::uint32_t>(off_grid_.size());
        return off_grid_.push_back(&actor);
    }
    is_off_grid_sorted_ = false;
    off_grid_places_[off_grid_.back()->id] = place;
    off_grid_[std::exchange(place, not_listed)] = off_grid_.back();
    off_grid_.pop_back();
}

void Interest::update_viewpoints(const ClientConnection& client) {
    Viewer& viewer = viewers_[client.index];
    if (viewer.is_entering) {
        // What was near while the client loaded has no channel yet, so the grid must report it again.
        grid_.clear_viewpoint(viewer.first.id);
        viewer.first.location.reset();
        for (const Viewpoint& each : std::exchange(viewer.further, {})) grid_.remove_viewpoint(each.id);
        rules_.forget_chains();
    }
    move_viewpoint(viewer.first, live_location(client.player.view_target()));
    if (!viewer.further.empty() || ConnectionAccess::has_further_view_targets(client.player))
        update_further_viewpoints(client);
}

void Interest::update_further_viewpoints(const ClientConnection& client) {
    // Targets take the viewpoints in order. When one is removed, the later viewpoints jump, as after a teleport.
    std::vector<Viewpoint>& further = viewers_[client.index].further;
    std::size_t used = 0;
    ConnectionAccess::any_player(client.player, [&](const Connection& player) {
        const auto follow = [&](const Actor& target) {
            if (used == further.size()) further.emplace_back().id = grid_.add_viewpoint(client.index);
            Viewpoint& viewpoint = further[used++];
            // Another player may be shown other actors from the same place.
            if (std::exchange(viewpoint.player_id, player.id()) != player.id()) move_viewpoint(viewpoint, std::nullopt);
            move_viewpoint(viewpoint, live_location(&target));
        };
        if (!player.is_primary() && player.view_target() != nullptr) follow(*player.view_target());
        ConnectionAccess::for_each_added_view_target(player, follow);
        return false;
    });
    for (; further.size() > used; further.pop_back()) {
        move_viewpoint(further.back(), std::nullopt);
        grid_.remove_viewpoint(further.back().id);
    }
}

void Interest::move_viewpoint(Viewpoint& viewpoint, const std::optional<Vec3>& live) {
    const bool is_moving = std::exchange(viewpoint.last_target_location, live) != live;
    if (live == viewpoint.location) return;
    if (is_moving && live && viewpoint.location && glm::distance(*live, *viewpoint.location) <= grid_.viewpoint_slack())
        return;
    viewpoint.location = live;
    grid_.set_viewpoint(viewpoint.id, live,
                        [this](const ActorRecord& actor, ConnectionIndex index) { consider(actor, index); });
}

void Interest::consider_all_for(const ClientConnection& client) {
    // A client then gets the actors oldest first, and consecutive GUIDs are the shortest to send.
    if (!std::exchange(is_off_grid_sorted_, true)) {
        std::ranges::sort(off_grid_, {}, &ActorRecord::guid);
        for (std::uint32_t place = 0; place < off_grid_.size(); ++place) off_grid_places_[off_grid_[place]->id] = place;
    }
    for (const ActorRecord* actor : off_grid_) consider(*actor, client.index);
    for (ChannelSlot channel = 0; channel < client.channels.size(); ++channel) {
        if (!client.channels[channel].is_free() && grid_.contains(client.channels[channel].actor))
            consider(client.channels.actor(channel), client.index);
    }
    if (!viewer(client).is_entering) return;
    for (const ActorRecord* actor : missing_from_level_) consider(*actor, client.index);
}

void Interest::decide_candidates() {
    for (const auto& [actor, index] : candidates_) {
        if (index != every_connection) {
            decide(*actor, connections_[index]);
            continue;
        }
        for (ClientConnection* client : connections_.all()) decide(*actor, *client);
    }
    candidates_.clear();
}

void Interest::decide(const ActorRecord& actor, ClientConnection& client) {
    // A leader may come into one player's view while another player keeps its channel open. That can show a follower
    // in an added level to which only the first is admitted.
    const bool visits_all = ConnectionAccess::has_secondaries(client.player) && tracking_of(actor) != Tracking::leader;
    // A loop with its own stack, since a chain of leaders can be longer than the call stack allows.
    for (const ActorRecord* next = &actor;;) {
        if (update_channel(*next, client) || visits_all) {
            const auto followers = followers_.of(*next);
            undecided_followers_.insert(undecided_followers_.end(), followers.rbegin(), followers.rend());
        }
        if (undecided_followers_.empty()) return;
        next = undecided_followers_.back();
        undecided_followers_.pop_back();
    }
}

bool Interest::update_channel(const ActorRecord& actor, ClientConnection& client) {
    const Viewer& viewer = viewers_[client.index];
    const std::optional<ChannelSlot> channel = client.channels.find(actor);
    if (actor.is_destroyed()) {
        const bool is_told = channel && client.channels[*channel].close == CloseReason::destroyed;
        const bool has_level = viewer.is_in_world && client.channels.homes().is_loaded(present_home(actor).level);
        if (!is_told && has_level && actor.is_missing_from_level()) open(actor, client);
        return false;
    }
    if (!channel || client.channels[*channel].is_closing()) {
        // Until the client has the world, only calls open its channels, so a follower may have one without its leader.
        if (!viewer.is_in_world && actor.world != 0) return client.queues.queued_calls().calls > 0;
        return rules_.is_relevant(actor, client, &viewer) && open(actor, client);
    }
    client.change_roles(*channel, roles_of(actor, client.player));
    if (rules_.is_relevant(actor, client, &viewer)) {
        if (actor.needs_open_before != 0) client.follow_actor(*channel);
        return false;
    }
    client.close_channel(*channel, CloseReason::irrelevant);
    return true;
}

bool Interest::open(const ActorRecord& actor, ClientConnection& client) const {
    if (client.channels.is_full()) {
        client.fail("it would see more actors than limits::channels allows");
        return false;
    }
    if (!connections_.by_actor().can_have_id(actor.id)) {
        client.fail("the clients together would see more actors than limits::channel_ids allows");
        return false;
    }
    using Opening = ClientConnection::Opening;
    Opening opening = records_.is_new(actor) && !actor.is_destroyed() ? Opening::at_spawn : Opening::later;
    if (viewer(client).is_entering) opening = Opening::in_first_view;
    const ChannelSlot channel = client.open_channel(actor, roles_of(actor, client.player), opening);
    if (actor.is_destroyed()) client.close_channel(channel, actor.end);
    return true;
}

std::optional<ChannelSlot> Interest::channel_for_call(const ActorRecord& actor, ClientConnection& client) {
    if (const std::optional<ChannelSlot> channel = client.channels.find_open(actor)) return channel;
    records_.touch(actor);
    records_.request_interest(actor);
    return open(actor, client) ? client.channels.find(actor) : std::nullopt;
}

bool Interest::would_see(const ActorRecord& actor, const ClientConnection& client) const {
    return rules_.is_relevant(actor, client, live_viewpoints);
}

bool Interest::sees(const Object& object, const ClientConnection& client) const {
    // A placed actor is on the client before its channel opens. So may a survivor be, or what has moved out of one,
    // since no channel opens for relevance until the client has entered the world.
    const bool is_loading = !viewer(client).is_in_world || viewer(client).is_entering;
    return holds_visibly(object, client, [&](const ActorRecord& actor) {
        return (actor.guid.is_static() || is_loading) && would_see(actor, client);
    });
}

bool Interest::is_known_to_see(const Object& object, const ClientConnection& client) {
    return holds_visibly(object, client, [&](const ActorRecord& actor) {
        return actor.guid.is_static() && !may_ask_game(actor) && is_relevant_by_own_rule(actor, client);
    });
}

std::optional<WorldNumber> Interest::world_to_load(const ClientConnection& client) const {
    const ChannelTable& channels = client.channels;
    const WorldNumber world = channels.oldest_world_with_channels().value_or(records_.current_world());
    if (world == channels.loaded_world()) return std::nullopt;
    if (channels.loaded_world() == 0) return world;

    // After the load, the client treats any older GUID that it lacks as destroyed. So it must first have acked the
    // objects that outlive the world.
    for (ChannelSlot channel = 0; channel < channels.size(); ++channel) {
        if (channels[channel].is_free() || channels[channel].is_closing()) continue;
        const ActorRecord& actor = channels.actor(channel);
        const auto is_unacked = [&](const ObjectRecord& record) {
            return record.guid < records_.first_guid_of_world() && record.created_at > client.baseline_of(channel) &&
                   record.condition().admits(channels.roles(channel));
        };
        if (actor.world == 0 &&
            (is_unacked(actor) ||
             std::ranges::any_of(actor.subobjects(), is_unacked, [](const auto& each) -> auto& { return *each; })))
            return std::nullopt;
    }
    return world;
}

void Interest::add_connection(const ClientConnection& client) {
    if (client.index == viewers_.size()) viewers_.emplace_back();
    viewers_[client.index] = {};
    viewers_[client.index].first.id = grid_.add_viewpoint(client.index);
}

void Interest::remove_connection(const ClientConnection& client) {
    rules_.forget_chains();
    Viewer& viewer = viewers_[client.index];
    grid_.remove_viewpoint(viewer.first.id);
    for (const Viewpoint& each : std::exchange(viewer.further, {})) grid_.remove_viewpoint(each.id);
}

void Interest::enter_world(ClientConnection& client, WorldNumber world) {
    client.enter_world(world);
    Viewer& viewer = viewers_[client.index];
    if (world == records_.current_world()) viewer.is_in_world = viewer.is_entering = viewer.needs_update = true;
}

void Interest::enter_levels(ClientConnection& client) {
    const std::set<NetGuid> added = client.enter_levels();
    if (added.empty()) return;
    for (const ActorRecord* actor : missing_from_level_) {
        if (added.contains(actor->outer_guid)) decide(*actor, client);
    }
}

void Interest::remove_level(NetGuid level) {
    levels_.remove(level);
    std::erase_if(missing_from_level_, [&](const ActorRecord* actor) {
        if (actor->outer_guid != level) return false;
        records_.set_end(*actor, CloseReason::travel);
        retired_.push_back(actor);
        return true;
    });
}

void Interest::close_world() {
    is_world_new_ = true;
    for (Viewer& each : viewers_) each.is_in_world = each.is_entering = false;
    for (const ActorRecord* actor : std::exchange(missing_from_level_, {})) {
        records_.set_end(*actor, CloseReason::travel);
        retired_.push_back(actor);
    }
}

void Interest::add_actor(const ActorRecord& actor) {
    if (actor.id == off_grid_places_.size()) off_grid_places_.push_back(not_listed);
    grid_.add_actor(actor);
    assert(off_grid_places_[actor.id] == not_listed && connections_.channels_of(actor).empty());
}

void Interest::on_actor_changed(const ActorRecord& actor) {
    rules_.forget_chains();
    records_.request_interest(actor);
}

bool Interest::is_out_of_view(const ActorRecord& actor, const ClientConnection& client) const {
    return !rules_.is_relevant(actor, client, &viewer(client)) && !would_see(actor, client);
}

void Interest::on_actor_stopping(const ActorRecord& actor) {
    if (relevance_of(actor).rule == Relevance::Rule::always && !actor.is_in_added_level) return;
    for (const auto [index, channel] : connections_.channels_of(actor)) {
        const ClientConnection& client = connections_[index];
        if (!client.channels[channel].is_closing() && is_out_of_view(actor, client))
            lost_sight_.emplace(actor.id, client.index);
    }
}

void Interest::on_actor_releasing(const ActorRecord& actor) {
    if (lost_sight_.empty() && !actor.needs_interest && std::ranges::none_of(viewers_, &Viewer::needs_update)) return;
    // A leader that is destroyed in the same tick may be gone by now, so a follower is not checked again.
    const bool is_checked_again =
        actor.end == CloseReason::destroyed && actor.is_actor && !follows_leader(relevance_of(actor));
    for (const auto [index, channel] : connections_.channels_of(actor)) {
        ClientConnection& client = connections_[index];
        const bool has_lost_sight = lost_sight_.erase({actor.id, client.index}) > 0;
        const bool may_have_changed = has_lost_sight || actor.needs_interest || viewer(client).needs_update;
        if (client.channels[channel].is_closing() || !may_have_changed) continue;
        client.change_roles(channel, roles_of(actor, client.player));
        if (has_lost_sight || (is_checked_again && is_out_of_view(actor, client)))
            client.close_channel(channel, CloseReason::irrelevant);
    }
}

void Interest::retire(const ActorRecord& actor) {
    assert(actor.is_destroyed());
    rules_.forget_chains();
    unindex(actor);
    set_off_grid(actor, false);
    for (const ActorRecord* follower : followers_.remove_leader(actor)) records_.request_interest(*follower);
    for (const auto [index, channel] : connections_.channels_of(actor)) connections_[index].prefetch_channel(channel);
    for (const auto [index, channel] : connections_.channels_of(actor))
        connections_[index].close_channel(channel, actor.end);

    if (!actor.is_missing_from_level()) return retired_.push_back(&actor);
    missing_from_level_.push_back(&actor);
    for (ClientConnection* client : connections_.all()) decide(actor, *client);
}

void Interest::erase_retired(const UpdatePacer& pacer) {
    std::erase_if(retired_, [&](const ActorRecord* actor) {
        const ActorChannels& channels = connections_.channels_of(*actor);
        if (!channels.empty() || channels.replaced > 0 || pacer.is_throttled(*actor)) return false;
        records_.erase(*actor);
        return true;
    });
}

}  // namespace sheaf::detail

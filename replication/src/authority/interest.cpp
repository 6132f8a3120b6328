#include "authority/interest.hpp"

#include <sheaf/core/detail/world_access.hpp>

#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

namespace sheaf::detail {
namespace {

using Rule = Relevance::Rule;

std::optional<Vec3> live_viewpoint(const Link& link) {
    const Actor* target = link.connection.view_target();
    if (target == nullptr) return std::nullopt;
    const Vec3& location = target->location;
    return std::isfinite(location.x + location.y + location.z) ? std::optional(location) : std::nullopt;
}

ActorRecord* leader_of(const Actor& actor) {
    const Actor* leader = ActorAccess::relevance_leader(actor);
    return leader == nullptr ? nullptr : static_cast<ActorRecord*>(record_of(*leader));
}

bool follows_leader(const Actor& actor) {
    return actor.relevance().rule == Rule::tied || actor.relevance().rule == Rule::with_owner;
}

}  // namespace

void Interest::update() {
    move_on_grid();
    // Reindexing may touch a leader, which joins the queue.
    for (std::size_t i = 0; i < records_.queued().size(); ++i) {  // NOLINT(modernize-loop-convert)
        ActorRecord& actor = *records_.queued()[i];
        if (actor.needs_interest && !actor.is_destroyed()) reindex(actor);
        while (!untouched_leaders_.empty()) {
            ActorRecord& leader = *untouched_leaders_.back();
            untouched_leaders_.pop_back();
            records_.touch(leader);
            reindex(leader);
        }
    }
    for (Link* link : links_.all()) update_viewpoint(*link);
    // Only now, with every position current, so that two things that move together never seem apart.
    decide_candidates();
    for (Link* link : links_.all()) {
        if (std::exchange(link->needs_interest, false)) consider_all_for(*link);

        decide_candidates();
    }
    for (const auto& [guid, actor] : polled_) {
        for (Link* link : links_.all()) decide(*actor, *link);
    }
    for (Link* link : links_.all()) link->is_entering = false;
    is_world_new_ = false;
    deciding_actors_.clear();
}

void Interest::move_on_grid() {
    const auto if_moved = [](const auto& step) {
        return [step](ActorRecord* actor) {
            if (actor->has_moved && actor->cell != nullptr && !actor->needs_interest) step(*actor);
        };
    };
    const auto prefetch_cell = [](const ActorRecord& actor) {
        prefetch(*actor.cell);
        prefetch(actor.as_actor()->location);
    };
    const auto consider_pair = [this](ActorRecord& actor, LinkIndex link) { consider(actor, link); };
    for_each_in_steps(
        std::span(records_.queued()), if_moved(prefetch_cell), if_moved(&SpatialGrid::prefetch_move),
        if_moved([&](ActorRecord& actor) { grid_.move(actor, actor.as_actor()->location, consider_pair); }));
}

void Interest::decide_candidates() {
    for (const auto& [actor, index] : candidates_) {
        if (index != every_link) {
            decide(*actor, links_[index]);
            continue;
        }
        for (Link* link : links_.all()) decide(*actor, *link);
    }
    candidates_.clear();
}

void Interest::reindex(ActorRecord& actor) {
    const Actor* live = actor.as_actor();
    const Connection* owner = live == nullptr ? nullptr : live->owning_connection();
    actor.needs_interest = false;
    if (owner != nullptr) actor.is_untouched = false;
    if (actor.is_untouched) return;
    unindex(actor);

    const Relevance relevance = live == nullptr ? Relevance::always() : live->relevance();
    set_off_grid(actor, relevance.rule != Rule::distance || owner != nullptr);
    if (relevance.rule == Rule::custom) polled_[actor.guid] = &actor;
    if (ActorRecord* leader = live != nullptr ? leader_of(*live) : nullptr) {
        actor.ensure_extras().leader = leader;
        actor.extras->index_in_followers = static_cast<std::uint32_t>(leader->ensure_extras().followers.size());
        leader->extras->followers.push_back(&actor);
        if (leader->is_untouched) untouched_leaders_.push_back(leader);
    }
    // A call may have opened a channel already, so that its followers would see no change.
    if (actor.extras) {
        for (ActorRecord* follower : actor.extras->followers) consider(*follower, every_link);
    }

    if (relevance.rule == Rule::distance) {
        grid_.insert(actor, live->location, relevance.radius,
                     [this](ActorRecord& each, LinkIndex link) { consider(each, link); });
    } else if (relevance.rule != Rule::owner_only) {
        return consider(actor, every_link);
    }
    for (const Observer& observer : actor.observers) consider(actor, observer.link);
    if (const Link* link = links_.find(owner)) consider(actor, link->index);
}

void Interest::unindex(ActorRecord& actor) {
    SpatialGrid::remove(actor);
    polled_.erase(actor.guid);
    if (actor.leader() == nullptr) return;
    std::vector<ActorRecord*>& followers = std::exchange(actor.extras->leader, nullptr)->extras->followers;
    followers.back()->extras->index_in_followers = actor.extras->index_in_followers;
    followers[actor.extras->index_in_followers] = followers.back();
    followers.pop_back();
}

void Interest::set_off_grid(ActorRecord& actor, bool is_off_grid) {
    if (is_off_grid == (actor.index_off_grid != ActorRecord::nowhere)) return;
    if (is_off_grid) {
        is_off_grid_sorted_ = is_off_grid_sorted_ && (off_grid_.empty() || off_grid_.back()->guid < actor.guid);
        actor.index_off_grid = static_cast<std::uint32_t>(off_grid_.size());
        return off_grid_.push_back(&actor);
    }
    is_off_grid_sorted_ = false;
    off_grid_.back()->index_off_grid = actor.index_off_grid;
    off_grid_[std::exchange(actor.index_off_grid, ActorRecord::nowhere)] = off_grid_.back();
    off_grid_.pop_back();
}

void Interest::update_viewpoint(Link& link) {
    if (link.is_entering) {
        // What was near while the client loaded has no channel yet, so the grid must report it again.
        forget_link(link);
        link.viewpoint.reset();
    }
    const std::optional<Vec3> live = live_viewpoint(link);
    const bool is_moving = std::exchange(link.last_target_location, live) != live;
    if (live == link.viewpoint) return;
    if (is_moving && live && link.viewpoint && glm::distance(*live, *link.viewpoint) <= grid_.viewpoint_slack()) return;
    link.viewpoint = live;
    grid_.set_viewpoint(link.index, live, [this](ActorRecord& actor, LinkIndex viewer) { consider(actor, viewer); });
}

void Interest::consider_all_for(const Link& link) {
    // A client then gets them oldest first, and GUIDs in a row are the shortest to send.
    if (!std::exchange(is_off_grid_sorted_, true)) {
        std::ranges::sort(off_grid_, {}, &ActorRecord::guid);
        for (std::uint32_t index = 0; index < off_grid_.size(); ++index) off_grid_[index]->index_off_grid = index;
    }
    for (ActorRecord* actor : off_grid_) consider(*actor, link.index);
    for (const Channel& channel : link.channels.all()) {
        if (channel.actor != nullptr && channel.actor->cell != nullptr) consider(*channel.actor, link.index);
    }
    if (!link.is_entering) return;
    for (ActorRecord* actor : missing_from_level_) consider(*actor, link.index);
}

const ActorRecord* Interest::find_deciding_actor(const ActorRecord& record, const Link& link) const {
    const auto next = [&](const ActorRecord* each) -> const ActorRecord* {
        const Actor* actor = each->as_actor();
        const bool decides =
            actor == nullptr || !follows_leader(*actor) || actor->owning_connection() == &link.connection;
        return decides ? each : leader_of(*actor);
    };
    const ActorRecord* found = &record;
    std::size_t steps = 0;
    for (; found != nullptr && next(found) != found; found = next(found), ++steps) {
        const auto known = deciding_actors_.find({found, link.index});
        if (known == deciding_actors_.end()) continue;
        found = known->second;
        break;
    }
    counters_.relevance_checks += steps;

    constexpr std::size_t longest_walk = 4;
    if (steps > longest_walk) {
        for (const ActorRecord* each = &record; steps-- > 0; each = next(each))
            deciding_actors_[{each, link.index}] = found;
    }
    return found;
}

bool Interest::is_relevant(const ActorRecord& record, const Link& link, const std::optional<Vec3>& viewpoint) const {
    ++counters_.relevance_checks;
    const Actor* actor = record.as_actor();
    if (actor == nullptr) return true;
    const Relevance relevance = actor->relevance();
    if (relevance.rule == Rule::custom) return ActorAccess::is_relevant_to(*actor, link.connection);
    if (relevance.rule == Rule::always || actor->owning_connection() == &link.connection) return true;
    if (relevance.rule == Rule::group) return link.connection.is_in_group(actor->group());
    if (relevance.rule == Rule::distance) {
        const Zone zone = zone_of(actor->location, relevance.radius, viewpoint);
        return zone == Zone::inside || (zone == Zone::margin && link.channels.find_open(record) != nullptr);
    }
    const ActorRecord* deciding = relevance.rule != Rule::owner_only ? find_deciding_actor(record, link) : nullptr;
    return deciding != nullptr && is_relevant(*deciding, link, viewpoint);
}

void Interest::note_change(ActorRecord& actor) {
    deciding_actors_.clear();
    actor.needs_interest = true;
    records_.queue(actor);
}

std::optional<Slot> Interest::channel_for_call(ActorRecord& actor, Link& link) {
    if (link.channels.find_open(actor) != nullptr) return actor.observers.slot_on(link.index);
    actor.is_untouched = false;
    actor.needs_interest = true;
    records_.queue(actor);
    return open(actor, link);
}

bool Interest::would_see(const ActorRecord& actor, const Link& link) const {
    return is_relevant(actor, link, live_viewpoint(link));
}

bool Interest::sees(const Object& object, const Link& link) const {
    const ObjectRecord* record = record_of(object);
    if (record == nullptr) return object.outer() == nullptr || sees(*object.outer(), link);
    const ActorRecord& actor = *record->actor;
    if (const Channel* channel = link.channels.find_open(actor))
        return includes(record->audiences(), channel->audience);
    // A placed actor is on the client before its channel opens.
    return actor.guid.is_static() && would_see(actor, link) &&
           includes(record->audiences(), audience_of(actor, link.connection));
}

bool Interest::is_known_to_see(const Object& object, const Link& link) const {
    const ObjectRecord* record = record_of(object);
    if (record == nullptr) return object.outer() == nullptr || is_known_to_see(*object.outer(), link);
    const Actor* live = record->actor->as_actor();
    const bool may_ask_game = live != nullptr && (live->relevance().rule == Rule::custom || follows_leader(*live));
    return (!may_ask_game || link.channels.find_open(*record->actor) != nullptr) && sees(object, link);
}

void Interest::touch_referenced(PackageMap& package_map) {
    for (const NetGuid guid : package_map.referenced) {
        const Object* carrier = package_map.find(guid);
        while (carrier != nullptr && record_of(*carrier) == nullptr) carrier = carrier->outer();
        const Actor* live = carrier != nullptr ? record_of(*carrier)->actor->as_actor() : nullptr;
        if (live != nullptr && (live->relevance().rule == Rule::custom || follows_leader(*live)))
            records_.touch(*record_of(*carrier)->actor);
    }
    package_map.referenced.clear();
}

void Interest::decide(ActorRecord& actor, Link& link) {
    for (ActorRecord* next = &actor;;) {
        if (update_channel(*next, link) && next->extras) {
            const std::vector<ActorRecord*>& followers = next->extras->followers;
            undecided_followers_.insert(undecided_followers_.end(), followers.rbegin(), followers.rend());
        }
        if (undecided_followers_.empty()) return;
        next = undecided_followers_.back();
        undecided_followers_.pop_back();
    }
}

bool Interest::update_channel(ActorRecord& actor, Link& link) {
    ChannelTable& channels = link.channels;
    const std::optional<Slot> slot = actor.observers.slot_on(link.index);
    if (actor.is_destroyed()) {
        const bool is_told = slot && channels[*slot].close == CloseReason::destroyed;
        if (!is_told && link.is_in_world && actor.is_missing_from_level()) open(actor, link);
        return false;
    }
    if (!slot || channels[*slot].is_closing()) {
        // Until the client has the world, only calls open its channels, so a follower may have one without its leader.
        if (!link.is_in_world && actor.world != 0) return channels.queued_calls.calls > 0;
        return is_relevant(actor, link, link.viewpoint) && open(actor, link);
    }
    channels.change_audience(*slot, audience_of(actor, link.connection));
    if (is_relevant(actor, link, link.viewpoint)) return false;
    channels.close(*slot, CloseReason::irrelevant);
    return true;
}

std::optional<Slot> Interest::open(ActorRecord& actor, Link& link) {
    if (link.channels.is_full()) {
        link.fail("it would see more actors than limits::channels allows");
        return std::nullopt;
    }
    const Slot slot = link.channels.open(actor, audience_of(actor, link.connection), link.is_entering);
    if (actor.is_destroyed()) link.channels.close(slot, actor.fate);
    return slot;
}

void Interest::note_who_lost_sight(ActorRecord& actor) {
    const Actor* live = actor.as_actor();
    if (live == nullptr || live->relevance().rule == Rule::always) return;
    for (const auto [index, slot] : actor.observers) {
        Link& link = links_[index];
        // The view target may have died just before it, which is no reason to keep its last words from that player.
        if (link.channels[slot].is_closing() || is_relevant(actor, link, link.viewpoint) || would_see(actor, link))
            continue;
        lost_sight_.emplace(&actor, LinkIndex{index});
    }
}

void Interest::take_last_look(ActorRecord& actor) {
    const Actor* live = actor.as_actor();
    // A leader that dies with it may be gone by now. It was asked in `note_who_lost_sight`.
    const bool may_be_hidden = actor.fate == CloseReason::destroyed && live != nullptr && !follows_leader(*live);
    for (const auto [index, slot] : actor.observers) {
        Link& link = links_[index];
        const bool has_lost_sight = lost_sight_.erase({&actor, LinkIndex{index}}) > 0;
        // The actor, or the player, may have changed hands or groups since the last commit, also in end of play.
        if (link.channels[slot].is_closing() || (!has_lost_sight && !actor.needs_interest && !link.needs_interest))
            continue;
        link.channels.change_audience(slot, audience_of(actor, link.connection));
        if (has_lost_sight || (may_be_hidden && !is_relevant(actor, link, link.viewpoint) && !would_see(actor, link)))
            link.channels.close(slot, CloseReason::irrelevant);
    }
}

void Interest::retire(ActorRecord& actor) {
    deciding_actors_.clear();
    unindex(actor);
    set_off_grid(actor, false);
    for (ActorRecord* follower :
         actor.extras ? std::exchange(actor.extras->followers, {}) : std::vector<ActorRecord*>()) {
        follower->extras->leader = nullptr;
        follower->needs_interest = true;
        records_.queue(*follower);
    }
    for (const Observer& observer : actor.observers) links_[observer.link].channels.close(observer.slot, actor.fate);
    if (!actor.is_missing_from_level()) return retired_.push_back(&actor);

    missing_from_level_.push_back(&actor);
    for (Link* link : links_.all()) decide(actor, *link);
}

void Interest::erase_retired() {
    std::erase_if(retired_, [&](ActorRecord* actor) {
        const bool has_channels = !actor->observers.empty() || (actor->extras && actor->extras->replaced_channels > 0);
        if (has_channels || actor->is_throttled) return false;
        records_.erase(*actor);
        return true;
    });
}

void Interest::forget_link(const Link& link) {
    deciding_actors_.clear();
    grid_.set_viewpoint(link.index, std::nullopt, [](ActorRecord&, LinkIndex) {});
}

void Interest::forget_world() {
    is_world_new_ = true;
    for (Link* link : links_.all()) link->is_in_world = link->is_entering = false;
    for (ActorRecord* actor : std::exchange(missing_from_level_, {})) {
        actor->fate = CloseReason::travel;
        retired_.push_back(actor);
    }
}

}  // namespace sheaf::detail

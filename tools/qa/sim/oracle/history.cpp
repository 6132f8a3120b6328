#include "oracle/history.hpp"

#include "oracle/markers.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>
#include <utility>

namespace sim {
namespace {

/// An actor in view stays so for a tenth more, and a moving viewpoint may trail by a hundredth.
Sight sight_by_distance(const Point& place, double radius, Clients had_it, const Players& players) {
    const double slack = radius * 0.011;
    Sight sight;
    for (std::size_t client = 0; client < max_clients; ++client) {
        double distance = HUGE_VAL;
        for (const std::optional<Point>& eye : {players.viewpoints[client], players.added_viewpoints[client]}) {
            if (eye)
                distance = std::min<double>(distance, std::hypot(eye->x - place.x, eye->y - place.y, eye->z - place.z));
        }
        if (distance <= radius - slack) sight.must |= only(client);
        if (distance <= radius * (has(had_it, client) ? 1.1 : 1) + slack) sight.may |= only(client);
    }
    return sight;
}

Version version_of(Version::Kind kind, Tick tick, const ActorFacts& actor, Sight sight, const Players& players) {
    return {kind,        tick,          actor.objects,     actor.audience,
            sight,       sight.may,     players.logged_in, actor.is_ending,
            actor.level, actor.admitted};
}

bool is_alike(const Version& version, const ActorFacts& actor, Sight sight, const Players& players) {
    return version.sight == sight && version.audience == actor.audience && version.logged_in == players.logged_in &&
           version.is_ending == actor.is_ending && version.level == actor.level && version.admitted == actor.admitted &&
           version.objects == actor.objects;
}

void write_version(std::ostream& out, Id actor, const Version& version) {
    constexpr std::array kinds{"placed", "end", "last", "moment", "removal"};
    out << name_of(actor) << ", tick " << version.tick << " (" << kinds.at(static_cast<std::size_t>(version.kind))
        << "): must see " << listed(version.sight.must) << "; may " << listed(version.allowed) << "; owner "
        << listed(version.audience.owner) << "; group " << listed(version.audience.group) << "; party "
        << listed(version.audience.party) << "; guild " << listed(version.audience.guild);
    if (version.level != 0) out << "; in level " << name_of(version.level) << " of " << listed(version.admitted);
    for (const ObjectFacts& object : version.objects) {
        out << "; " << name_of(object.id);
        if (object.outer != 0 && object.outer != actor) out << " in " << name_of(object.outer);
        out << " = " << static_cast<std::int64_t>(object.fields[field::open]);
        if (object.conditions != 0)
            out << " for " << listed(version.audience.meeting(object.conditions) & version.allowed);
    }
    out << '\n';
}

}  // namespace

std::string listed(Clients clients) {
    if (clients == all_clients) return "all";
    std::string text;
    for (std::size_t client = 0; client <= host; ++client) {
        if (has(clients, client))
            text += (text.empty() ? "" : ",") + (client == host ? "host" : std::to_string(client));
    }
    return text.empty() ? "none" : text;
}

const ObjectFacts* Version::find(Id object) const {
    const auto found = std::ranges::find(objects, object, &ObjectFacts::id);
    return found == objects.end() ? nullptr : &*found;
}

std::span<const Version> Timeline::versions_since(Tick tick) const {
    const auto first = std::ranges::lower_bound(versions, tick, {}, &Version::tick);
    const bool is_of_that_tick = first != versions.end() && first->tick == tick;
    return {is_of_that_tick || first == versions.begin() ? first : std::prev(first), versions.end()};
}

Sight History::sight_within(double radius, const ActorFacts& actor, const Players& players) const {
    const Timeline* past = find(actor.id());
    // A call brings an actor into view, too.
    const Clients had_it = (past != nullptr ? past->sight.may : 0) | pending_calls_.waiting_clients(actor.id());
    return sight_by_distance(actor.rule.place, radius, had_it, players);
}

Sight History::sight_of_leader(const ActorFacts& actor, std::span<const ActorFacts> world,
                               const Players& players) const {
    const auto leader = std::ranges::find(world, actor.rule.leader, &ActorFacts::id);
    if (leader == world.end()) return {};
    const Sight sight = sight_of(*leader, world, players);
    // An owner lets go of what it owns at some point of its end.
    return {leader->is_ending ? 0 : sight.must, sight.may};
}

Sight History::sight_by_terms(const ActorFacts& actor, std::span<const ActorFacts> world,
                              const Players& players) const {
    Sight any;
    for (const Term& term : actor.rule.terms) {
        Sight all = term.radius > 0 ? sight_within(term.radius, actor, players) : Sight{all_clients, all_clients};
        const Sight leader = term.follows ? sight_of_leader(actor, world, players) : all;
        all = Sight{all.must & leader.must, all.may & leader.may}.among(
            actor.audience.meeting(term.groups) & (term.is_listed ? actor.rule.listed : all_clients));
        any = {any.must | all.must, any.may | all.may};
    }
    return any;
}

Sight History::sight_of(const ActorFacts& actor, std::span<const ActorFacts> world, const Players& players) const {
    const Rule& rule = actor.rule;
    Sight sight;
    if (rule.kind == Rule::Kind::always) {
        sight = {all_clients, all_clients};
    } else if (rule.kind == Rule::Kind::group) {
        sight = {actor.audience.group, actor.audience.group};
    } else if (rule.kind == Rule::Kind::listed) {
        sight = {rule.listed, rule.listed};
    } else if (rule.kind == Rule::Kind::distance) {
        sight = sight_within(rule.radius, actor, players);
    } else if (rule.kind == Rule::Kind::follows) {
        sight = sight_of_leader(actor, world, players);
    } else if (rule.kind == Rule::Kind::combined) {
        sight = sight_by_terms(actor, world, players);
    }
    const Clients owner = rule.kind == Rule::Kind::listed ? 0 : actor.audience.owner;
    return Sight{(sight.must | owner) & ~players.kicked, sight.may | owner}.among(players.logged_in & actor.admitted);
}

Clients History::allowed_to_have(Tick tick, Id actor, const Timeline& timeline, Sight sight) const {
    return sight.may | (pending_calls_.waiting_clients(actor) & timeline.sight.may) |
           pending_calls_.waiting_clients(actor, tick);
}

void History::note_subobjects(const Version& version, Id actor) {
    for (const ObjectFacts& object : version.objects) {
        if (object.outer == 0) continue;
        Subobject& record = subobjects_[object.id];
        record.actor = actor;
        record.conditions = object.conditions;
        record.was_conditional = record.was_conditional || object.conditions != 0;
        if (version.kind == Version::Kind::placed) continue;
        const Clients out_of_sight = ~(version.sight.must & version.audience.meeting(object.conditions));
        record_out_of_sight(version.tick - 1, object.id,
                            std::exchange(record.out_of_sight, out_of_sight) & ~out_of_sight);
        if (version.kind != Version::Kind::tick_end)
            record_out_of_sight(version.tick, object.id, out_of_sight & version.logged_in);
    }
}

void History::record_out_of_sight(Tick tick, Id object, Clients clients) {
    if (clients == 0) return;
    std::array<Tick, max_clients>& ticks = subobjects_[object].out_of_sight_at;
    for (std::size_t client = 0; client < max_clients; ++client) {
        if (has(clients, client)) ticks[client] = std::max(ticks[client], tick);
    }
}

void History::record_move(Id object, Id from, Id to) {
    Subobject& record = subobjects_[object];
    record.actor = to;
    for (const Id actor : {from, to}) {
        if (std::ranges::count(record.homes, actor) == 0) record.homes.push_back(actor);
    }
}

void History::entitle(const Version& version, Id actor, const HeldMarker& marker, Clients clients) {
    const std::uint32_t number = marker_number(marker.value);
    if (number >= markers_.size()) markers_.resize(2 * std::size_t{number} + 1);
    clients &= version.audience.meeting(version.find(marker.object)->conditions | field::conditions(marker.field));
    if (const Id former = markers_[number].object; former != 0 && former != marker.object)
        former_places_[number].push_back(markers_[number]);
    markers_[number] = {actor, marker.object, marker.field, markers_[number].entitled | clients};
}

void History::append(Timeline& timeline, Version next, const ActorFacts& actor) {
    next.removed = timeline.removed_defaults;
    if (timeline.survived_at != 0) next.carried_for = loading_;
    timeline.is_successor = actor.is_successor;
    const Version& version = timeline.versions.emplace_back(std::move(next));
    note_subobjects(version, actor.id());
    for (const HeldMarker& marker : actor.markers) entitle(version, actor.id(), marker, version.allowed);
}

void History::note_calls_as_it_leaves(Timeline& timeline, Id actor, Clients clients) const {
    for (std::size_t client = 0; (clients >> client) != 0; ++client) {
        if (!has(clients, client)) continue;
        const PendingCalls::Backlog* backlog = pending_calls_.find(actor, client);
        timeline.called_as_it_left[client] = backlog != nullptr ? backlog->objects : std::vector<Id>();
    }
}

void History::record_placed(Tick tick, const ActorFacts& actor) {
    append(timelines_[actor.id()], version_of(Version::Kind::placed, tick, actor, {.may = all_clients}, {}), actor);
}

Id History::record_tick(Tick tick, std::span<const ActorFacts> world, const Players& players, bool is_goodbye) {
    // The tick of a goodbye goes on for the others, whose views are still those of the last one.
    if (!is_goodbye) last_players_ = players;
    Id reused = 0;
    for (const ActorFacts& actor : world) {
        Timeline& timeline = timelines_[actor.id()];
        const Sight sight = sight_of(actor, world, players);
        const Clients allowed = allowed_to_have(tick, actor.id(), timeline, sight);
        const Version* last = timeline.versions.empty() ? nullptr : &timeline.versions.back();
        if (timeline.has_ended ||
            (last != nullptr && last->objects[0].fields[field::serial] != actor.objects[0].fields[field::serial]))
            reused = actor.id();
        if (last == nullptr || last->kind != Version::Kind::tick_end || last->allowed != allowed ||
            (is_goodbye && last->tick != tick) || !is_alike(*last, actor, sight, players)) {
            Version next = version_of(Version::Kind::tick_end, tick, actor, sight, players);
            next.allowed = allowed;
            append(timeline, std::move(next), actor);
        }
        timeline.sight = {sight.must, sight.may | (is_goodbye ? timeline.sight.may & players.logged_in : 0)};
        note_calls_as_it_leaves(timeline, actor.id(), allowed & ~sight.must);
    }
    return reused;
}

std::size_t History::record_moment(Tick tick, const Scene& scene) {
    const ActorFacts& actor = scene.actor();
    Timeline& timeline = timelines_[actor.id()];
    std::vector<Version>& moments = timeline.moments;
    const Sight sight = sight_of(scene);
    if (moments.empty() || moments.back().tick != tick || !is_alike(moments.back(), actor, sight, scene.players)) {
        moments.push_back(version_of(Version::Kind::moment, tick, actor, sight, scene.players));
        note_subobjects(moments.back(), actor.id());
    }
    Version& moment = moments.back();
    moment.allowed = allowed_to_have(tick, actor.id(), timeline, sight);
    // A subobject that is hidden with calls on their way is sent as it was at that moment.
    for (std::size_t client = 0; (moment.allowed >> client) != 0; ++client) {
        const PendingCalls::Backlog* backlog =
            has(moment.allowed, client) ? pending_calls_.find(actor.id(), client) : nullptr;
        if (backlog == nullptr) continue;
        for (const HeldMarker& marker : actor.markers) {
            if (std::ranges::count(backlog->objects, marker.object) > 0)
                entitle(moment, actor.id(), marker, only(client));
        }
    }
    return moments.size() - 1;
}

void History::record_removal(Tick tick, const Scene& scene) {
    const ActorFacts& actor = scene.actor();
    Timeline& timeline = timelines_[actor.id()];
    Version& removal =
        timeline.moments.emplace_back(version_of(Version::Kind::removal, tick, actor, sight_of(scene), scene.players));
    removal.allowed = allowed_to_have(tick, actor.id(), timeline, removal.sight);
    note_subobjects(removal, actor.id());
    if (actor.objects.back().is_stable) timeline.removed_defaults.push_back(actor.objects.back());
    for (const HeldMarker& marker : actor.markers) entitle(removal, actor.id(), marker, removal.allowed);
}

void History::record_ending(const Scene& scene) {
    Timeline& timeline = timelines_[scene.actor().id()];
    const Sight sight = sight_of(scene);
    timeline.sight_while_ending.must &= sight.must;
    // A view target that dies with it is no reason to keep its last values from that player.
    timeline.sight_while_ending.may |=
        sight.may | (timeline.sight.may & sight_of(scene.actor(), scene.actors, last_players_).may);
}

void History::record_last(Tick tick, const Scene& scene) {
    record_ending(scene);
    const ActorFacts& actor = scene.actor();
    Timeline& timeline = timelines_[actor.id()];
    Version last = version_of(Version::Kind::last, tick, actor, timeline.sight_while_ending, scene.players);
    last.allowed = allowed_to_have(tick, actor.id(), timeline, last.sight);
    append(timeline, std::move(last), actor);
    timeline.has_ended = true;
    timeline.sight = {};
}

void History::record_subobject_step(Hook step, Id actor, Id object) {
    Subobject& record = subobjects_[object];
    record.actor = actor;
    ++steps_;
    if (record.first_heard == 0) record.first_heard = steps_;
    if (step == Hook::began) record.began = steps_;
    if (step == Hook::ended && record.ended == 0) record.ended = steps_;
}

const Timeline* History::find(Id actor) const {
    const auto found = timelines_.find(actor);
    return found == timelines_.end() || found->second.versions.empty() ? nullptr : &found->second;
}

std::size_t History::version_count(Id actor) const {
    const Timeline* timeline = find(actor);
    return timeline != nullptr ? timeline->versions.size() : 0;
}

const Subobject* History::find_subobject(Id object) const {
    const auto found = subobjects_.find(object);
    return found == subobjects_.end() ? nullptr : &found->second;
}

Clients History::loaders_of(Id level) const {
    const auto found = loaders_.find(level);
    return level == 0 ? all_clients : found != loaders_.end() ? found->second : 0;
}

bool History::has_survived_since(Tick tick, Id actor) const {
    const Timeline* timeline = find(actor);
    return timeline != nullptr && timeline->survived_at != 0 && timeline->survived_at >= tick;
}

Id History::former_id_of(Id object) const {
    const auto found = former_ids_.find(object);
    return found != former_ids_.end() ? found->second : 0;
}

bool History::has_outlived_world(Id object) const {
    const Subobject* real = find_subobject(object);
    return real != nullptr && real->has_moved() && real->first_heard <= steps_at_travel_;
}

std::span<const MarkerPlace> History::former_places_of(std::uint32_t marker) const {
    const auto found = former_places_.find(marker);
    return found != former_places_.end() ? std::span(found->second) : std::span<const MarkerPlace>();
}

Id History::actor_of(Id object) const {
    const Subobject* subobject = find_subobject(object);
    return subobject != nullptr ? subobject->actor : object;
}

std::pair<const ObjectFacts*, const Version*> History::find_living(Id object) const {
    const Timeline* timeline = find(actor_of(object));
    const ObjectFacts* facts =
        timeline != nullptr && !timeline->has_ended ? timeline->versions.back().find(object) : nullptr;
    return {facts, facts != nullptr ? &timeline->versions.back() : nullptr};
}

Conditions History::conditions_of(Id object, const Version& version) const {
    if (const ObjectFacts* facts = version.find(object)) return facts->conditions;
    const Subobject* subobject = find_subobject(object);
    return subobject != nullptr ? subobject->conditions : Conditions{0};
}

bool History::was_seen_since(Tick tick, Id object, std::size_t client, Conditions conditions) const {
    const Version* now = find_living(object).second;
    if (now == nullptr) return false;
    const auto is_seen = [&](const Version& version) {
        if (!has(version.logged_in, client) || version.kind == Version::Kind::removal) return true;
        const ObjectFacts* facts = version.find(object);
        return facts != nullptr && !version.is_ending &&
               has(version.sight.must & version.audience.meeting(facts->conditions | conditions), client);
    };
    const Timeline& timeline = *find(now->objects.front().id);
    const auto later = std::ranges::upper_bound(timeline.moments, tick, {}, &Version::tick);
    return std::ranges::all_of(timeline.versions_since(tick), is_seen) &&
           std::all_of(later, timeline.moments.end(), is_seen);
}

void History::write(std::ostream& out) const {
    for (const auto& [id, timeline] : timelines_) {
        auto moment = timeline.moments.begin();
        for (const Version& version : timeline.versions) {
            for (; moment != timeline.moments.end() && moment->tick <= version.tick; ++moment)
                write_version(out, id, *moment);
            write_version(out, id, version);
        }
    }
}

}  // namespace sim

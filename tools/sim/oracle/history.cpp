#include "oracle/history.hpp"

#include "oracle/markers.hpp"

#include <algorithm>
#include <cmath>

namespace sim {
namespace {

/// An actor in view stays so for a tenth more, and a moving viewpoint may trail by a hundredth.
Sight sight_by_distance(const Rule& rule, Clients had_it, const Players& players) {
    const double slack = rule.radius * 0.011;
    Sight sight;
    for (std::size_t client = 0; client < max_clients; ++client) {
        const std::optional<Point>& eye = players.viewpoints[client];
        if (!eye) continue;
        const double distance = std::hypot(eye->x - rule.place.x, eye->y - rule.place.y, eye->z - rule.place.z);
        if (distance <= rule.radius - slack) sight.must |= only(client);
        if (distance <= rule.radius * (has(had_it, client) ? 1.1 : 1) + slack) sight.may |= only(client);
    }
    return sight;
}

}  // namespace

const ObjectFacts* Version::find(Id object) const {
    const auto found = std::ranges::find(objects, object, &ObjectFacts::id);
    return found == objects.end() ? nullptr : &*found;
}

std::span<const Audience> audiences_of(const Version& version, std::array<Audience, 4>& storage) {
    const auto [owner, group] = version.audience;
    storage = {{{owner, group}, {0, group}, {owner, 0}, {0, 0}}};
    return std::span(storage).first(version.kind == Version::Kind::last_values ? 4 : 1);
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
        const Timeline* past = find(actor.id());
        const Clients had_it = past != nullptr ? past->sight.may : 0;
        sight = sight_by_distance(rule, had_it, players);
        // Viewpoints are settled at the end of a tick, so within one the last still count.
        if (is_within_tick_) sight.may |= had_it & sight_by_distance(rule, had_it, last_players_).may;
    } else if (rule.kind == Rule::Kind::follows) {
        const auto leader = std::ranges::find(world, rule.leader, &ActorFacts::id);
        const Timeline* past = find(rule.leader);
        if (leader != world.end())
            sight = sight_of(*leader, world, players);
        else if (past != nullptr && !past->has_ended && is_within_tick_)
            sight.may = past->versions.back().sight.may;  // It is being destroyed too.
    }
    const Clients owner = rule.kind == Rule::Kind::listed ? 0 : actor.audience.owner;
    return {(sight.must | owner) & players.logged_in, (sight.may | owner) & players.logged_in};
}

void History::append(Timeline& timeline, Version::Kind kind, Tick tick, const ActorFacts& actor, Sight sight) {
    const Clients allowed = sight.may | (timeline.sight.may & timeline.called);
    Version next{kind, tick, actor.objects, actor.audience, sight, allowed};
    if (!timeline.versions.empty()) {
        next.removed = timeline.versions.back().removed;
        for (const ObjectFacts& object : timeline.versions.back().objects) {
            if (object.is_stable && next.find(object.id) == nullptr) next.removed.push_back(object);
        }
    }
    const Version& version = timeline.versions.emplace_back(std::move(next));
    std::array<Audience, 4> storage;
    for (const Audience& audience : audiences_of(version, storage)) {
        for (const HeldMarker& marker : actor.markers) {
            const std::uint32_t number = marker_number(marker.value);
            if (number >= entitled_.size()) entitled_.resize(2 * std::size_t{number} + 1);
            entitled_[number] |= allowed & audience.meeting(marker.conditions);
        }
    }
    if (timeline.versions.size() == 1) living_.push_back(&timeline);
}

void History::record_filed(Tick tick, const ActorFacts& actor) {
    append(timelines_[actor.id()], Version::Kind::filed, tick, actor, {.may = all_clients});
}

void History::record_last_values(Tick tick, Id actor, std::span<const ActorFacts> world, const Players& players) {
    is_within_tick_ = true;
    for (const ActorFacts& each : world) {
        if (actor == 0 || each.id() == actor)
            append(timelines_[each.id()], Version::Kind::last_values, tick, each, sight_of(each, world, players));
    }
}

Id History::record_tick(Tick tick, std::span<const ActorFacts> world, const Players& players) {
    is_within_tick_ = false;
    last_players_ = players;
    Id reused = 0;
    for (const ActorFacts& actor : world) {
        Timeline& timeline = timelines_[actor.id()];
        const Sight sight = sight_of(actor, world, players);
        const Version* last = timeline.versions.empty() ? nullptr : &timeline.versions.back();
        if (timeline.has_ended ||
            (last != nullptr && last->objects[0].fields[field::serial] != actor.objects[0].fields[field::serial]))
            reused = actor.id();
        if (last == nullptr || last->kind != Version::Kind::tick_end || last->sight != sight ||
            last->audience != actor.audience || last->objects != actor.objects)
            append(timeline, Version::Kind::tick_end, tick, actor, sight);
        timeline.sight = sight;
        timeline.called &= sight.may;
        timeline.is_lively = actor.is_lively;
        timeline.last_seen = tick;
    }
    std::erase_if(living_, [&](Timeline* timeline) {
        timeline->has_ended = timeline->last_seen != tick;
        if (timeline->has_ended) timeline->sight = {};
        return timeline->has_ended;
    });
    return reused;
}

const Timeline* History::find(Id actor) const {
    const auto found = timelines_.find(actor);
    return found == timelines_.end() || found->second.versions.empty() ? nullptr : &found->second;
}

std::pair<const ObjectFacts*, const Version*> History::find_living(Id object) const {
    for (const Timeline* timeline : living_) {
        const Version& now = timeline->versions.back();
        if (const ObjectFacts* found = now.find(object)) return {found, &now};
    }
    return {};
}

}  // namespace sim

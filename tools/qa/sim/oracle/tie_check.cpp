#include "oracle/tie_check.hpp"

#include <algorithm>
#include <set>

namespace sim {

namespace {

Clients possible_holders(const Timeline* timeline) {
    Clients holders = 0;
    if (timeline == nullptr) return holders;
    for (const Version& version : timeline->versions) {
        if (version.kind != Version::Kind::placed) holders |= version.allowed;
    }
    return holders;
}

}  // namespace

void TieCheck::sent_together(std::span<const Id> actors) {
    Tie& tie = ties_.emplace_back(Tie{verdict_.tick});
    for (const Id actor : std::set(actors.begin(), actors.end())) tie.members.push_back({actor});
}

void TieCheck::moved(Id object, Id from, Id to) {
    history_.record_move(object, from, to);
    Journey& journey = journeys_.try_emplace(object, Journey{from}).first->second;
    journey.is_direct = journey.is_direct && (from == journey.from || from == to);
    journey.to = to;
}

Clients TieCheck::steady_viewers(Id actor, Clients in_world) const {
    const Timeline* timeline = history_.find(actor);
    Clients viewers = timeline != nullptr ? timeline->versions.back().sight.must : 0;
    for (std::size_t client = 0; (viewers >> client) != 0; ++client) {
        if (!has(viewers, client)) continue;
        // One that is loading a world sees only what it has from an earlier one.
        if (!has(in_world, client) && (timeline->is_placed() || !states_.has_held(client, actor)))
            viewers &= ~only(client);
        // The actors of a level that a client is loading come afterwards, unless it has them from another level.
        if (!has(history_.loaders_of(timeline->versions.back().level), client) &&
            (timeline->is_placed() || !states_.has_held(client, actor)))
            viewers &= ~only(client);
        if (timeline->is_successor && !states_.has_held(client, actor)) viewers &= ~only(client);
        const auto since = std::span(timeline->versions).subspan(states_.reached(client, actor));
        const auto first_sent = std::ranges::find_if(since, [&](const Version& version) {
            return version.kind != Version::Kind::placed && has(version.allowed, client);
        });
        if (!std::all_of(first_sent, since.end(), [&](const Version& each) { return has(each.sight.must, client); }))
            viewers &= ~only(client);
    }
    return viewers;
}

void TieCheck::end_tick(Clients in_world) {
    for (const auto& [object, journey] : std::exchange(journeys_, {})) {
        if (journey.from == journey.to) continue;
        sent_together(std::array{journey.from, journey.to});
        // A client that cannot have had the object where it set out is told only of the steps that it sees.
        if (!journey.is_direct) {
            ties_.back().concerned =
                possible_holders(history_.find(journey.from)) & (in_world | steady_viewers(journey.from, in_world));
        }
        history_.record_out_of_sight(verdict_.tick, object, ~steady_viewers(journey.to, in_world));
    }
    for (Tie& tie : ties_) {
        if (tie.tick != verdict_.tick || tie.members.size() < 2) continue;
        for (Member& member : tie.members) {
            member.viewers = steady_viewers(member.actor, in_world);
            tie.open |= member.viewers & tie.concerned;
        }
    }
    std::erase_if(ties_, [](const Tie& tie) { return tie.open == 0; });
}

bool TieCheck::is_open(std::size_t client, Id actor) const {
    return std::ranges::any_of(ties_, [&](const Tie& tie) {
        return has(tie.open, client) && std::ranges::count(tie.members, actor, &Member::actor) > 0;
    });
}

void TieCheck::actor_destroyed(std::size_t client, Id actor) {
    const Timeline* timeline = history_.find(actor);
    for (Tie& tie : ties_) {
        if (timeline != nullptr && timeline->versions.back().tick == tie.tick &&
            std::ranges::count(tie.members, actor, &Member::actor) > 0)
            tie.saw_destroy |= only(client);
    }
}

bool TieCheck::has_arrived(std::size_t client, const Tie& tie) const {
    return has(tie.saw_destroy, client) || std::ranges::any_of(tie.members, [&](const Member& member) {
               const Timeline* timeline = history_.find(member.actor);
               if (timeline == nullptr) return false;
               const Version& held = timeline->versions.at(states_.reached(client, member.actor));
               return held.tick >= tie.tick && held.kind != Version::Kind::placed &&
                      states_.has_held(client, member.actor);
           });
}

std::string TieCheck::find_lag(std::size_t client, const Member& member, Tick tick, std::span<const ActorFacts> world,
                               When when) const {
    if (!has(member.viewers, client)) return "";
    const Timeline& timeline = *history_.find(member.actor);
    const auto is_seen = [&](const Version& version) {
        return version.kind == Version::Kind::placed || has(version.sight.must, client);
    };
    if (!std::ranges::all_of(timeline.versions_since(tick), is_seen)) return "";
    // A placed actor stays as it is from its world's close until the client loads the next.
    if (timeline.has_ended && (when == When::in_callback || timeline.is_placed())) return "";
    const auto view = std::ranges::find(world, member.actor, &ActorFacts::id);
    // One that has moved on before it was first sent comes once its client has loaded that level.
    const auto is_elsewhere = [&](const Version& later) {
        return later.level != 0 && later.level != timeline.versions_since(tick).front().level;
    };
    if (view == world.end() && !states_.has_held(client, member.actor) &&
        std::ranges::any_of(timeline.versions_since(tick), is_elsewhere))
        return "";
    if (view == world.end())
        return timeline.has_ended || when == When::in_callback ? "" : "lacks " + name_of(member.actor);
    const PendingCalls::Backlog* backlog = pending_calls_.find(member.actor, client);
    std::span<const Id> called;
    if (backlog != nullptr && when == When::in_callback) called = backlog->objects;
    return states_.is_older_than(client, *view, tick, called) ? "holds an older " + name_of(member.actor) : "";
}

void TieCheck::check(std::size_t client, std::span<const ActorFacts> world, When when) {
    for (Tie& tie : ties_) {
        if (!has(tie.open, client) || !has_arrived(client, tie)) continue;
        std::string names;
        for (const Member& member : tie.members) names += " " + name_of(member.actor);
        for (const Member& member : tie.members) {
            if (const std::string lag = find_lag(client, member, tie.tick, world, when); !lag.empty()) {
                verdict_.blame(2, client,
                               "shows a part of what tick " + std::to_string(tie.tick) + " sent together in" + names +
                                   ", and " + lag);
            }
        }
        if (when == When::in_callback) continue;
        tie.open &= ~only(client);
        ++verdict_.evidence.ties;
    }
}

}  // namespace sim

// Promises 1 and 2: which of the server's states a client holds.

#include "oracle/oracle.hpp"

#include <algorithm>

namespace sim {

void Oracle::report(int promise, std::string message) {
    if (std::ranges::find(violations_, promise, &Violation::promise) == violations_.end())
        violations_.push_back({promise, tick_, std::move(message)});
}

void Oracle::blame(int promise, std::size_t client, const std::string& message) {
    report(promise, "client" + std::to_string(client) + " " + message);
}

void Oracle::about_to_remove(Id actor, std::span<const ActorFacts> world, const Players& players) {
    history_.record_last_values(tick_, actor, world, players);
    for (const ActorFacts& each : world) {
        if (actor == 0 || each.id() == actor) recorded_.push_back(each.id());
    }
}

void Oracle::end_server_tick(std::span<const ActorFacts> world, const Players& players) {
    if (const Id reused = history_.record_tick(tick_, world, players))
        report(6, "the server gave " + name_of(reused) + " to a second actor");
    for (const ActorFacts& actor : world) recorded_.push_back(actor.id());
    for (const Id actor : recorded_) {
        Dealings& dealings = dealings_[actor];
        if (dealings.timeline == nullptr) dealings.timeline = history_.find(actor);
        update_tracks(dealings, players);
    }
    recorded_.clear();
    end_idle_server_tick();
}

void Oracle::end_idle_server_tick() {
    for (std::size_t client = 0; client < max_clients; ++client) check_packets(client);
}

void Oracle::follow(std::size_t client, const ActorFacts& view, Moment moment, int promise, std::string_view when,
                    std::size_t from) {
    Dealings& dealings = dealings_[view.id()];
    if (dealings.timeline == nullptr) dealings.timeline = history_.find(view.id());
    if (dealings.timeline == nullptr)
        return blame(1, client, "holds " + name_of(view.id()) + ", which the server never had");
    ++evidence_.states;
    const Timeline& timeline = *dealings.timeline;
    const std::vector<Version>& versions = timeline.versions;
    Track& track = dealings.tracks[client];
    from = std::max(from, track.reached);
    for (std::size_t index = from; index < versions.size(); ++index) {
        const bool is_last = timeline.has_ended && versions[index].tick == versions.back().tick;
        if (versions[index].kind == Version::Kind::last_values && moment != Moment::callback && !is_last) continue;
        if (compare(view, versions[index], client, moment, history_)) continue;
        track.reached = index;
        track.was_ever_shown = versions[index].kind != Version::Kind::filed;
        if (track.due_since <= index) track.is_known_open = true;
        if (timeline.is_lively && moment == Moment::tick_end)
            check_lively(client, index, timeline.has_ended || !compare(view, versions.back(), client, moment, history_),
                         view);
        return;
    }
    blame_state(client, view, moment, promise, when, from);
}

void Oracle::blame_state(std::size_t client, const ActorFacts& view, Moment moment, int promise, std::string_view when,
                         std::size_t from) {
    using enum Difference::Kind;
    const std::vector<Version>& versions = history_.find(view.id())->versions;
    const std::string start = "holds " + name_of(view.id()) + " " + std::string(when);
    const auto tick_of = [&](std::size_t index) { return "tick " + std::to_string(versions[index].tick); };
    for (std::size_t index = from; index < versions.size(); ++index) {
        const Difference near = compare(view, versions[index], client, moment, history_);
        if (near && near.kind >= outer) {
            return blame(near.kind == outer    ? 3
                         : near.kind == target ? 6
                                               : 7,
                         client, start + " as at " + tick_of(index) + ", but " + near.text());
        }
    }
    for (std::size_t index = from; index-- > 0;) {
        if (compare(view, versions[index], client, moment, history_)) continue;
        return blame(promise, client, start + " as at " + tick_of(index) + ", which is older than " + tick_of(from));
    }
    std::string message = start + " in a state that the server never held";
    for (std::size_t index = from; index < std::min(versions.size(), from + 4); ++index) {
        message +=
            "; against " + tick_of(index) + ", " + compare(view, versions[index], client, moment, history_).text();
    }
    blame(promise, client, message);
}

void Oracle::end_client_tick(std::size_t client, std::span<const ActorFacts> world) {
    for (const ActorFacts& view : world) {
        follow(client, view, Moment::tick_end, 2, "after a tick");
        for (const ObjectFacts& object : view.objects) check_told(client, object);
    }
}

void Oracle::settled(std::size_t client, std::span<const ActorFacts> world) {
    for (const auto& [id, timeline] : history_.timelines()) {
        if (timeline.versions.empty()) continue;
        const auto view = std::ranges::find(world, id, &ActorFacts::id);
        const bool stays = timeline.is_placed() && !timeline.has_ended;
        if (view == world.end()) {
            if (stays || has(timeline.sight.must, client)) blame(1, client, "ends without " + name_of(id));
        } else if (!stays && !has(timeline.sight.may, client)) {
            blame(
                1, client,
                "ends with " + name_of(id) + ", which is " + (timeline.has_ended ? "destroyed" : "not relevant to it"));
        } else if (!stays || has(timeline.sight.must, client)) {
            const Difference difference = compare(*view, timeline.versions.back(), client, Moment::settled, history_);
            if (difference) blame(1, client, "ends with another state than the server: " + difference.text());
            for (const ObjectFacts& object : view->objects) check_settled_target(client, object);
        }
    }
    check_owed_calls(client);
}

}  // namespace sim

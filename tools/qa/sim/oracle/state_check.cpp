#include "oracle/state_check.hpp"

#include <algorithm>

namespace sim {

std::size_t StateCheck::reached(std::size_t client, Id actor) const {
    const auto track = tracks_.find(actor);
    return track == tracks_.end() ? 0 : track->second.reached.at(client);
}

void StateCheck::freed(std::size_t client, Id actor) {
    const auto track = tracks_.find(actor);
    const Timeline* timeline = track != tracks_.end() ? track->second.timeline : nullptr;
    if (timeline != nullptr && timeline->is_placed() && timeline->versions.front().level != 0)
        track->second.reached.at(client) = 0;
}

bool StateCheck::has_held(std::size_t client, Id actor) const {
    const auto track = tracks_.find(actor);
    return track != tracks_.end() && has(track->second.holders, client);
}

bool StateCheck::is_older_than(std::size_t client, const ActorFacts& view, Tick tick,
                               std::span<const Id> called) const {
    const Timeline& timeline = *history_.find(view.id());
    const std::size_t first_new = timeline.versions.size() - timeline.versions_since(tick).size();
    bool matches_old = false;
    for (std::size_t index = reached(client, view.id()); index < timeline.versions.size(); ++index) {
        if (compare_at(client, view, timeline, index, {.when = {}, .called = called})) continue;
        if (index >= first_new) return false;
        matches_old = true;
    }
    return matches_old;
}

Difference StateCheck::compare_at(std::size_t client, const ActorFacts& view, const Timeline& timeline,
                                  std::size_t index, const Occasion& occasion) const {
    const Difference in_view = compare(view, timeline.versions[index], client, history_, {.called = occasion.called});
    if (!in_view) return in_view;
    const auto has_left = [&] {
        return std::ranges::any_of(std::span(timeline.versions).subspan(index),
                                   [&](const Version& later) { return !has(later.sight.must, client); });
    };
    // A placed actor outlasts its close at a travel, until the client loads the next world.
    const bool is_closing =
        occasion.is_in_callback ? timeline.has_ended || has_left() : timeline.has_ended && view.is_placed();
    const Difference as_closing = is_closing ? compare(view, timeline.versions[index], client, history_,
                                                       {.called = occasion.called, .is_closing = true})
                                             : in_view;
    if (!as_closing) return {};
    if (!view.is_placed()) return in_view;
    const bool is_leaving = as_closing.kind == Difference::Kind::ownership;
    const Difference out_of_view =
        compare(view, timeline.versions[index], client, history_, {true, !is_leaving, occasion.called, is_closing});
    if (out_of_view && out_of_view.kind <= in_view.kind) return in_view;
    return has_left() ? out_of_view : in_view;
}

void StateCheck::follow(std::size_t client, const ActorFacts& view, const Occasion& occasion) {
    Track& track = tracks_[view.id()];
    if (track.timeline == nullptr) track.timeline = history_.find(view.id());
    if (track.timeline == nullptr)
        return verdict_.blame(1, client, "holds " + name_of(view.id()) + ", which the server never had");
    ++verdict_.evidence.states;
    track.holders |= only(client);
    if (view.estranged != 0)
        verdict_.blame(6, client, "finds that " + name_of(view.estranged) + " has lost its GUID or a Ref");
    const std::size_t from = std::max(occasion.version, track.reached.at(client));
    for (std::size_t index = from; index < track.timeline->versions.size(); ++index) {
        if (compare_at(client, view, *track.timeline, index, occasion)) continue;
        track.reached[client] = index;
        return;
    }
    blame_state(client, view, occasion, from);
}

void StateCheck::blame_state(std::size_t client, const ActorFacts& view, const Occasion& occasion, std::size_t from) {
    using enum Difference::Kind;
    const Timeline& timeline = *history_.find(view.id());
    const std::size_t count = timeline.versions.size();
    const std::string start = "holds " + name_of(view.id()) + " " + std::string(occasion.when);
    const auto tick_of = [&](std::size_t index) { return "tick " + std::to_string(timeline.versions[index].tick); };
    Difference nearest{value};
    std::size_t nearest_index = 0;
    for (std::size_t index = from; index < count && nearest.kind < outer; ++index) {
        const Difference difference = compare_at(client, view, timeline, index, occasion);
        if (difference.kind > nearest.kind) std::tie(nearest, nearest_index) = std::pair(difference, index);
    }
    const auto blame_nearest = [&](int promise) {
        verdict_.blame(promise, client, start + " as at " + tick_of(nearest_index) + ", but " + nearest.text());
    };
    if (nearest.kind >= outer) return blame_nearest(nearest.kind <= level ? 3 : nearest.kind == target ? 6 : 7);
    for (std::size_t index = from; index-- > 0;) {
        if (compare_at(client, view, timeline, index, occasion)) continue;
        return verdict_.blame(occasion.promise, client,
                              start + " as at " + tick_of(index) + ", which is older than " + tick_of(from));
    }
    if (nearest.kind >= surplus) return blame_nearest(2);
    std::string message = start + " in a state that the server never held";
    for (std::size_t index = from; index < std::min(count, from + 4); ++index)
        message += "; against " + tick_of(index) + ", " + compare_at(client, view, timeline, index, occasion).text();
    verdict_.blame(occasion.promise, client, message);
}

bool StateCheck::is_as_in_any_home(std::size_t client, ObjectFacts object, Tick since) const {
    const Subobject* real = history_.find_subobject(object.id);
    if (real == nullptr) return false;
    // On a client, one that was destroyed before its outer moved goes along, and ends there.
    const Subobject* outer = history_.find_subobject(object.outer);
    const bool went_along = !real->has_moved() && outer != nullptr && outer->has_moved();
    const auto matches = [&](const Version& version) {
        if (const ObjectFacts* there = version.find(object.id)) object.outer = there->outer;
        return is_unlisted_copy(object, version, client);
    };
    return std::ranges::any_of(went_along ? outer->homes : real->homes, [&](Id home) {
        const Timeline* timeline = history_.find(home);
        if (timeline == nullptr) return false;
        const auto moments = std::ranges::lower_bound(timeline->moments, since, {}, &Version::tick);
        return std::ranges::any_of(timeline->versions_since(since), matches) ||
               std::any_of(moments, timeline->moments.end(), matches);
    });
}

void StateCheck::check_alone(std::size_t client, const ObjectFacts& object, Id actor, const Occasion& occasion) {
    const Timeline* timeline = history_.find(actor);
    if (timeline == nullptr) return;
    const auto matches = [&](const std::vector<Version>& versions, std::size_t from) {
        return std::ranges::any_of(std::span(versions).subspan(from),
                                   [&](const Version& version) { return is_unlisted_copy(object, version, client); });
    };
    if (!occasion.is_elsewhere &&
        (matches(timeline->versions, occasion.version) || matches(timeline->moments, occasion.moment)))
        return;
    if (is_as_in_any_home(client, object, occasion.called_at)) return;
    const bool is_old = matches(timeline->versions, 0) || matches(timeline->moments, 0);
    verdict_.blame(occasion.promise, client,
                   "holds " + name_of(object.id) + " " + std::string(occasion.when) +
                       (is_old ? " in too old a state" : " in a state that it could never see"));
}

void StateCheck::settled(std::size_t client, std::span<const ActorFacts> world) {
    for (const auto& [id, timeline] : history_.timelines()) {
        if (timeline.versions.empty()) continue;
        const auto view = std::ranges::find(world, id, &ActorFacts::id);
        const bool stays =
            timeline.is_placed() && !timeline.has_ended && has(timeline.versions.back().admitted, client);
        if (view == world.end()) {
            if (stays || has(timeline.sight.must, client)) verdict_.blame(1, client, "ends without " + name_of(id));
        } else if (!stays && !has(timeline.sight.may, client)) {
            verdict_.blame(
                1, client,
                "ends with " + name_of(id) + ", which is " + (timeline.has_ended ? "destroyed" : "not relevant to it"));
        } else if (!stays || has(timeline.sight.must, client)) {
            if (const Difference difference =
                    compare(*view, timeline.versions.back(), client, history_, {.has_settled = true}))
                verdict_.blame(1, client, "ends with another state than the server: " + difference.text());
            for (const ObjectFacts& object : view->objects) check_settled_targets(client, object);
        }
    }
}

void StateCheck::check_settled_targets(std::size_t client, const ObjectFacts& object) {
    for (std::size_t index = 0; index < field::count; ++index) {
        if (!field::is_reference(index) || object.as_read(index) != 0) continue;
        const auto [holder, holder_version] = history_.find_living(object.id);
        const Id target = holder != nullptr ? holder->fields[index] : 0;
        // A default subobject that is hidden holds null.
        const bool is_shown = holder != nullptr && has(holder_version->audience.meeting(holder->conditions), client);
        if (object.fields[index] != pending_target && !(is_shown && history_.has_outlived_world(target))) continue;
        const auto [real, version] = history_.find_living(target);
        if (real == nullptr || has(version->sight.must & version->audience.meeting(real->conditions), client))
            verdict_.blame(6, client,
                           "ends with " + name_of(object.id, index) + " still waiting for " + name_of(target));
    }
}

}  // namespace sim

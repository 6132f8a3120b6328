#include "oracle/secret_check.hpp"

#include "oracle/markers.hpp"

#include <algorithm>
#include <ranges>

namespace sim {

void SecretCheck::packet_sent(std::size_t client, std::span<const std::uint8_t> bytes) {
    find_markers(bytes, found_.at(client));
}

void SecretCheck::end_tick(std::size_t client, const Pace& pace) {
    std::vector<std::uint32_t>& found = found_.at(client);
    verdict_.evidence.markers_found += found.size();
    // A large value repeats its marker.
    found.erase(std::ranges::unique(found).begin(), found.end());
    for (const std::uint32_t marker : found) {
        if (marker >= first_call_marker) {
            calls_.sent(client, marker - first_call_marker);
            continue;
        }
        const MarkerPlace place = history_.place_of(marker);
        const auto blame = [&](const std::string& why) {
            verdict_.blame(7, client,
                           "was sent marker " + std::to_string(marker) + ", in " + name_of(place.object, place.field) +
                               ", " + why);
        };
        // An update that has gone out whole is resent even if an object in it has moved since. That tells nothing new.
        const auto has_moved = [&](const MarkerPlace& each) {
            const Subobject* object = history_.find_subobject(each.object);
            return object != nullptr && object->has_moved();
        };
        Clients& sent = sent_[marker];
        const bool is_repeat = (has(std::exchange(sent, sent | only(client)), client) || pace.hides_packets) &&
                               (has_moved(place) || std::ranges::any_of(history_.former_places_of(marker), has_moved));
        const auto may_get = [&](const MarkerPlace& each) {
            return may_still_get(verdict_.tick - std::min(pace.lag, verdict_.tick), client, each);
        };
        if (!has(place.entitled, client))
            blame("which it was never allowed to see");
        else if (!is_repeat && !may_get(place) && std::ranges::none_of(history_.former_places_of(marker), may_get))
            blame("after it had lost its right to that");
    }
    found.clear();
}

bool SecretCheck::may_still_get(Tick sent_since, std::size_t client, MarkerPlace place) const {
    const auto may_get_with = [&](Id actor) {
        place.actor = actor;
        return history_.find(actor) != nullptr &&
               (has_had_right_since(sent_since, client, place) || goes_with_calls(client, place));
    };
    const Subobject* object = history_.find_subobject(place.object);
    return object != nullptr && object->has_moved() ? std::ranges::any_of(object->homes, may_get_with)
                                                    : may_get_with(place.actor);
}

bool SecretCheck::has_had_right_since(Tick tick, std::size_t client, const MarkerPlace& place) const {
    return std::ranges::any_of(history_.find(place.actor)->versions_since(tick), [&](const Version& version) {
        if (history_.actor_of(place.object) != place.actor && version.find(place.object) == nullptr) return false;
        const Conditions conditions = history_.conditions_of(place.object, version) | field::conditions(place.field);
        return has(version.sight.may & version.audience.meeting(conditions), client);
    });
}

bool SecretCheck::goes_with_calls(std::size_t client, const MarkerPlace& place) const {
    const Timeline& timeline = *history_.find(place.actor);
    const auto left_with_it = [&](const Version& version) {
        const Conditions conditions = history_.conditions_of(place.object, version) | field::conditions(place.field);
        return has(version.allowed & ~version.sight.must & version.audience.meeting(conditions), client);
    };
    const auto is_hidden = [&](const Version& version) {
        const ObjectFacts* object = version.find(place.object);
        return object == nullptr || !has(version.audience.meeting(object->conditions), client);
    };
    // The state with which an actor left is sent to its end, even if its calls are acked meanwhile.
    const auto newest_first = timeline.versions | std::views::reverse;
    const auto last =
        std::ranges::find_if(newest_first, [&](const Version& version) { return has(version.allowed, client); });
    if (last != newest_first.end() && last->kind != Version::Kind::placed && !has(last->sight.must, client)) {
        if (left_with_it(*last)) return true;
        // So are the hidden subobjects that those calls need.
        const auto called = timeline.called_as_it_left.find(client);
        if (called != timeline.called_as_it_left.end() && std::ranges::count(called->second, place.object) > 0 &&
            is_hidden(*last))
            return true;
    }

    const PendingCalls::Backlog* backlog = pending_calls_.find(place.actor, client);
    if (backlog == nullptr) return false;
    const bool is_called = std::ranges::count(backlog->objects, place.object) > 0;
    return std::ranges::any_of(timeline.versions_since(backlog->since), [&](const Version& version) {
        return (is_called && is_hidden(version)) || left_with_it(version);
    });
}

}  // namespace sim

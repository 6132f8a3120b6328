#include "oracle/callback_check.hpp"

#include <algorithm>

namespace sim {
namespace {

/// The tick in which a subobject was destroyed, by itself or with its actor.
Tick end_tick_of(Id object, const Timeline& timeline) {
    const auto removal = std::ranges::find_if(timeline.moments, [&](const Version& moment) {
        return moment.kind == Version::Kind::removal && moment.find(object) != nullptr;
    });
    return removal != timeline.moments.end() ? removal->tick : timeline.versions.back().tick;
}

}  // namespace

std::string find_notification_fault(const Callback& callback, std::uint64_t told, std::uint64_t value) {
    const auto name = [&] { return name_of(callback.object.id, callback.field); };
    if (callback.previous.value_or(told) != told) return "was given a wrong previous value of " + name();
    if (callback.gain && told + *callback.gain != value)
        return "ran element callbacks that do not add up to the change of " + name();
    // A container may have been edited back to what it was, and a reference may have changed its state.
    const bool is_simple = callback.previous && field::end_of_property(callback.field) == callback.field + 1U;
    return value == told && is_simple ? "was notified of " + name() + ", which had not changed" : "";
}

bool CallbackCheck::is_playing(std::size_t client, Id object) const {
    const auto life = lives_.at(client).find(object);
    return life != lives_[client].end() && life->second.step == Hook::began;
}

void CallbackCheck::heard(std::size_t client, const Callback& callback, const ActorFacts& view) {
    const ObjectFacts& object = callback.object;
    switch (callback.hook) {
        case Hook::began: return began(client, object, view);
        case Hook::ended: return ended(client, callback, view.id());
        case Hook::notified: return notified(client, callback);
        case Hook::created:
            if (is_playing(client, object.id)) verdict_.blame(3, client, "created " + name_of(object.id) + " twice");
            return;
        case Hook::freed:
            if (is_playing(client, object.id) && !lives_[client][object.id].is_plain)
                verdict_.blame(3, client, "freed " + name_of(object.id) + " without ending it");
            lives_[client].erase(object.id);
            return;
        case Hook::ownership_changed: lives_.at(client)[object.id].told_owned = view.is_owned; return;
        default: return;
    }
}

void CallbackCheck::began(std::size_t client, const ObjectFacts& object, const ActorFacts& view) {
    if (is_playing(client, object.id)) verdict_.blame(3, client, "began " + name_of(object.id) + " twice");
    if (object.outer != 0 && !object.is_plain && !is_playing(client, object.outer))
        verdict_.blame(3, client, "began " + name_of(object.id) + " before its outer");
    Life& life = lives_[client][object.id];
    life = {Hook::began, object.is_plain, states_.reached(client, view.id())};
    if (view.is_placed() && object.is_stable) life.told = object.fields;
    if (object.outer != 0) check_kept(client, object.id, view);
}

void CallbackCheck::check_kept(std::size_t client, Id object, const ActorFacts& view) {
    const Subobject* real = history_.find_subobject(object);
    const Timeline* timeline = history_.find(view.id());
    if (real == nullptr || timeline == nullptr) return;
    // A copy that is there only for its calls is not listed, and is not meant to last.
    const bool is_listed = view.find(object) != nullptr;
    const Tick since = is_listed ? timeline->versions[states_.reached(client, view.id())].tick : 0;
    const auto [earlier, is_first] = held_since_[client].try_emplace(object, since);
    // The last bunch of an actor that left view may bring back, for its calls, a state from before the move.
    if (!is_first && since >= earlier->second && real->has_moved() &&
        !real->was_out_of_sight_since(earlier->second, client))
        verdict_.blame(3, client, "made " + name_of(object) + " anew, though it only moved in plain sight");
    earlier->second = since;
}

void CallbackCheck::ended(std::size_t client, const Callback& callback, Id actor) {
    const Id object = callback.object.id;
    if (!is_playing(client, object))
        return verdict_.blame(3, client, "ended " + name_of(object) + ", which was not playing");
    Life& life = lives_[client][object];
    life.step = Hook::ended;
    check_told(client, callback.object, life, false);

    const Timeline* timeline = history_.find(actor);
    if (timeline == nullptr) return;
    if (callback.reason == EndReason::destroyed && history_.find_living(object).first != nullptr)
        verdict_.blame(3, client, "ended " + name_of(object) + " as destroyed, though it lives");
    // Only a hiding from this version on is a reason to end it as irrelevant.
    std::size_t since = life.began_in;
    if (const Subobject* real = history_.find_subobject(object); real != nullptr && real->has_moved()) {
        if (callback.reason != EndReason::irrelevant ||
            real->was_out_of_sight_since(held_since_[client][object], client))
            return;
        // The actor in which the client has it may leave view before the client is sent the move.
        const bool has_left_view = std::ranges::any_of(
            std::span(timeline->versions).subspan(states_.reached(client, actor)), [&](const Version& version) {
                return version.kind != Version::Kind::placed && !has(version.sight.must, client);
            });
        if (history_.find_living(object).first != nullptr || (real->actor != actor && !has_left_view))
            return verdict_.blame(3, client,
                                  "ended " + name_of(object) + " as irrelevant, though it only moved in plain sight");
        if (real->actor != actor) return;
        // One that was destroyed where the client has it is like any other: its actor may leave view before telling.
        // It was in sight until then, and may have begun in another actor.
        since = timeline->versions.size() - timeline->versions_since(end_tick_of(object, *timeline)).size();
    }
    const auto is_hidden = [&](const Version& version) {
        return version.kind != Version::Kind::placed &&
               !has(version.sight.must & version.audience.meeting(history_.conditions_of(object, version)), client);
    };
    const auto moments =
        std::ranges::lower_bound(timeline->moments, timeline->versions[since].tick, {}, &Version::tick);
    if (callback.reason == EndReason::irrelevant &&
        std::ranges::none_of(std::span(timeline->versions).subspan(since), is_hidden) &&
        std::none_of(moments, timeline->moments.end(), is_hidden))
        verdict_.blame(3, client, "ended " + name_of(object) + " as irrelevant, though it was never hidden");
}

void CallbackCheck::notified(std::size_t client, const Callback& callback) {
    const ObjectFacts& object = callback.object;
    const std::size_t first = callback.field;
    if (!is_playing(client, object.id))
        return verdict_.blame(4, client, "was notified of " + name_of(object.id, first) + ", which is not playing");
    Life& life = lives_[client][object.id];
    const std::uint64_t value = object.as_read(first);
    const std::uint64_t told = life.told[first];
    if (const std::string fault = find_notification_fault(callback, told, value); !fault.empty())
        verdict_.blame(4, client, fault);
    if (first == field::target && value == told && value != 0)
        verdict_.blame(6, client, "was told twice that " + name_of(object.id, first) + " is " + name_of(value));

    bool has_references = false;
    for (std::size_t index = first; index < field::end_of_property(first); ++index) {
        life.told[index] = object.as_read(index);
        has_references = field::is_reference(index);
        if (has_references && life.told[index] != 0) ++verdict_.evidence.references_resolved;
    }
    // A target's coming and going is no update of the holder, and so has no place in the order.
    if (has_references) return;
    // A field that comes too late is part of the same update if it already had its value at the last notification.
    if (first < life.last_notified && value != told && life.at_last_notification[first] == value) {
        verdict_.blame(4, client,
                       "was notified of " + name_of(object.id, first) + " after " +
                           std::string(field::names.at(life.last_notified)));
    }
    life.last_notified = first;
    life.at_last_notification = object.fields;
}

void CallbackCheck::check_told(std::size_t client, const ObjectFacts& object, const Life& life, bool with_references) {
    for (std::size_t index = 0; (object.watched >> index) != 0; ++index) {
        const bool is_reference = field::is_reference(index);
        if (object.is_watched(index) && object.as_read(index) != life.told[index] && (with_references || !is_reference))
            verdict_.blame(is_reference ? 6 : 4, client, "was not told of a change of " + name_of(object.id, index));
    }
}

void CallbackCheck::check_told(std::size_t client, const ActorFacts& view) {
    for (const ObjectFacts& object : view.objects) {
        const auto life = lives_.at(client).find(object.id);
        if (life == lives_[client].end() || life->second.step != Hook::began)
            return verdict_.blame(3, client, "holds " + name_of(object.id) + ", which is not playing");
        check_told(client, object, life->second, true);
        if (object.outer == 0 && life->second.told_owned != view.is_owned)
            verdict_.blame(4, client, "was not told that " + name_of(object.id) + " changed hands");
    }
}

void CallbackCheck::match_ended() {
    for (std::size_t client = 0; client < max_clients; ++client) {
        for (const auto& [id, life] : lives_[client]) {
            if (life.step == Hook::began) verdict_.blame(3, client, "never ended " + name_of(id));
        }
    }
}

}  // namespace sim

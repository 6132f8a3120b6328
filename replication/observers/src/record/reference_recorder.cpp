#include "record/reference_recorder.hpp"

#include "json/report_values.hpp"

#include <sheaf/core/detail/lifecycle.hpp>

#include <algorithm>
#include <utility>

namespace sheaf::detail {
namespace {

bool lacks_target(const ClientConnection& client, const Object& target) {
    const ObjectRecord* record = nearest_record(&target);
    if (record == nullptr) return false;
    if (target.net_guid().is_static() && !client.channels.homes().is_loaded(present_home(*record->actor).level))
        return true;
    if (const std::optional<ChannelSlot> channel = client.channels.find_open(*record->actor)) {
        return !record->condition().admits(client.channels.roles(*channel)) ||
               (!client.was_sent(*channel) && !target.net_guid().is_static());
    }
    // A placed actor is on the client without a channel, but is named only to a client that may see it.
    return !target.net_guid().is_static() ||
           !(record->actor->is_untouched || client.baselines.has_export(target.net_guid()));
}

/// No event tells when a channel first sends, so a reference that waits for that is looked at after each send.
bool awaits_first_send(const ClientConnection& client, const Object& target) {
    const ObjectRecord* record = nearest_record(&target);
    const std::optional<ChannelSlot> channel =
        record != nullptr ? client.channels.find_open(*record->actor) : std::nullopt;
    return channel && !client.was_sent(*channel);
}

bool names_an_object(NetGuid target) {
    return target && target != gone_guid;
}

}  // namespace

void ReferenceRecorder::on_value_changed(const ObjectRecord& holder, std::size_t property, const Blob* value) {
    const Holder changed{holder.actor->id, holder.guid, property};
    if (value == nullptr) {
        for (auto each = pending_.lower_bound({changed, 0}); each != pending_.end() && each->first.first == changed;
             ++each)
            to_review_.insert(each->first);
        return;
    }
    for (const NetGuid target : value->references) {
        if (names_an_object(target)) written_.push_back({changed, target});
    }
}

void ReferenceRecorder::forget(const ClientConnection& client) {
    std::erase_if(pending_, [&](const auto& each) { return each.first.second == client.index; });
    std::erase_if(to_review_, [&](const Key& each) { return each.second == client.index; });
}

void ReferenceRecorder::record(std::span<const DecisionPair> pairs) {
    for (const Reference& reference : written_) {
        for (const ChannelState state : view_.connections.by_actor()[reference.holder.actor].states())
            check(reference, view_.connections[state.connection]);
    }
    written_.clear();

    while (!pairs.empty()) {
        const auto end = std::ranges::upper_bound(pairs, pairs.front().actor, {}, &DecisionPair::actor);
        const auto count = static_cast<std::size_t>(end - pairs.begin());
        check_pairs_of_actor(pairs.first(count));
        pairs = pairs.subspan(count);
    }

    if (!with_new_exports_.empty()) {
        for (const auto& [key, pending] : pending_) {
            if (with_new_exports_.contains(key.second)) to_review_.insert(key);
        }
        with_new_exports_.clear();
    }
    for (const Key& key : std::exchange(to_review_, {})) review(key);
}

void ReferenceRecorder::check_pairs_of_actor(std::span<const DecisionPair> pairs) {
    const ActorId id = pairs.front().actor;
    for (auto each = pending_.lower_bound({{id}, 0}); each != pending_.end() && each->first.first.actor == id; ++each) {
        if (std::ranges::binary_search(pairs, DecisionPair{id, each->first.second})) to_review_.insert(each->first);
    }
    const ActorRecord& actor = view_.records[id];
    if (actor.is_destroyed()) return;

    listed_.clear();
    list_held(actor);
    for (const auto& subobject : actor.subobjects()) list_held(*subobject);
    list_referrers(*actor.object);
    for (const DecisionPair& pair : pairs) {
        for (const Reference& reference : listed_) check(reference, view_.connections[pair.connection]);
    }
}

void ReferenceRecorder::list_held(const ObjectRecord& holder) {
    const ClassPlan plans = holder.layout->plans();
    for (std::size_t index = 0; index < plans.size(); ++index) {
        const auto list = [&](const Blob& value) {
            for (const NetGuid target : value.references) {
                if (names_an_object(target)) listed_.push_back({{holder.actor->id, holder.guid, index}, target});
            }
        };
        if (plans[index].is_serialised()) list(holder.values.blob(plans[index]));
        if (!plans[index].is_container()) continue;
        for (const auto& [id, element] : holder.values.container(plans[index]).elements) list(element.value);
    }
}

void ReferenceRecorder::list_referrers(const Object& target) {
    if (!target.net_guid()) return;
    view_.records.referrers().for_each_referrer(target.net_guid(), [&](ReferrerIndex::Referrer referrer) {
        const auto& holder = static_cast<const ObjectRecord&>(*referrer.holder);
        listed_.push_back({{holder.actor->id, holder.guid, referrer.property}, target.net_guid()});
    });
    for_each_inner(target, [&](const Object& inner) { list_referrers(inner); });
}

const ObjectRecord* ReferenceRecorder::find_shown(const Holder& holder, const ClientConnection& client) const {
    const ActorRecord& actor = view_.records[holder.actor];
    const std::optional<ChannelSlot> channel = actor.is_destroyed() ? std::nullopt : client.channels.find_open(actor);
    if (!channel) return nullptr;
    const ObjectRecord* record = actor.find(holder.object);
    if (record == nullptr || record->object == nullptr) return nullptr;
    return record->condition_of(holder.property).admits(client.channels.roles(*channel)) ? record : nullptr;
}

void ReferenceRecorder::check(const Reference& reference, const ClientConnection& client) {
    const ObjectRecord* holder = find_shown(reference.holder, client);
    const Object* target = holder != nullptr ? view_.package_map.find(reference.target) : nullptr;
    if (target == nullptr) return;
    const Key key(reference.holder, client.index);
    if (lacks_target(client, *target)) {
        Pending& pending = pending_[key];
        pending.name = holder->layout->properties[reference.holder.property].name;
        pending.targets.insert(reference.target);
    } else if (!pending_.contains(key)) {
        return;
    }
    to_review_.insert(key);
}

void ReferenceRecorder::review(const Key& key) {
    const Holder& holder = key.first;
    const ClientConnection& client = view_.connections[key.second];
    Pending& pending = pending_.at(key);
    const bool is_shown = find_shown(holder, client) != nullptr;
    std::erase_if(pending.targets, [&](NetGuid guid) {
        const bool is_held = is_shown && view_.records.referrers().refers_to(guid, holder.object, holder.property);
        const Object* target = is_held ? view_.package_map.find(guid) : nullptr;
        if (target == nullptr || !lacks_target(client, *target)) return true;
        if (awaits_first_send(client, *target)) to_review_.insert(key);
        return false;
    });

    if (!pending.targets.empty()) {
        const NetGuid lowest = *pending.targets.begin();
        if (std::exchange(pending.written, lowest) == lowest) return;
        return out_.write(client, holder.actor, holder.object,
                          {"reference", pending.name, "pending", lowest.value, false,
                           out_.tape_of({{"target", report::guid(lowest)}})});
    }

    // A subobject that has moved to another actor may hold the same reference there, and that decision then stands.
    const Object* object = view_.package_map.find(holder.object);
    const ObjectRecord* now = object != nullptr ? record_of(*object) : nullptr;
    const auto moved = now != nullptr && now->actor->id != holder.actor
                           ? pending_.find({{now->actor->id, holder.object, holder.property}, key.second})
                           : pending_.end();
    if (pending.written && moved == pending_.end()) {
        out_.write(client, holder.actor, holder.object,
                   {.about = "reference", .property = pending.name, .state = "resolved", .clears = true});
    }
    pending_.erase(key);
}

}  // namespace sheaf::detail

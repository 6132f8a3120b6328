#include "oracle/host_check.hpp"

#include "oracle/callback_check.hpp"

namespace sim {
namespace {

std::uint64_t shown_to_host(const ObjectFacts& object, std::size_t index, Audience audience) {
    return has(audience.meeting(object.conditions | field::conditions(index)), host) ? object.as_read(index) : 0;
}

}  // namespace

HostCheck::Told& HostCheck::told_of(const ObjectFacts& object, Id actor) {
    const auto [entry, is_new] = told_.try_emplace(object.id);
    const Timeline* timeline = is_new ? history_.find(actor) : nullptr;
    if (timeline != nullptr && timeline->versions.front().kind == Version::Kind::placed) {
        if (const ObjectFacts* placed = timeline->versions.front().find(object.id))
            entry->second.fields = placed->fields;
    }
    return entry->second;
}

void HostCheck::notified(const Callback& callback, Id actor, Audience audience) {
    ++verdict_.evidence.host_notifications;
    const ObjectFacts& object = callback.object;
    Told& told = told_of(object, actor);
    const std::size_t first = callback.field;
    if (!is_late_ && !told.unsure[first]) {
        const std::string fault =
            find_notification_fault(callback, told.fields[first], shown_to_host(object, first, audience));
        if (!fault.empty()) verdict_.blame(4, host, fault);
    }
    for (std::size_t index = first; index < field::end_of_property(first); ++index) {
        told.fields[index] = shown_to_host(object, index, audience);
        told.unsure[index] = is_late_ || (was_late_ && told.unsure[index]);
    }
}

void HostCheck::ownership_changed(Id actor, Audience audience) {
    told_owned_[actor] = has(audience.owner, host);
}

void HostCheck::renamed(const ObjectFacts& former, Id former_actor, Id object) {
    const Told told = told_of(former, former_actor);
    told_[object] = told;
    if (former.id == former_actor) told_owned_[object] = told_owned_[former_actor];
}

void HostCheck::ending(const ObjectFacts& object, Id actor, Audience audience) {
    // A remote player hears nothing of an object that lived for less than a tick.
    const Timeline* timeline = history_.find(actor);
    const Version* before = timeline != nullptr ? &timeline->versions_since(verdict_.tick - 1).front() : nullptr;
    if (before != nullptr && before->tick < verdict_.tick && before->find(object.id) != nullptr)
        check_told(object, actor, audience, true);
}

void HostCheck::check_told(const ObjectFacts& object, Id actor, Audience audience, bool is_ending) {
    Told& told = told_of(object, actor);
    // A remote player loses a hidden subobject whole, and so is not notified of its values.
    const bool is_deleted = !object.is_stable && !has(audience.meeting(object.conditions), host);
    for (std::size_t index = 0; (object.watched >> index) != 0; ++index) {
        const std::uint64_t value = shown_to_host(object, index, audience);
        if (!object.is_watched(index) || told.fields[index] == value) continue;
        if (is_late_) told.unsure[index] = true;
        if (!told.unsure[index] && !is_deleted && !(is_ending && field::is_reference(index)))
            verdict_.blame(4, host,
                           (is_ending ? "was not told of the last value of " : "was not told of a change of ") +
                               name_of(object.id, index));
        if (!is_ending) told.fields[index] = value;
    }
}

void HostCheck::end_tick(std::span<const ActorFacts> world) {
    for (const ActorFacts& actor : world) {
        for (const ObjectFacts& object : actor.objects) check_told(object, actor.id(), actor.audience, false);
        if (!is_late_ && told_owned_[actor.id()] != has(actor.audience.owner, host))
            verdict_.blame(4, host, "was not told that " + name_of(actor.id()) + " changed hands");
    }
    was_late_ = std::exchange(is_late_, false);
}

}  // namespace sim

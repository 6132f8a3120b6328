// Promises 3, 4 and 6: what a client's objects see from inside their callbacks.

#include "oracle/oracle.hpp"

#include <algorithm>

namespace sim {
namespace {

/// Game code reads a pending reference as null.
std::uint64_t as_read(const ObjectFacts& object, std::size_t index) {
    return index == field::target && object.fields[index] == pending_target ? 0 : object.fields[index];
}

std::string field_of(Id object, std::size_t index) {
    return std::string(field::names.at(index)) + " of " + name_of(object);
}

}  // namespace

void Oracle::lived(std::size_t client, LifeStep step, Id object, const ActorFacts& view) {
    std::unordered_map<Id, Life>& lives = clients_.at(client).lives;
    const auto is_playing = [&](Id id) {
        const auto life = lives.find(id);
        return life != lives.end() && life->second.step == LifeStep::began;
    };
    if (step == LifeStep::freed) {
        if (is_playing(object)) blame(3, client, "freed " + name_of(object) + " without ending it");
        lives.erase(object);
        return;
    }
    if (step == LifeStep::ended) {
        if (!is_playing(object)) blame(3, client, "ended " + name_of(object) + ", which was not playing");
        lives[object].step = step;
        return;
    }

    if (is_playing(object)) blame(3, client, "began " + name_of(object) + " twice");
    const auto self = std::ranges::find(view.objects, object, &ObjectFacts::id);
    if (self == view.objects.end()) return blame(3, client, "began " + name_of(object) + " outside its actor");
    if (self->outer != 0 && step == LifeStep::began && !is_playing(self->outer))
        blame(3, client, "began " + name_of(object) + " before its outer");
    Life& life = lives[object];
    life.step = step;
    if (view.is_placed() && self->is_stable) life.told = self->fields;
    follow(client, view, Moment::callback, 3, "as it or a part of it begins");
}

void Oracle::notified(std::size_t client, Id object, std::size_t field, std::optional<std::uint64_t> previous,
                      const ActorFacts& view) {
    const auto self = std::ranges::find(view.objects, object, &ObjectFacts::id);
    Life& life = clients_.at(client).lives[object];
    if (self == view.objects.end() || life.step != LifeStep::began)
        return blame(4, client, "ran on_rep for " + field_of(object, field) + ", which is not playing");
    follow(client, view, Moment::callback, 4, "in an on_rep");

    const std::uint64_t value = as_read(*self, field);
    const std::uint64_t told = std::exchange(life.told[field], value);
    if (field == field::target) {
        if (value != 0) ++evidence_.references_resolved;
        if (value == told && value != 0)
            blame(6, client, "was told twice that " + field_of(object, field) + " is " + name_of(value));
        // Its target's coming and going is no update of the holder, and so has no place in the order.
        return;
    }
    const bool is_container = field == field::list || field == field::plans;
    if (previous.value_or(told) != told)
        blame(4, client, "was given a wrong previous value of " + field_of(object, field));
    if (value == told && !is_container)
        blame(4, client, "ran on_rep for " + field_of(object, field) + ", which had not changed");
    // A field that comes too late is part of the same update if it already had its value at the last notification.
    if (life.last_notified != never && field < life.last_notified && value != told &&
        life.at_last_notification[field] == value) {
        blame(4, client,
              "ran on_rep for " + field_of(object, field) + " after that for " +
                  std::string(field::names.at(life.last_notified)));
    }
    life.last_notified = field;
    life.at_last_notification = self->fields;
}

void Oracle::check_told(std::size_t client, const ObjectFacts& object) {
    const std::unordered_map<Id, Life>& lives = clients_[client].lives;
    const auto life = lives.find(object.id);
    if (life == lives.end() || life->second.step != LifeStep::began)
        return blame(3, client, "holds " + name_of(object.id) + ", which is not playing");
    for (std::size_t index = 0; (object.watched >> index) != 0; ++index) {
        if (((object.watched >> index) & 1) != 0 && as_read(object, index) != life->second.told[index])
            blame(index == field::target ? 6 : 4, client, "was not told of a change of " + field_of(object.id, index));
    }
}

void Oracle::check_settled_target(std::size_t client, const ObjectFacts& object) {
    if (object.fields[field::target] != pending_target) return;
    const Id target = history_.find_living(object.id).first != nullptr
                          ? history_.find_living(object.id).first->fields[field::target]
                          : 0;
    const auto [real, version] = history_.find_living(target);
    if (real == nullptr || has(version->sight.must & version->audience.meeting(real->conditions), client))
        blame(6, client, "ends with " + field_of(object.id, field::target) + " still waiting for " + name_of(target));
}

void Oracle::match_ended() {
    for (std::size_t client = 0; client < max_clients; ++client) {
        for (const auto& [id, life] : clients_[client].lives) {
            if (life.step == LifeStep::began) blame(3, client, "never ended " + name_of(id));
        }
    }
}

}  // namespace sim

#include "prediction/stand_ins.hpp"

#include "world/engine_parts.hpp"

#include <sheaf/core/detail/world_access.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

/// The server's values are about to replace those that are drawn, and the difference must fade.
void keep_drawn_values(Object& object) {
    if (SmoothedState* state = NetView(object).smoothed_state()) {
        for (Interpolated& each : state->interpolated) {
            if (each.source() != Interpolated::Source::updates) continue;
            each.drive(Interpolated::Source::stand_in, each.exact(), Fades::usual_time);
            each.clear_errors();
        }
    }
    for_each_inner(object, [](Object& inner) {
        if (inner.is_replicated()) keep_drawn_values(inner);
    });
}

void report_stand_in(const StandInEvent& event) {
    if (NetDriver* driver = driver_of(event.actor)) driver->stand_in_changed(event);
}

}  // namespace

std::vector<StandIns::StandIn>::iterator StandIns::find(const Class& type, std::uint32_t key) {
    return std::ranges::find_if(all_, [&](const StandIn& each) {
        return each.key == key && each.actor && &each.actor->type() == &type && !each.actor->is_destroying();
    });
}

Actor& StandIns::spawn(const Class& type, Actor& owner, FunctionRef<void(Actor&)> initialise) {
    const std::uint32_t key = keys_.next(type, owner);
    if (const auto earlier = find(type, key); earlier != all_.end()) {
        Actor& actor = *earlier->actor;
        NetView(actor).relist();
        initialise(actor);
        return actor;
    }
    auto& actor = static_cast<Actor&>(Lifecycle::create_stand_in(type, *owner.outer()));
    all_.push_back({actor, keys_.number(), key});
    ActorAccess::set_owned_by_this_client(actor, true);
    try {
        actor.set_owner(&owner);
        initialise(actor);
    } catch (...) {
        Lifecycle::mark_pending_destroy(actor, EndPlayReason::destroyed);
        throw;
    }
    report_stand_in({StandInEvent::Kind::spawned, actor, keys_.number()});
    Lifecycle::announce(actor);
    Lifecycle::start(actor);
    return actor;
}

void StandIns::begin_replay() {
    for (const StandIn& each : all_) {
        if (each.actor) NetView(*each.actor).unlist();
    }
}

void StandIns::end_replay() {
    remove_if(StandInEvent::Kind::not_replayed,
              [](const StandIn& each) { return Lifecycle::is_unlisted(*each.actor); });
}

Actor* StandIns::adopt(const Class& type, const Object& level, std::uint32_t key) {
    const auto found = find(type, key);
    if (found == all_.end() || found->actor->outer() != &level || level.is_destroying()) return nullptr;
    Actor& actor = *found->actor;
    report_stand_in({StandInEvent::Kind::adopted, actor, found->number});
    all_.erase(found);
    Lifecycle::adopt_stand_in(actor);
    keep_drawn_values(actor);
    return &actor;
}

void StandIns::remove_through(std::uint32_t number, StandInEvent::Kind cause) {
    remove_if(cause, [&](const StandIn& each) { return !is_later_input(each.number, number); });
}

void StandIns::remove_if(StandInEvent::Kind cause, FunctionRef<bool(const StandIn&)> is_wrong) {
    std::vector<Actor*> wrong;
    std::erase_if(all_, [&](const StandIn& each) {
        if (!each.actor || each.actor->is_destroying()) return true;
        if (!is_wrong(each)) return false;
        report_stand_in({cause, *each.actor, each.number});
        wrong.push_back(each.actor.get());
        return true;
    });
    for (Actor* each : wrong) Lifecycle::discard_stand_in(*each);
}

void StandIns::list(std::vector<const Actor*>& out) const {
    for (const StandIn& each : all_) {
        if (each.actor) out.push_back(each.actor.get());
    }
}

}  // namespace sheaf::detail

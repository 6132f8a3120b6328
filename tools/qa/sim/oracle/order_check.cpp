#include "oracle/order_check.hpp"

#include <algorithm>

namespace sim {
namespace {

/// One that has moved comes and goes with its moves, which have no place among the begins and ends. One that was
/// destroyed before its outer moved has its place in another actor.
bool has_moved_or_went_along(const History& history, const Subobject& real, Id actor, Id outer_id) {
    const Subobject* outer = history.find_subobject(outer_id);
    return real.has_moved() || (outer != nullptr && outer->has_moved() && real.actor != actor);
}

std::string text_of(Hook hook, Id object) {
    return (hook == Hook::began ? "began " : "ended ") + name_of(object);
}

}  // namespace

void OrderCheck::heard(std::size_t client, const Callback& callback, const ActorFacts& view, bool is_called) {
    if (client != client_ || callback.update != update_) end_update();
    client_ = client;
    update_ = callback.update;
    if (view.collections == Collections::surplus)
        verdict_.blame(2, client, "finds a subsystem in " + name_of(view.id()) + " that its Manager does not list");
    const ObjectFacts& object = callback.object;
    const Hook hook = callback.hook == Hook::element ? Hook::notified : callback.hook;
    if (hook == Hook::created || hook == Hook::other || hook == Hook::ownership_changed) return;
    steps_.push_back({view.id(), object.id, object.outer, hook, view.find(object.id) != nullptr, object.is_plain,
                      is_called, view.collections});
}

void OrderCheck::answered(std::size_t client, Id object) {
    const auto end = std::ranges::find_if(
        steps_, [&](const Step& step) { return step.object == object && step.hook == Hook::ended; });
    if (client != client_ || end == steps_.end()) return;
    steps_.push_back({end->actor, object, end->outer, Hook::ran});
}

void OrderCheck::end_update() {
    has_stray_call_ = has_stray_call_ || std::ranges::any_of(steps_, [&](const Step& step) {
                          const Subobject* real = step.hook == Hook::ran && !step.is_listed
                                                      ? history_.find_subobject(step.object)
                                                      : nullptr;
                          return real != nullptr && real->has_moved();
                      });
    std::ranges::stable_sort(steps_, {}, &Step::actor);
    for (auto first = steps_.begin(); first != steps_.end();) {
        const auto end =
            std::find_if(first, steps_.end(), [&](const Step& step) { return step.actor != first->actor; });
        check_server_order({first, end});
        check_around_calls({first, end});
        first = end;
    }
    steps_.clear();
    has_stray_call_ = false;
}

bool OrderCheck::may_follow(const Step& first, const Step& second) {
    if (first.hook != Hook::began || second.hook != Hook::began) return false;
    // A plain object begins as it is created, and all of a run of begins are created before any begins play. Begins of
    // play may nest on the server, and then count in the order of creation, which is that of the GUIDs.
    return (first.is_plain && !second.is_plain) || first.object < second.object;
}

bool OrderCheck::has_calls(Steps steps, const Step& end) {
    const auto outermost_ending = [&](Id object) {
        const auto find_end = [&](Id wanted) {
            return std::ranges::find_if(steps, [&](const Step& step) {
                return step.object == wanted && step.hook == Hook::ended && step.outer != 0;
            });
        };
        for (auto each = find_end(object); each != steps.end(); each = find_end(each->outer)) object = each->object;
        return object;
    };
    return std::ranges::any_of(steps, [&](const Step& step) {
        const auto is_within = [&](Id object) { return step.object == object || step.outer == object; };
        return step.hook == Hook::ran && !step.is_listed &&
               (is_within(end.object) || is_within(end.outer) ||
                outermost_ending(step.object) == outermost_ending(end.object));
    });
}

void OrderCheck::check_server_order(Steps steps) {
    const auto happens = [&](Id object, Hook hook) {
        return std::ranges::any_of(steps, [&](const Step& step) { return step.object == object && step.hook == hook; });
    };
    // What comes or goes with an outer has that one's place.
    const auto goes_with_outer = [&](const Step& step) {
        return happens(step.outer, step.hook) || happens(step.actor, step.hook) ||
               happens(step.actor, Hook::left_relevance);
    };
    const bool has_called_end =
        std::ranges::any_of(steps, [](const Step& step) { return step.hook == Hook::ended && step.is_called; });
    const Step* last = nullptr;
    std::uint32_t last_place = 0;

    for (const Step& step : steps) {
        if (step.outer == 0 || (step.hook != Hook::began && step.hook != Hook::ended) || goes_with_outer(step))
            continue;
        const Subobject* real = history_.find_subobject(step.object);
        if (real == nullptr || has_moved_or_went_along(history_, *real, step.actor, step.outer)) continue;
        // Calls keep their order, so one that runs early may need its object early.
        if (step.hook == Hook::began && step.is_called && has_called_end) continue;
        // One that is merely hidden has no end on the server, and ends first. One that is revealed has no place.
        const bool is_merely_hidden = step.hook == Hook::ended && real->ended == 0 && !step.is_called;
        if (real->was_conditional && !is_merely_hidden) continue;
        const std::uint32_t place = step.hook == Hook::began ? real->began : real->ended;
        if (place == 0 && !real->was_conditional) continue;
        if (last != nullptr) ++verdict_.evidence.ordered_steps;
        if (place < last_place && !may_follow(*last, step)) {
            verdict_.blame(3, client_,
                           text_of(last->hook, last->object) + " and then " + text_of(step.hook, step.object) +
                               ", against the server's order");
        }
        last = &step;
        // Others may begin and end between its creation and its begin of play.
        last_place = step.hook == Hook::began ? real->first_heard : place;
    }
}

void OrderCheck::check_begin(Steps steps, const Step& step, const Step* notification, const Step* call) {
    if (notification != nullptr)
        verdict_.blame(4, client_,
                       "notified " + name_of(notification->object) + " before " + name_of(step.object) + " began");
    const bool is_early =
        std::ranges::any_of(steps, [&](const Step& each) { return each.hook == Hook::ran && !each.is_listed; });
    if (call != nullptr && !is_early && !has_stray_call_)
        verdict_.blame(5, client_,
                       "ran a call on " + name_of(call->object) + " before " + name_of(step.object) + " began");
}

void OrderCheck::check_around_calls(Steps steps) {
    const Step* notification = nullptr;
    const Step* call = nullptr;
    const Step* incomplete = nullptr;
    // Whether an object that had calls in this update has ended, which is what may hold up later ends and begins.
    bool has_ended_after_calls = has_stray_call_;
    for (const Step& step : steps) {
        if (step.hook == Hook::left_relevance || (step.hook == Hook::ended && step.is_listed)) break;
        if (step.hook == Hook::ran) call = &step;
        if (step.hook == Hook::notified && step.is_listed) notification = &step;
        if ((&step == call || &step == notification) && step.collections != Collections::exact) incomplete = &step;
        if (step.hook == Hook::began) {
            check_begin(steps, step, notification, call);
            incomplete = nullptr;
        }
        if (step.hook != Hook::ended) continue;
        has_ended_after_calls = has_ended_after_calls || has_calls(steps, step);
        const bool leaves_with_actor =
            std::ranges::any_of(steps, [](const Step& each) { return each.hook == Hook::left_relevance; });
        if ((call != nullptr || notification != nullptr) && !has_ended_after_calls && !leaves_with_actor)
            verdict_.blame(3, client_,
                           "ended " + name_of(step.object) + " after the notifications or calls of its update");
    }
    if (incomplete != nullptr)
        verdict_.blame(2, client_,
                       "ran a callback on " + name_of(incomplete->object) + " while a collection lacked a subsystem");
}

}  // namespace sim

#include "proxy/notify/move_order.hpp"

#include "values/object_lookup.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/subsystem/subsystem.hpp>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

namespace sheaf::detail {
namespace {

/// Appends the step to `ordered`, unless it has been taken before.
void take(Step& step, std::vector<Step>& ordered) {
    if (step.object.object() != nullptr) ordered.push_back(std::exchange(step, {}));
}

/// Whether the object is one of these, or a default subobject of one at any depth.
bool is_part_of_any(const Object& object, const MoveOrder::Objects& objects) {
    return objects.contains(&object) ||
           (object.is_replicated() && NetView(object).has_stable_name() && is_part_of_any(*object.outer(), objects));
}

}  // namespace

void MoveOrder::arrange(std::size_t first_stray, const Objects& guests, std::span<const Object* const> moved,
                        const Objects& senders) {
    if (!guests.empty()) begin_guests_before_younger(guests);
    Objects hosts(moved.begin(), moved.end());
    for (const Object* guest : guests) hosts.insert(guest->outer());
    end_before_successors(first_stray, hosts);
    end_after_inners_begin();
    if (!senders.empty()) put_early_calls_last(senders);
}

void MoveOrder::begin_guests_before_younger(const Objects& guests) {
    // The begin steps of each guest and of all inside it, by its outer and its GUID. GUIDs rise in order of creation.
    std::map<std::pair<const Object*, NetGuid>, std::vector<std::size_t>> waiting;
    for_each_begin_inside(steps_, [&](const Object& object, std::size_t index) {
        if (guests.contains(&object)) waiting[{object.outer(), object.net_guid()}].push_back(index);
    });

    std::vector<Step> ordered;
    for (Step& step : steps_) {
        const Object* object = step.object.object();
        if (object != nullptr && !step.end && !guests.contains(object)) {
            const auto younger = waiting.lower_bound({object->outer(), object->net_guid()});
            for (auto older = waiting.lower_bound({object->outer(), {}}); older != younger;
                 older = waiting.erase(older)) {
                for (const std::size_t index : older->second) take(steps_[index], ordered);
            }
        }
        take(step, ordered);
    }
    steps_ = std::move(ordered);
}

void MoveOrder::end_before_successors(std::size_t first_stray, const Objects& hosts) {
    using Place = std::pair<const Object*, const Class*>;
    const auto place_of = [](const Object& object) { return Place(object.outer(), &object.type()); };
    // The end steps of the subsystems in question that have begun by now, and of those that have yet to.
    std::map<Place, std::vector<std::size_t>> begun;
    std::unordered_map<const Object*, std::size_t> waiting;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        const Object& object = *steps_[index].object.object();
        if (!steps_[index].end || !object.is_a<Subsystem>()) continue;
        if (index < first_stray && !is_part_of_any(*object.outer(), hosts)) continue;
        if (NetView(object).is_unannounced())
            waiting.emplace(&object, index);
        else
            begun[place_of(object)].push_back(index);
    }
    if (begun.empty() && waiting.empty()) return;

    std::vector<Step> ordered;
    for (Step& step : steps_) {
        if (const Object* object = step.object.object(); object != nullptr && !step.end) {
            std::vector<std::size_t>& ends = begun[place_of(*object)];
            for (const std::size_t index : std::exchange(ends, {})) take(steps_[index], ordered);
            if (const auto own = waiting.extract(object)) ends.push_back(own.mapped());
        }
        take(step, ordered);
    }
    steps_ = std::move(ordered);
}

void MoveOrder::end_after_inners_begin() {
    std::unordered_map<const Object*, std::size_t> last_begins;
    for_each_begin_inside(steps_, [&](const Object& object, std::size_t index) { last_begins[&object] = index; });

    // By the index of the begin that each waits for.
    std::multimap<std::size_t, Step> postponed;
    std::vector<Step> ordered;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        Step& step = steps_[index];
        const auto last = step.end ? last_begins.find(step.object.object()) : last_begins.end();
        if (last != last_begins.end() && last->second > index)
            postponed.emplace(last->second, std::move(step));
        else
            ordered.push_back(std::move(step));
        for (auto [each, end] = postponed.equal_range(index); each != end; ++each)
            ordered.push_back(std::move(each->second));
    }
    steps_ = std::move(ordered);
}

void MoveOrder::put_early_calls_last(const Objects& senders) {
    const auto head_of = [](const Step& step) { return &channel_head_of(*step.object.object()); };
    // An actor runs calls among its steps only if one of those is an end that a begin has to wait for.
    std::unordered_set<const Object*> with_end;
    std::unordered_set<const Object*> calling_early;
    for (const Step& step : steps_) {
        if (step.end)
            with_end.insert(head_of(step));
        else if (with_end.contains(head_of(step)))
            calling_early.insert(head_of(step));
    }
    const auto rest =
        std::ranges::stable_partition(steps_, [&](const Step& step) { return !calling_early.contains(head_of(step)); });
    // Each actor's steps go in one run, so that another's early call on its objects does not come before its strays'
    // ends.
    std::unordered_map<const Object*, std::size_t> ranks;
    for (const Step& step : rest) ranks.emplace(head_of(step), ranks.size());
    std::ranges::stable_sort(rest, {}, [&](const Step& step) {
        return std::pair(senders.contains(head_of(step)), ranks.at(head_of(step)));
    });
}

}  // namespace sheaf::detail

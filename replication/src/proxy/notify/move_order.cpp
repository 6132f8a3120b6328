#include "proxy/notify/move_order.hpp"

#include "values/object_lookup.hpp"

#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/subsystem/subsystem.hpp>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

namespace sheaf::detail {

void MoveOrder::arrange(std::size_t first_stray, const std::unordered_set<const Object*>& senders) {
    end_before_successors(first_stray);
    end_after_inners_begin();
    if (!senders.empty()) put_early_calls_last(senders);
}

void MoveOrder::end_before_successors(std::size_t first_stray) {
    using Place = std::pair<const Object*, const Class*>;
    const auto place_of = [](const Object& object) { return Place(object.outer(), &object.type()); };
    // The end steps of the stray subsystems that have begun by now, and of those that have yet to.
    std::map<Place, std::vector<std::size_t>> begun;
    std::unordered_map<const Object*, std::size_t> waiting;
    for (std::size_t index = first_stray; index < steps_.size(); ++index) {
        const Object& stray = *steps_[index].object.object();
        if (!stray.is_a<Subsystem>()) continue;
        if (NetView(stray).is_unannounced())
            waiting[&stray] = index;
        else
            begun[place_of(stray)].push_back(index);
    }
    if (begun.empty() && waiting.empty()) return;

    std::vector<Step> ordered;
    for (const Step& step : steps_) {
        const Object* object = step.object.object();
        if (object == nullptr) continue;
        if (!step.end) {
            std::vector<std::size_t>& ends = begun[place_of(*object)];
            for (const std::size_t index : std::exchange(ends, {})) ordered.push_back(std::exchange(steps_[index], {}));
            if (const auto own = waiting.extract(object)) ends.push_back(own.mapped());
        }
        ordered.push_back(step);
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

void MoveOrder::put_early_calls_last(const std::unordered_set<const Object*>& senders) {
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
    std::ranges::stable_partition(rest, [&](const Step& step) { return !senders.contains(head_of(step)); });
}

}  // namespace sheaf::detail

#include "object/tick_list.hpp"

#include <sheaf/core/subsystem/subsystem_collection.hpp>

#include <algorithm>
#include <iterator>
#include <tuple>

namespace sheaf::detail {

void TickList::add(const Object& object, Target target) {
    newcomers_.push_back({state_of(object).serial, target, AnchorPtr::of(&object)});
}

void TickList::run() {
    if (!newcomers_.empty()) {
        const auto earlier = [](const Entry& a, const Entry& b) {
            return std::tie(a.serial, a.target) < std::tie(b.serial, b.target);
        };
        std::ranges::sort(newcomers_, earlier);
        const auto middle = entries_.insert(entries_.end(), newcomers_.begin(), newcomers_.end());
        std::ranges::inplace_merge(entries_, middle, earlier);
        newcomers_.clear();
    }
    for (Entry& entry : entries_) {
        if (!tick(entry)) entry.object = {};
    }
    std::erase_if(entries_, [](const Entry& entry) { return entry.object.get() == nullptr; });
}

bool TickList::tick(const Entry& entry) {
    Object* object = entry.object.object();
    if (object == nullptr || object->is_destroying()) return false;

    if (entry.target == Target::collection) {
        SubsystemCollection& collection = *object->owned_collection();
        collection.tick();
        collection.listed_ = collection.wants_ticks();
        return collection.listed_;
    }
    auto& tickable = static_cast<Tickable&>(*object);
    tickable.sheaf_tick_if_due();
    tickable.sheaf_listed_ = tickable.tick_interval().has_value();
    return tickable.sheaf_listed_;
}

}  // namespace sheaf::detail

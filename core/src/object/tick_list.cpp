#include "object/tick_list.hpp"

#include <sheaf/core/detail/lifecycle.hpp>

#include <algorithm>
#include <tuple>

namespace sheaf::detail {

void TickList::add(const Object& object, Target target, TickFunction tick) {
    added_.push_back({Lifecycle::serial(object), target, AnchorPtr::of(&object), tick});
}

void TickList::run() {
    if (!added_.empty()) {
        const auto earlier = [](const Entry& a, const Entry& b) {
            return std::tie(a.serial, a.target) < std::tie(b.serial, b.target);
        };
        std::ranges::sort(added_, earlier);
        const auto middle = entries_.insert(entries_.end(), added_.begin(), added_.end());
        std::ranges::inplace_merge(entries_, middle, earlier);
        added_.clear();
    }
    for (Entry& entry : entries_) {
        Object* object = entry.object.object();
        if (object == nullptr || object->is_destroying() || !entry.tick(*object)) entry.object = {};
    }
    std::erase_if(entries_, [](const Entry& entry) { return entry.object.get() == nullptr; });
}

}  // namespace sheaf::detail

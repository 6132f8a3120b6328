#include "proxy/notify/call_copies.hpp"

#include <utility>

namespace sheaf::detail {

void CallCopies::add(Object& object, const Object* head, std::span<const Field> values) {
    Entry& entry = entries_[object.net_guid()];
    entry.object = &object;
    entry.by_head[head].assign(values.begin(), values.end());
}

void CallCopies::keep_only(FunctionRef<bool(Object&)> needs_copies) {
    std::erase_if(entries_, [&](const auto& each) { return !needs_copies(*each.second.object); });
    for (auto& [guid, entry] : entries_) {
        entry.own = writer_.present_values(*entry.object);
        entry.current = &entry.own;
    }
}

Result<bool> CallCopies::prepare(Object& target, const Object* head) {
    const auto found = entries_.find(target.net_guid());
    if (found == entries_.end() || NetView(target).has_begun_stopping()) return false;
    Entry& entry = found->second;
    const auto copy = entry.by_head.find(head);
    const std::vector<Field>& values = copy != entry.by_head.end() ? copy->second : entry.own;
    if (std::exchange(entry.current, &values) == &values) return false;
    if (const Result<> applied = writer_.apply_last_values(target, values); !applied) return Error{applied.error()};
    return true;
}

}  // namespace sheaf::detail

#include "feature/request_counts.hpp"

#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <cassert>

namespace sheaf::detail {

bool is_named_class(const Object& object, std::string_view class_name) {
    const Class* type = &object.type();
    while (type != nullptr && type->class_name() != class_name) type = type->parent();
    return type != nullptr;
}

bool RequestCounts::add(const Request& request) {
    const auto count = std::ranges::find(counts_, request, &Count::request);
    return ++(count == counts_.end() ? counts_.emplace_back(Count{request}) : *count).holders == 1;
}

bool RequestCounts::remove(const Request& request) {
    const auto count = std::ranges::find(counts_, request, &Count::request);
    assert(count != counts_.end());
    if (--count->holders > 0) return false;
    counts_.erase(count);
    return true;
}

std::vector<const Class*> RequestCounts::classes_for(const Object& object) const {
    std::vector<const Class*> classes;
    for (const Count& count : counts_) {
        if (!is_named_class(object, count.request.target)) continue;
        if (const Class* added = object.engine().find_class(count.request.added)) classes.push_back(added);
    }
    return classes;
}

bool RequestCounts::wants(const Object& object, const Class& added) const {
    return std::ranges::any_of(counts_, [&](const Count& count) {
        return count.request.added == added.class_name() && is_named_class(object, count.request.target);
    });
}

void RequestCounts::warn_once(const Object& object, const Class& added, std::string_view message) {
    if (warned_.emplace(object.type().class_name(), added.class_name()).second) object.log().warn(message);
}

}  // namespace sheaf::detail

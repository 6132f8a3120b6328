#include "save/removed_subsystems.hpp"

#include "save/save_session.hpp"
#include "save/saved_reader.hpp"

#include <vector>

namespace sheaf::detail {
namespace {

std::vector<std::uint64_t> find_tombstones(const Object& owner, FunctionRef<bool(const Class&)> matches) {
    std::vector<std::uint64_t> ids;
    const SaveEntry* entry = SaveView(owner).entry();
    if (entry == nullptr || owner.engine().parts().saves == nullptr) return ids;
    for (const SavedObject& each : entry->waiting) {
        if (!each.is_destroyed || !each.name.empty()) continue;
        const Class* type = find_saved_class(owner.engine(), each.class_name);
        if (type != nullptr && matches(*type)) ids.push_back(each.id);
    }
    return ids;
}

}  // namespace

bool is_removal_saved(const Subsystem& subsystem) {
    return subsystem.engine().parts().saves != nullptr && SaveView(subsystem).entry() != nullptr;
}

void save_removal(const Object& owner, const Class& type) {
    if (!has_saved_removal(owner, type)) owner.engine().parts().saves->tracker.add_tombstone(owner, type, "");
}

bool has_saved_removal(const Object& owner, const Class& type) {
    return !find_tombstones(owner, [&](const Class& each) { return &each == &type; }).empty();
}

void forget_removals(const Object& owner, FunctionRef<bool(const Class&)> matches) {
    for (const std::uint64_t id : find_tombstones(owner, matches))
        owner.engine().parts().saves->tracker.erase_waiting(SaveView(owner).entry()->waiting, id);
}

}  // namespace sheaf::detail

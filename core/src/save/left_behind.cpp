#include "save/left_behind.hpp"

#include "save/save_rules.hpp"

#include <sheaf/core/detail/lifecycle.hpp>

#include <utility>

namespace sheaf::detail {

void LeftBehind::add(const Object& object, const Actor& actor) {
    const SaveEntry* entry = SaveView(object).entry();
    if (entry == nullptr || !entry->is_stored || object.is_destroying()) return;
    records_[Lifecycle::serial(object)] = {entry->id, *entry->section, Lifecycle::serial(actor)};
    for_each_inner(object, [&](const Object& inner) { add(inner, actor); });
}

void LeftBehind::on_moved(const Object& object) {
    const auto found = records_.find(Lifecycle::serial(object));
    if (found == records_.end()) return;
    const Object* actor = object.is_a<Actor>() ? &object : object.find_outer<Actor>();
    if (actor != nullptr && Lifecycle::serial(*actor) == found->second.actor && !can_come_back(object)) return;
    taken.push_back(std::move(found->second));
    records_.erase(found);
}

void LeftBehind::on_ending(const Object& object) {
    records_.erase(Lifecycle::serial(object));
}

void LeftBehind::forget_restored(const SaveTable& table) {
    std::erase_if(records_, [&](const auto& each) { return table.is_in_play(each.second.id); });
    std::erase_if(taken, [&](const Record& each) { return table.is_in_play(each.id); });
}

}  // namespace sheaf::detail

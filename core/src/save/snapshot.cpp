#include "save/snapshot.hpp"

#include "save/object_values.hpp"
#include "save/save_rules.hpp"

#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>
#include <sheaf/core/subsystem/subsystem.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <iterator>
#include <set>
#include <string>
#include <utility>

namespace sheaf::detail {
namespace {

/// A world's levels count as its inners.
std::vector<Object*> saved_inners_of(const Object& object) {
    std::vector<Object*> inners = object.inners();
    if (const auto* world = cast<World>(&object)) std::ranges::copy(world->levels(), std::back_inserter(inners));
    return inners;
}

/// The placed actors or default subobjects that it would have if it were new.
std::vector<std::string> missing_inners_of(const Object& object) {
    if (const auto* level = cast<Level>(&object)) return LevelAccess::missing_actors(*level);
    std::vector<std::string> missing;
    for (const DefaultSubobject& each : object.type().info().default_subobjects) {
        const Object* inner = find_by_stable_name(object, each.name);
        if (inner != nullptr ? Lifecycle::is_unlisted(*inner)
                             : object.engine().find_class(each.type.name)->can_exist_here())
            missing.push_back(each.name);
    }
    return missing;
}

SavedObject describe_entry(SaveEntry& entry, SaveTable& table) {
    const Object& object = *entry.object;
    SavedObject saved{.id = entry.id,
                      .order = entry.order,
                      .origin = SaveView(object).origin(),
                      .is_stored = entry.is_stored,
                      .class_name = object.type().class_name(),
                      .name = std::string(NetView(object).stable_name()),
                      .inners = std::exchange(entry.waiting, {})};
    write_values(saved.values, entry, Members::saved, table);
    return saved;
}

SavedObject copy_saved_state(SaveEntry& entry, SaveTable& table, std::vector<SaveEntry*>& taken) {
    SavedObject saved = describe_entry(entry, table);
    taken.push_back(&entry);
    for (const Object* inner : saved_inners_of(*entry.object)) {
        SaveEntry* own = SaveView(*inner).entry();
        if (own != nullptr && own->is_stored && own->outer == entry.id)
            saved.inners.push_back(copy_saved_state(*own, table, taken));
    }
    sort_siblings(saved.inners);
    return saved;
}

}  // namespace

SavedObject take_saved_state(SaveEntry& entry, SaveTable& table) {
    std::vector<SaveEntry*> taken;
    SavedObject saved = copy_saved_state(entry, table, taken);
    for (SaveEntry* each : taken) table.retire(*each);
    return saved;
}

SavedObject copy_whole_state(Object& object, SaveTable& table) {
    SaveEntry& entry = table.ensure(object);
    SavedObject saved = describe_entry(entry, table);
    saved.carried = {.guid = object.net_guid(), .had_entry = !entry.is_temporary, .had_player = entry.had_player};
    write_values(saved.carried->values, entry, Members::unsaved, table);

    std::set<std::string> destroyed;
    for (SavedObject& each : saved.inners) {
        each.stays_waiting = !each.is_destroyed;
        if (each.is_destroyed) destroyed.insert(each.name);
    }
    for (std::string& name : missing_inners_of(object)) {
        if (!destroyed.contains(name))
            saved.inners.push_back({.id = table.take_id(),
                                    .is_destroyed = true,
                                    .is_stored = false,
                                    .name = std::move(name),
                                    .carried = SavedObject::Carried{}});
    }
    for (Object* inner : saved_inners_of(object)) {
        const auto* subsystem = cast<Subsystem>(inner);
        if (subsystem == nullptr || subsystem->holder() != nullptr)
            saved.inners.push_back(copy_whole_state(*inner, table));
    }
    return saved;
}

void forget_entries(const Object& object, SaveTable& table) {
    if (SaveEntry* entry = SaveView(object).entry()) table.forget(*entry);
    for (const Object* inner : saved_inners_of(object)) forget_entries(*inner, table);
}

}  // namespace sheaf::detail

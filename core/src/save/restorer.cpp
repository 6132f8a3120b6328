#include "save/restorer.hpp"

#include "content/file_node.hpp"
#include "save/object_values.hpp"
#include "save/save_rules.hpp"
#include "save/saved_reader.hpp"
#include "subsystem/collection_access.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/content/level_file.hpp>
#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/world/connection.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::detail {
namespace {

bool is_init(Origin origin) {
    return origin == Origin::init || origin == Origin::opening;
}

/// A `saved()` object is the save's alone, so a game that creates another means it.
bool is_claimable(const Object& object, const SavedObject& saved) {
    if (NetView(object).has_stable_name() ? !object.is_a<Level>() : object.is_a<Subsystem>()) return false;
    if (object.type().info().is_saved && !saved.carried) return false;
    return is_init(saved.origin) || (saved.origin == Origin::setup && !object.is_a<Actor>());
}

bool has_room_for_subsystem(const Object& outer, const Class& type) {
    const SubsystemCollection* collection = outer.owned_collection();
    const auto is_twin = [&](const Object& each) { return &each.type() == &type && !each.is_destroying(); };
    return collection != nullptr && type.derives_from(collection->family_key()) &&
           find_inner_if(outer, is_twin) == nullptr;
}

}  // namespace

Restorer::Window::Window(Restorer* restorer) : restorer_(restorer) {
    if (restorer_ != nullptr) ++restorer_->open_windows_;
}

Restorer::Window::~Window() {
    if (restorer_ == nullptr || --restorer_->open_windows_ > 0) return;
    restorer_->claimable_.clear();
    restorer_->claimable_values_.clear();
}

void Restorer::restore(Object& object, SavedObject saved, FunctionRef<void()> attach) {
    Plan plan;
    const Object* outer = saved_outer_of(object);
    build(object, std::move(saved), outer != nullptr ? SaveView(*outer).entry() : nullptr, plan);
    attach();
    complete(plan);
}

void Restorer::restore_if_waiting(Object& object, const Object& holder, FunctionRef<void()> attach) {
    SaveEntry* entry = SaveView(holder).entry();
    if (entry == nullptr) return attach();
    const auto found = std::ranges::find_if(entry->waiting, [&](const SavedObject& each) {
        return !each.is_destroyed && each.name == NetView(object).stable_name() && class_of(each) == &object.type();
    });
    if (found == entry->waiting.end()) return attach();
    SavedObject saved = std::move(*found);
    entry->waiting.erase(found);
    saved.origin = SaveView(object).origin();
    Plan plan;
    build(object, std::move(saved), entry, plan);
    plan.built.front().is_claimed = true;
    attach();
    complete(plan);
}

void Restorer::restore_inners(Object& outer, std::vector<SavedObject> inners) {
    Plan plan;
    build_inners(outer, std::move(inners), plan);
    complete(plan);
}

void Restorer::restore_world(World& world) {
    NextWorld next = std::exchange(next_world_, std::nullopt).value();
    known_levels_ = std::move(next.levels);
    restore(world, std::move(next.world), [&] {
        for (Level* level : world.levels()) LevelAccess::replicate(*level);
    });
    known_levels_.clear();
}

void Restorer::build(Object& object, SavedObject saved, const SaveEntry* outer, Plan& plan) {
    SaveEntry& entry = table_.bind(object, saved.id);
    entry.order = saved.order;
    entry.is_stored = saved.is_stored;
    if (saved.carried) {
        entry.is_temporary = !saved.carried->had_entry;
        if (saved.carried->guid && saved.carried->guid.is_static() == is_static(object))
            NetView(object).set_guid(saved.carried->guid);
    } else if (outer != nullptr) {
        entry.outer = outer->id;
        entry.section = outer->section;
        entry.needs_placing = outer->needs_placing;
    }
    if (saved.is_destroyed) return plan.doomed.push_back(&object);
    SaveView(object).set_restored(saved.origin);
    std::vector<SavedObject> inners = std::exchange(saved.inners, {});
    plan.built.push_back({&object, std::move(saved)});
    build_inners(object, std::move(inners), plan);
}

void Restorer::build_inners(Object& outer, std::vector<SavedObject> inners, Plan& plan) {
    SaveEntry& entry = table_.ensure(outer);
    std::vector<Object*> existing = outer.inners();
    std::erase_if(existing, [](const Object* each) { return NetView(*each).has_stable_name() || each->is_restored(); });
    for (SavedObject& inner : inners) {
        Object* object = inner.stays_waiting ? nullptr : find_or_create(outer, inner, existing);
        if (object != nullptr)
            build(*object, std::move(inner), &entry, plan);
        else
            entry.waiting.push_back(std::move(inner));
    }
    // The outer's setup has made these, and the save says that they are gone since.
    for (Object* each : existing) {
        if (each->type().info().is_saved && !each->is_a<Subsystem>()) plan.doomed.push_back(each);
    }
}

Object* Restorer::find_or_create(Object& outer, const SavedObject& saved, std::vector<Object*>& existing) {
    if (auto* world = cast<World>(&outer); world != nullptr && saved.class_name == Level::class_key.name)
        return find_or_build_level(*world, saved);
    if (!saved.name.empty()) {
        Object* named = find_by_stable_name(outer, saved.name);
        return named != nullptr && !named->is_restored() && !(saved.is_destroyed && is_engine_managed(named->type()))
                   ? named
                   : nullptr;
    }
    const Class* type = class_of(saved);
    if (type == nullptr || saved.is_destroyed) {
        if (!saved.carried)
            warn_once(fmt::format("the save has objects of the class {}, which no loaded module has; they stay in it",
                                  excerpt(saved.class_name)));
        return nullptr;
    }
    const auto made = std::ranges::find(existing, type, [](const Object* each) { return &each->type(); });
    if (made != existing.end()) {
        Object* match = *made;
        existing.erase(made);
        return match;
    }
    const bool is_subsystem = type->derives_from<Subsystem>();
    if (is_subsystem && !has_room_for_subsystem(outer, *type)) return nullptr;
    if (saved.origin == Origin::automatic &&
        !(is_subsystem && CollectionAccess::wants(*outer.owned_collection(), *type)))
        return nullptr;
    const bool may_create = saved.carried ? !is_engine_managed(*type) : is_made_again(*type, saved.origin);
    // A player's actor does not fit into their connection, and so waits for its spawn.
    if (!may_create || !Lifecycle::check_outer(*type, outer)) return nullptr;
    Object* created = nullptr;
    run_callback(*type, "restoring it", [&] { created = &Lifecycle::create(*type, outer); });
    return created;
}

Object* Restorer::find_or_build_level(World& world, const SavedObject& saved) {
    if (saved.is_destroyed) return nullptr;
    SavedValue values = decode_values(saved.values);
    const std::optional<std::string> source = take_item<std::string>(values, level_source_key, engine_);
    if (!source) return world.level().is_restored() ? nullptr : &world.level();
    try {
        const auto known = known_levels_.find(saved.name);
        const LevelDescription description =
            known != known_levels_.end() ? known->second : load_level_by_name(engine_, *source).value();
        return &LevelAccess::build_added(
            world, description, {take_item<std::string>(values, level_group_key, engine_).value_or(""), saved.name});
    } catch (const std::exception& error) {
        warn_once(fmt::format("the saved level {} stays in the save, since it cannot be added: {}", excerpt(saved.name),
                              error.what()));
        return nullptr;
    }
}

void Restorer::complete(Plan& plan) {
    for (const Built& each : plan.built) set_values(each);
    for (Built& each : plan.built) {
        if (open_windows_ == 0 || each.is_claimed || !is_claimable(*each.object, each.saved)) continue;
        claimable_[{Lifecycle::serial(*each.object->outer()), Lifecycle::serial(each.object->type())}].push_back(
            AnchorPtr::of(each.object));
        claimable_values_[Lifecycle::serial(*each.object)] = each.saved;
    }
    for (const Built& each : plan.built) {
        Object& object = *each.object;
        if (object.is_destroying()) continue;
        if (auto* subsystem = cast<Subsystem>(&object); subsystem != nullptr && subsystem->holder() == nullptr)
            object.outer()->owned_collection()->add(*subsystem);
        if (each.saved.carried && each.saved.carried->is_withheld)
            Lifecycle::stop_replicating(object);
        else if (engine_.net_mode() != NetMode::client)
            Lifecycle::replicate(object);
    }
    for (Object* each : plan.doomed) Lifecycle::mark_pending_destroy(*each, EndPlayReason::destroyed);
    table_.send_resolved_references();
}

void Restorer::set_values(const Built& built) {
    SaveEntry& entry = table_.ensure(*built.object);
    const std::string& class_name = built.object->type().class_name();
    const bool is_outdated =
        read_values(built.saved, entry, table_, [&](const std::string& member, const std::string& problem) {
            warn_once(fmt::format(
                "{}.{} cannot take its earlier value, as {}; convert that with type.migrate. A save keeps it meanwhile",
                class_name, member, problem));
        });
    const bool is_as_stored = !is_outdated && !built.saved.carried && built.saved.class_name == class_name;
    if (is_as_stored && !entry.needs_placing)
        table_.mark_clean(entry);
    else
        table_.mark_dirty(entry);
}

Object* Restorer::claim(const Object& outer, const Class& type, FunctionRef<bool(const Object&)> matches) {
    const Origin origin = engine_.parts().origin;
    const auto found = claimable_.find({Lifecycle::serial(outer), Lifecycle::serial(type)});
    if (found == claimable_.end() || (!is_init(origin) && origin != Origin::setup)) return nullptr;
    const auto claimed = std::ranges::find_if(found->second, [&](const AnchorPtr& each) {
        const Object* object = each.object();
        return object != nullptr && !object->is_destroying() && object->outer() == &outer &&
               is_init(SaveView(*object).origin()) == is_init(origin) && matches(*object);
    });
    if (claimed == found->second.end()) return nullptr;
    Object* object = claimed->object();
    found->second.erase(claimed);
    return object;
}

void Restorer::restore_claimed(Object& object) {
    if (auto saved = claimable_values_.extract(Lifecycle::serial(object)))
        set_values({&object, std::move(saved.mapped())});
}

const Class* Restorer::class_of(const SavedObject& saved) const {
    if (const Class* type = engine_.find_class(saved.class_name)) return type;
    const std::vector<Class*>& classes = engine_.parts().classes.classes();
    const auto renamed = std::ranges::find_if(classes, [&](const Class* type) {
        return std::ranges::count(type->info().former_names, saved.class_name) > 0;
    });
    return renamed != classes.end() ? *renamed : nullptr;
}

void Restorer::warn_once(const std::string& message) {
    constexpr std::size_t most_warnings = 1000;
    if (warnings_.size() < most_warnings && warnings_.insert(message).second) engine_.log().warn(message);
}

void restore_if_waiting(Object& object, FunctionRef<void()> attach) {
    Restorer* restorer = object.engine().parts().restorer;
    restorer != nullptr ? restorer->restore_if_waiting(object, *object.outer(), attach) : attach();
}

}  // namespace sheaf::detail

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
#include <sheaf/core/gameplay/game_mode.hpp>
#include <sheaf/core/world/connection.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace sheaf::detail {
namespace {

bool is_init(Origin origin) {
    return origin == Origin::init || origin == Origin::opening;
}

/// A `saved()` object is the save's alone, so a game that creates another means it.
bool is_claimable(const Object& object, const SavedObject& saved) {
    const auto* level = cast<Level>(&object);
    if (level != nullptr ? !level->is_added() : NetView(object).has_stable_name() || object.is_a<Subsystem>())
        return false;
    if (object.type().info().is_saved && !saved.carried) return false;
    return is_init(saved.origin) || (saved.origin == Origin::setup && !object.is_a<Actor>());
}

bool has_room_for_subsystem(const Object& outer, const Class& type) {
    const SubsystemCollection* collection = outer.owned_collection();
    const auto is_twin = [&](const Object& each) { return &each.type() == &type && !each.is_destroying(); };
    return collection != nullptr && type.derives_from(collection->family_key()) &&
           find_inner_if(outer, is_twin) == nullptr;
}

/// Its outer's setup has made it, though the save has all that is left of its kind there.
bool is_surplus(const Object& object) {
    return object.type().info().is_saved && !object.is_restored() && !object.is_a<Subsystem>() &&
           !NetView(object).has_stable_name();
}

void destroy_surplus(const Object& outer) {
    for (Object* each : outer.inners()) {
        if (is_surplus(*each))
            Lifecycle::mark_pending_destroy(*each, EndPlayReason::destroyed);
        else if (each->is_restored())
            destroy_surplus(*each);
    }
}

/// The game mode adopts a restored game state, so that must have the subclass that the mode has come to name.
const Class& current_class_of(const Class& saved, const Object& outer) {
    const GameMode* mode = saved.derives_from<GameState>() ? outer.find_inner<GameMode>() : nullptr;
    const Class* chosen = mode != nullptr ? outer.engine().find_class(mode->game_state_class.name()) : nullptr;
    return chosen != nullptr && chosen->derives_from(saved) ? *chosen : saved;
}

LevelDescription load_saved_level(const Engine& engine, const std::string& name, const std::string& file) {
    Result<LevelDescription> level = load_level_by_name(engine, name);
    return !level && !file.empty() ? load_level(engine, file).value() : std::move(level).value();
}

}  // namespace

Restorer::Window::Window(Restorer* restorer) : restorer_(restorer) {
    if (restorer_ != nullptr) ++restorer_->open_windows_;
}

Restorer::Window::~Window() {
    if (restorer_ != nullptr && --restorer_->open_windows_ == 0) restorer_->expire_claims();
}

void Restorer::expire_claims() {
    const auto has_expired = [](const AnchorPtr& each) {
        return each.object() == nullptr || Lifecycle::stage(*each.object()->outer()) != LifeStage::created;
    };
    std::map<std::uint64_t, SavedObject> kept;
    for (auto& [key, objects] : claimable_) {
        std::erase_if(objects, has_expired);
        for (const AnchorPtr& each : objects) kept.insert(claimable_values_.extract(Lifecycle::serial(*each.object())));
    }
    std::erase_if(claimable_, [](const auto& each) { return each.second.empty(); });
    claimable_values_ = std::move(kept);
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
        return !each.is_destroyed && each.name == NetView(object).stable_name() &&
               find_saved_class(engine_, each.class_name) == &object.type();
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
    // A damaged save may give two objects one id. The second then gets a new record.
    const bool has_its_id = table_.bind(object, saved.id);
    SaveEntry& entry = table_.ensure(object);
    entry.order = saved.order;
    entry.is_stored = saved.is_stored && has_its_id;
    if (saved.carried) {
        entry.is_temporary = !saved.carried->had_entry;
        entry.had_player = saved.carried->had_player;
        if (saved.carried->guid && saved.carried->guid.is_static() == is_static(object))
            NetView(object).set_guid(saved.carried->guid);
    } else if (outer != nullptr) {
        entry.outer = outer->id;
        entry.section = outer->section;
        entry.needs_placing = outer->needs_placing || !outer->is_stored || !has_its_id;
    }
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
        if (object != nullptr && !inner.is_destroyed) {
            build(*object, std::move(inner), &entry, plan);
            continue;
        }
        if (object != nullptr) {
            table_.ensure(*object).has_tombstone = true;
            plan.doomed.push_back(object);
        }
        entry.waiting.push_back(std::move(inner));
    }
    std::ranges::copy_if(existing, std::back_inserter(plan.doomed),
                         [](const Object* each) { return is_surplus(*each); });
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
    const Class* type = find_saved_class(engine_, saved.class_name);
    // A tombstone without a name is that of a subsystem.
    if (saved.is_destroyed && (type == nullptr || !type->derives_from<Subsystem>())) return nullptr;
    if (type == nullptr) {
        // A feature's module brings its engine subsystems later.
        if (!saved.carried && &outer != &engine_)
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
    return saved.is_destroyed ? nullptr : create(outer, current_class_of(*type, outer), saved);
}

Object* Restorer::create(Object& outer, const Class& type, const SavedObject& saved) {
    const bool may_create = saved.carried ? !is_engine_managed(type) : is_made_again(type, saved.origin);
    // A player's actor does not fit into their connection, and so waits for its spawn.
    if (!may_create || !Lifecycle::check_outer(type, outer)) return nullptr;
    const bool is_subsystem = type.derives_from<Subsystem>();
    if (is_subsystem && !has_room_for_subsystem(outer, type)) return nullptr;
    if (saved.origin == Origin::automatic &&
        !(is_subsystem && CollectionAccess::wants(*outer.owned_collection(), type)))
        return nullptr;
    Object* created = nullptr;
    run_callback(type, "restoring it", [&] { created = &Lifecycle::create(type, outer); });
    return created;
}

Object* Restorer::find_or_build_level(World& world, const SavedObject& saved) {
    if (saved.is_destroyed) return nullptr;
    SavedValue values = decode_values(saved.values);
    const std::optional<std::string> source = take_item<std::string>(values, level_source_key, engine_);
    if (!source) return world.level().is_restored() ? nullptr : &world.level();
    try {
        const auto known = known_levels_.find(saved.name);
        const std::string file = take_item<std::string>(values, level_file_key, engine_).value_or("");
        const LevelDescription description =
            known != known_levels_.end() ? known->second : load_saved_level(engine_, *source, file);
        return &LevelAccess::build_added(
            world, description, {take_item<std::string>(values, level_group_key, engine_).value_or(""), saved.name});
    } catch (const std::exception& error) {
        warn_once(fmt::format("the saved level {} stays in the save, since it cannot be added: {}", excerpt(saved.name),
                              error.what()));
        return nullptr;
    }
}

void Restorer::complete(Plan& plan) {
    for (Built& each : plan.built) set_values(each);
    resolve_waiting_references(table_);
    for (Built& each : plan.built) {
        if (each.is_claimed || !is_claimable(*each.object, each.saved)) continue;
        claimable_[{Lifecycle::serial(*each.object->outer()), Lifecycle::serial(each.object->type())}].push_back(
            AnchorPtr::of(each.object));
        claimable_values_[Lifecycle::serial(*each.object)] = std::move(each.saved);
    }
    for (const Built& each : plan.built) {
        Object& object = *each.object;
        if (object.is_destroying()) continue;
        if (auto* subsystem = cast<Subsystem>(&object); subsystem != nullptr && subsystem->holder() == nullptr)
            object.outer()->owned_collection()->add(*subsystem);
        if (each.is_withheld)
            Lifecycle::stop_replicating(object);
        else if (engine_.net_mode() != NetMode::client)
            Lifecycle::replicate(object);
    }
    for (Object* each : plan.doomed) Lifecycle::mark_pending_destroy(*each, EndPlayReason::destroyed);
}

void Restorer::set_values(Built& built) {
    SaveEntry& entry = table_.ensure(*built.object);
    const std::string& class_name = built.object->type().class_name();
    const ReadOutcome outcome =
        read_values(built.saved, entry, table_, [&](const std::string& member, const std::string& problem) {
            warn_once(fmt::format(
                "{}.{} cannot take its earlier value, as {}; convert that with type.migrate. A save keeps it meanwhile",
                class_name, member, problem));
        });
    built.is_withheld = outcome.is_withheld;
    SavedObject& saved = built.saved;
    // A claim sets the values again, and must not run the migrations a second time.
    if (outcome.has_migrated) {
        write_values(saved.values.erase(), entry, Members::saved, table_);
        if (saved.carried) write_values(saved.carried->values.erase(), entry, Members::unsaved, table_);
        saved.is_stored = false;
    }
    if (outcome.is_outdated || saved.carried || !saved.is_stored || saved.class_name != class_name ||
        entry.needs_placing)
        return table_.mark_dirty(entry);
    table_.mark_clean(entry);
    if (entry.polled_place == SaveEntry::unlisted) return;
    std::string record;
    write_record_head(record, saved.head(entry.outer));
    entry.hash = hash_of_record(record + saved.values);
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
    auto saved = claimable_values_.extract(Lifecycle::serial(object));
    if (!saved) return;
    Built built{&object, std::move(saved.mapped())};
    set_values(built);
    if (!built.saved.carried) destroy_surplus(object);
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

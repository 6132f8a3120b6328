#include "feature/subsystem_requests.hpp"

#include "base/prune_if_full.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/world/engine.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::detail {
namespace {

void gather_collections(const Object& object, std::vector<SubsystemCollection*>& collections) {
    if (SubsystemCollection* collection = object.owned_collection()) collections.push_back(collection);
    for_each_inner(object, [&](const Object& inner) { gather_collections(inner, collections); });
}

/// Unlike `SubsystemCollection::find`, this also finds a member that is not initialised yet.
Subsystem* held_instance(const SubsystemCollection& collection, const Class& type) {
    for (Subsystem* each : collection.owner().inners<Subsystem>()) {
        if (&each->type() == &type && each->holder() == &collection) return each;
    }
    return nullptr;
}

}  // namespace

Result<void> SubsystemRequests::check_fit(const Class* owner_class, const Class& subsystem_class) {
    const std::string& subsystem = subsystem_class.class_name();
    if (!subsystem_class.derives_from<Subsystem>() || subsystem_class.is_abstract()) {
        return Error{subsystem + " is not a concrete subsystem class"};
    }
    if (owner_class == nullptr) return {};
    const std::string& owner = owner_class->class_name();
    if (owner_class->recipe().collection == nullptr) return Error{owner + " is not a Manager: it owns no collection"};
    if (const auto& within = subsystem_class.info().within; within && !owner_class->derives_from(*within)) {
        return Error{fmt::format("{} must live within {}, which {} is not", subsystem, within->name, owner)};
    }
    if (subsystem_class.derives_from<EngineSubsystem>() || subsystem_class.derives_from<EditorSubsystem>()) {
        return Error{subsystem + " lives outside any game, and comes with its module"};
    }
    if (owner_class->default_object() == nullptr) return {};
    if (const Class& family = owner_class->default_object()->owned_collection()->family();
        !subsystem_class.derives_from(family)) {
        return Error{
            fmt::format("{} does not derive from {}, so {} cannot hold it", subsystem, family.class_name(), owner)};
    }
    return {};
}

void SubsystemRequests::apply_to_existing(const Request& request, const Object& root) {
    std::vector<SubsystemCollection*> collections;
    gather_collections(root, collections);
    const Class& type = *root.engine().find_class(request.added);
    for (SubsystemCollection* collection : collections) {
        if (collection->is_initialised() && is_named_class(collection->owner(), request.target))
            add_to(*collection, type);
    }
}

void SubsystemRequests::apply_to(SubsystemCollection& collection) {
    for (const Class* type : counts_.classes_for(collection.owner())) add_to(collection, *type);
}

void SubsystemRequests::add_to(SubsystemCollection& collection, const Class& type) {
    const Object& owner = collection.owner();
    if (const Result<void> fit = check_fit(&owner.type(), type); !fit) {
        return counts_.warn_once(owner, type, "a requested subsystem is left out: " + fit.error());
    }
    if (const Subsystem* existing = held_instance(collection, type)) {
        const bool is_from_server = existing->is_replicated() && !existing->has_authority();
        if (is_from_server || std::ranges::find(added_, existing, &Ref<Subsystem>::get) != added_.end()) return;
        return counts_.warn_once(
            owner, type,
            fmt::format(
                "{} has {} without any request, so it will keep it; give that class a should_create that returns false",
                owner.path(), type.class_name()));
    }

    prune_if_full(added_, [&] { std::erase(added_, nullptr); });
    run_callback(type, "creating it", [&] {
        const OriginScope requested(owner.engine(), Origin::automatic);
        added_.emplace_back(collection.add(type));
    });
    // Its `on_init` may have released the request.
    if (!counts_.wants(owner, type)) collection.remove(type);
}

void SubsystemRequests::remove(const Request& request) {
    if (!counts_.remove(request)) return;
    for (const Ref<Subsystem>& each : std::vector(added_)) {
        if (!each || each->holder() == nullptr || each->type().class_name() != request.added) continue;
        if (!counts_.wants(*each->outer(), each->type())) each->holder()->remove(*each);
    }
    std::erase_if(added_, [](const Ref<Subsystem>& each) { return !each || each->holder() == nullptr; });
}

}  // namespace sheaf::detail

// What a collection holds: which classes it accepts, and adding, removing and finding.

#include "base/raise.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/subsystem/subsystem_collection.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>

namespace sheaf {

Object& SubsystemCollection::owner() const {
    if (owner_ == nullptr) {
        throw std::logic_error("a collection has no owner yet in the owner's constructor; use on_begin_play");
    }
    return *owner_;
}

const Class& SubsystemCollection::class_for(const detail::ClassKey& key) const {
    return owner().class_for(key);
}

const Class& SubsystemCollection::family() const {
    return class_for(family_);
}

Subsystem* SubsystemCollection::add(const Class& type) {
    check_class(type);
    if (Subsystem* existing = instance_of(type)) return existing;
    if (!may_create(type)) return nullptr;
    Subsystem& subsystem = create(type);
    initialise(subsystem);
    return &subsystem;
}

Subsystem& SubsystemCollection::add(Subsystem& subsystem) {
    check_class(subsystem.type());
    if (subsystem.outer() != owner_) detail::raise("{} was not created inside {}", subsystem.path(), owner().path());
    if (Subsystem* existing = instance_of(subsystem.type())) {
        if (existing != &subsystem) detail::Lifecycle::mark_pending_destroy(subsystem, EndPlayReason::destroyed);
        return *existing;
    }
    if (subsystem.is_destroying()) detail::raise("{} is being destroyed, so it cannot be added", subsystem.path());
    if (!may_create(subsystem.type())) {
        detail::raise("{} is replicated, so only the authority can add it", subsystem.type().class_name());
    }
    hold(subsystem);
    initialise(subsystem);
    return subsystem;
}

bool SubsystemCollection::remove(const Class& type) {
    Subsystem* subsystem = instance_of(type);
    return subsystem != nullptr && remove(*subsystem);
}

bool SubsystemCollection::remove(Subsystem& subsystem) {
    if (subsystem.sheaf_holder_ != this || (subsystem.is_replicated() && !subsystem.has_authority())) return false;
    release(subsystem);
    return true;
}

Subsystem* SubsystemCollection::find(const Class& type) const {
    return find(type.recipe().key);
}

Subsystem* SubsystemCollection::find(const detail::ClassKey& key) const {
    Subsystem* derived = nullptr;
    for (Subsystem* member : members_) {
        if (!member->is_initialised() || is_leaving(*member) || !member->type().derives_from(key)) continue;
        if (member->type().recipe().key.id == key.id) return member;
        if (derived == nullptr) derived = member;
    }
    return derived;
}

std::vector<Subsystem*> SubsystemCollection::all() const {
    std::vector<Subsystem*> listed = active_;
    std::erase_if(listed, [this](const Subsystem* each) { return is_leaving(*each); });
    return listed;
}

bool SubsystemCollection::is_leaving(const Subsystem& subsystem) const {
    return (subsystem.sheaf_holder_ == this || !subsystem.has_authority()) && detail::state_of(subsystem).departing;
}

void SubsystemCollection::check_class(const Class& type) const {
    if (!type.derives_from(family_)) {
        detail::raise("{} does not derive from {}, so {} cannot hold it", type.class_name(), family_.name,
                      owner().path());
    }
    if (type.is_abstract()) detail::raise("{} is abstract, so {} cannot hold it", type.class_name(), owner().path());
}

bool SubsystemCollection::may_create(const Class& type) const {
    const bool comes_from_server = !owner().has_authority() && detail::Lifecycle::can_replicate(type, owner());
    return type.can_exist_here() && !comes_from_server && !owner().is_destroying();
}

bool SubsystemCollection::wants(const Class& type) const {
    if (instance_of(type) != nullptr || !may_create(type)) return false;
    const auto& model = static_cast<const Subsystem&>(*type.default_object());
    bool is_wanted = false;
    detail::run_callback(model, "should_create", [&] { is_wanted = model.should_create(owner()); });
    return is_wanted;
}

Subsystem* SubsystemCollection::instance_of(const Class& type) const {
    const auto member = std::ranges::find(members_, &type, [](const Subsystem* each) { return &each->type(); });
    return member == members_.end() ? nullptr : *member;
}

std::vector<const Class*> SubsystemCollection::concrete_classes() const {
    std::vector<const Class*> classes = owner().engine().derived_classes(family());
    std::erase_if(classes, [&](const Class* type) {
        const auto& within = type->info().within;
        return type->is_abstract() || (within && !owner().type().derives_from(*within));
    });
    return classes;
}

Subsystem& SubsystemCollection::create(const Class& type) {
    auto& subsystem = static_cast<Subsystem&>(detail::Lifecycle::create(type, owner()));
    hold(subsystem);
    return subsystem;
}

void SubsystemCollection::hold(Subsystem& subsystem) {
    subsystem.sheaf_holder_ = this;
    members_.push_back(&subsystem);
    detail::Lifecycle::replicate(subsystem);
}

void SubsystemCollection::release(Subsystem& subsystem) {
    // One that is inside its own on_init or on_uninit is finished off when that returns.
    detail::Lifecycle::mark_pending_destroy(subsystem, EndPlayReason::destroyed);
    subsystem.sheaf_holder_ = nullptr;
    std::erase(members_, &subsystem);
    uninitialise(subsystem);
    if (!subsystem.is_initialised()) detail::Lifecycle::stop(subsystem, EndPlayReason::destroyed);
}

}  // namespace sheaf

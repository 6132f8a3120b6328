#include "base/raise.hpp"
#include "base/scope_exit.hpp"
#include "save/removed_subsystems.hpp"
#include "save/save_session.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/subsystem/subsystem_collection.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <cassert>
#include <ranges>

namespace sheaf {

SubsystemCollection::SubsystemCollection(const detail::ClassKey& family) : family_(family) {
    members_.reserve(first_members_.size());
}

SubsystemCollection::~SubsystemCollection() = default;

Object& SubsystemCollection::owner() const {
    if (owner_ == nullptr) {
        throw std::logic_error("a collection has no owner yet in the owner's constructor; use on_begin_play");
    }
    return *owner_;
}

const Class& SubsystemCollection::family() const {
    return owner().engine().parts().classes.get(family_);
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
    // A save brings back only the subsystems that are in a collection.
    if (!subsystem.is_restored()) detail::note_saved_move(subsystem);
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
    for (const auto [member, type] : members_) {
        if (!type->derives_from(key) || !member->is_initialised() || is_leaving(*member)) continue;
        if (type->recipe().key.id == key.id) return member;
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
    return (subsystem.sheaf_holder_ == this || !subsystem.has_authority()) && detail::Lifecycle::is_unlisted(subsystem);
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
    const auto member = std::ranges::find(members_, &type, &Member::type);
    return member == members_.end() ? nullptr : member->instance;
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
    detail::restore_if_waiting(subsystem, [&] { hold(subsystem); });
    return subsystem;
}

Subsystem& SubsystemCollection::create_automatically(const Class& type) {
    const detail::OriginScope automatic(owner().engine(), detail::Origin::automatic);
    return create(type);
}

void SubsystemCollection::hold(Subsystem& subsystem) {
    assert(subsystem.sheaf_holder_ == nullptr && subsystem.outer() == owner_);
    subsystem.sheaf_holder_ = this;
    members_.push_back({&subsystem, &subsystem.type()});
    detail::forget_removals(owner(), [&](const Class& type) { return &type == &subsystem.type(); });
    detail::Lifecycle::replicate(subsystem);
}

void SubsystemCollection::adopt(Subsystem& subsystem) {
    if (subsystem.sheaf_holder_ != nullptr || subsystem.is_destroying()) return;
    // One from the server stays until replication ends it, since after a move it may still have calls to run.
    if (Subsystem* held = instance_of(subsystem.type()); held != nullptr && !held->net_guid()) release(*held);
    hold(subsystem);
    initialise(subsystem);
}

void SubsystemCollection::release(Subsystem& subsystem) {
    // If it is inside its own `on_init` or `on_uninit`, it is uninitialised when that returns.
    detail::Lifecycle::mark_pending_destroy(subsystem, EndPlayReason::destroyed);
    subsystem.sheaf_holder_ = nullptr;
    std::erase_if(members_, [&](const Member& each) { return each.instance == &subsystem; });
    if (initialised_ && detail::is_removal_saved(subsystem) && wants(subsystem.type()))
        detail::save_removal(owner(), subsystem.type());
    uninitialise(subsystem);
    if (!subsystem.is_initialised()) detail::Lifecycle::stop(subsystem, EndPlayReason::destroyed);
}

Result<void> SubsystemCollection::check_transfer(const Subsystem& subsystem) const {
    if (instance_of(subsystem.type()) != nullptr) return Error{"that already has a " + subsystem.type().class_name()};
    const detail::SubsystemPhase phase = subsystem.sheaf_phase_;
    if (phase == detail::SubsystemPhase::initialising || phase == detail::SubsystemPhase::uninitialising)
        return Error{"its on_init or on_uninit is running"};
    return {};
}

void SubsystemCollection::transfer(Subsystem& subsystem, SubsystemCollection& target) {
    assert(subsystem.sheaf_holder_ == this && subsystem.outer() == target.owner_);
    std::erase_if(members_, [&](const Member& each) { return each.instance == &subsystem; });
    subsystem.sheaf_holder_ = &target;
    target.members_.push_back({&subsystem, &subsystem.type()});
    detail::forget_removals(target.owner(), [&](const Class& type) { return &type == &subsystem.type(); });
    if (initialised_ && detail::is_removal_saved(subsystem) && wants(subsystem.type()))
        detail::save_removal(owner(), subsystem.type());
    if (std::erase(active_, &subsystem) == 0) return;
    target.active_.push_back(&subsystem);
    if (subsystem.tick_interval()) target.request_ticks();
}

void SubsystemCollection::announce_added(Subsystem& subsystem) {
    if (std::exchange(subsystem.sheaf_is_added_, true)) return;
    detail::run_callback(subsystem, "a handler of its addition", [&] { added.emit(subsystem); });
}

void SubsystemCollection::announce_removed(Subsystem& subsystem) {
    if (!std::exchange(subsystem.sheaf_is_added_, false)) return;
    detail::run_callback(subsystem, "a handler of its removal", [&] { removed.emit(subsystem); });
}

void SubsystemCollection::init() {
    if (!initialised_) init(concrete_classes());
}

void SubsystemCollection::init(std::span<const Class* const> classes) {
    for (const Class* type : classes) {
        if (type == nullptr) detail::raise("{} cannot be initialised with a null class", owner().path());
        check_class(*type);
    }
    if (initialised_ || owner().is_destroying()) return;
    for (const Class* type : classes) {
        if (!detail::has_saved_removal(owner(), *type) && wants(*type))
            detail::run_callback(*type, "creating it", [&] { create_automatically(*type); });
    }
    owner().engine().parts().collection_starting.emit(*this);
    // Sort by the class list, so that the order is the same on a client, where some members arrive by replication.
    std::ranges::stable_sort(
        members_, {}, [&](const Member& member) { return std::ranges::find(classes, member.type) - classes.begin(); });
    initialised_ = true;
    for (const Member& member : std::vector(members_.begin(), members_.end())) initialise(*member.instance);
}

void SubsystemCollection::add_from(const Object& package) {
    if (!initialised_) return;
    for (const Class* type : concrete_classes()) {
        if (type->outer() == &package && !detail::has_saved_removal(owner(), *type) && wants(*type))
            detail::run_callback(*type, "creating it", [&] { create_automatically(*type); });
    }
    for (const Member& member : std::vector(members_.begin(), members_.end())) initialise(*member.instance);
}

void SubsystemCollection::remove_from(const Object& package) {
    for (Subsystem* member : teardown_order()) {
        if (member->sheaf_holder_ == this && member->type().outer() == &package) release(*member);
    }
    // They come anew with their module, unless that is only being reloaded.
    if (!owner().engine().is_reloading())
        detail::forget_removals(owner(), [&](const Class& type) { return type.outer() == &package; });
}

std::vector<Subsystem*> SubsystemCollection::teardown_order() const {
    std::vector<Subsystem*> order(active_.rbegin(), active_.rend());
    for (const Member& member : members_ | std::views::reverse) {
        if (member.instance->sheaf_phase_ < detail::SubsystemPhase::active) order.push_back(member.instance);
    }
    return order;
}

void SubsystemCollection::uninit() {
    // The next `init` starts afresh.
    if (initialised_ && !owner().is_destroying())
        detail::forget_removals(owner(), [](const Class& /*type*/) { return true; });
    initialised_ = false;
    for (Subsystem* member : teardown_order()) {
        // A callback may have removed it, or initialised the collection again.
        if (initialised_ || member->sheaf_holder_ != this) continue;
        if (member->is_replicated() && !member->has_authority())
            uninitialise(*member);
        else
            release(*member);
    }
}

void SubsystemCollection::initialise(Subsystem& subsystem) {
    if (!initialised_ || subsystem.sheaf_holder_ != this || subsystem.is_initialised()) return;
    subsystem.sheaf_phase_ = detail::SubsystemPhase::initialising;
    initialising_.push_back(&subsystem);
    detail::Lifecycle::advance_init_generation(subsystem);
    detail::run_callback(subsystem, "on_init", [&] {
        const detail::InitScope init(subsystem);
        subsystem.on_init();
    });
    assert(initialising_.back() == &subsystem);
    initialising_.pop_back();
    subsystem.sheaf_phase_ = detail::SubsystemPhase::active;
    active_.push_back(&subsystem);
    subsystem.sheaf_restart_ticking();
    announce_added(subsystem);
    // A handler may have moved it to another collection.
    if (subsystem.sheaf_holder_ == this ? !initialised_ : subsystem.sheaf_holder_ == nullptr)
        return uninitialise(subsystem);
    detail::Lifecycle::start(subsystem);
    if (subsystem.is_initialised()) detail::Lifecycle::init_collection(subsystem);
}

void SubsystemCollection::uninitialise(Subsystem& subsystem) {
    if (subsystem.sheaf_phase_ != detail::SubsystemPhase::active) return;
    subsystem.sheaf_phase_ = detail::SubsystemPhase::uninitialising;
    if (SubsystemCollection* nested = subsystem.owned_collection()) nested->uninit();
    detail::run_callback(subsystem, "on_uninit", [&] { subsystem.on_uninit(); });
    detail::Lifecycle::advance_init_generation(subsystem);
    subsystem.sheaf_phase_ = detail::SubsystemPhase::held;
    std::erase(active_, &subsystem);
    announce_removed(subsystem);
}

Subsystem* SubsystemCollection::require(const Class& type) {
    if (!type.derives_from(family_)) check_class(type);
    // A sibling that came in the same bunch may not have joined yet.
    detail::for_each_inner(owner(), [&](Object& sibling) {
        if (sibling.is_a(type) && instance_of(sibling.type()) == nullptr) detail::Lifecycle::announce(sibling);
    });

    Subsystem* sibling = instance_of(type);
    if (sibling == nullptr) {
        const auto derived =
            std::ranges::find_if(members_, [&](const Member& each) { return each.instance->is_a(type); });
        if (derived != members_.end())
            sibling = derived->instance;
        else if (!type.is_abstract() && wants(type))
            sibling = &create_automatically(type);
        else
            return nullptr;
    }
    if (const auto first = std::ranges::find(initialising_, sibling); first != initialising_.end()) {
        std::string cycle;
        std::for_each(first, initialising_.end(),
                      [&](const Subsystem* each) { cycle += each->type().class_name() + " -> "; });
        detail::raise<std::logic_error>("subsystems of {} require one another: {}{}", owner().path(), cycle,
                                        sibling->type().class_name());
    }
    initialise(*sibling);
    return sibling;
}

void SubsystemCollection::tick() {
    if (ticking_) return;
    ticking_ = true;
    const detail::ScopeExit finish([this] { ticking_ = false; });
    tick_order_ = active_;
    for (Subsystem* subsystem : tick_order_) {
        if (subsystem->sheaf_phase_ == detail::SubsystemPhase::active && !subsystem->is_destroying())
            subsystem->sheaf_tick_if_due();
    }
}

void SubsystemCollection::request_ticks() {
    if (!automatic_ || std::exchange(listed_, true)) return;
    owner().engine().parts().ticks.add(owner(), detail::TickList::Target::collection, [](Object& object) {
        SubsystemCollection& self = *object.owned_collection();
        self.tick();
        self.listed_ =
            std::ranges::any_of(self.active_, [](const Subsystem* each) { return each->tick_interval().has_value(); });
        return self.listed_;
    });
}

}  // namespace sheaf

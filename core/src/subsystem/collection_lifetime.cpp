// When a collection's subsystems are initialised, ticked and uninitialised.

#include "base/raise.hpp"
#include "base/scope_exit.hpp"
#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>

#include <algorithm>
#include <iterator>

namespace sheaf {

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
        if (wants(*type)) detail::run_callback(*type, "creating it", [&] { create(*type); });
    }
    owner().engine().parts().collection_starting.emit(*this);
    // The list decides the order, so that it is the same where some of them came by replication.
    std::ranges::stable_sort(members_, {}, [&](const Subsystem* member) {
        return std::ranges::find(classes, &member->type()) - classes.begin();
    });
    initialised_ = true;
    for (Subsystem* member : std::vector(members_)) initialise(*member);
}

void SubsystemCollection::add_from(const Object& package) {
    if (!initialised_) return;
    for (const Class* type : concrete_classes()) {
        if (type->outer() == &package && wants(*type))
            detail::run_callback(*type, "creating it", [&] { create(*type); });
    }
    for (Subsystem* member : std::vector(members_)) initialise(*member);
}

void SubsystemCollection::remove_from(const Object& package) {
    for (Subsystem* member : teardown_order()) {
        if (member->sheaf_holder_ == this && member->type().outer() == &package) release(*member);
    }
}

std::vector<Subsystem*> SubsystemCollection::teardown_order() const {
    std::vector<Subsystem*> order(active_.rbegin(), active_.rend());
    std::ranges::copy_if(members_.rbegin(), members_.rend(), std::back_inserter(order),
                         [](const Subsystem* member) { return member->sheaf_phase_ < detail::SubsystemPhase::active; });
    return order;
}

void SubsystemCollection::uninit() {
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
    ++detail::state_of(subsystem).init;
    detail::run_callback(subsystem, "on_init", [&] { subsystem.on_init(); });
    initialising_.pop_back();
    subsystem.sheaf_phase_ = detail::SubsystemPhase::active;
    active_.push_back(&subsystem);
    subsystem.sheaf_restart_ticking();

    detail::run_callback(subsystem, "a handler of its addition", [&] { added.emit(subsystem); });
    if (!initialised_ || subsystem.sheaf_holder_ != this) return uninitialise(subsystem);
    detail::Lifecycle::start(subsystem);
    if (subsystem.is_initialised()) detail::Lifecycle::init_collection(subsystem);
}

void SubsystemCollection::uninitialise(Subsystem& subsystem) {
    if (subsystem.sheaf_phase_ != detail::SubsystemPhase::active) return;
    subsystem.sheaf_phase_ = detail::SubsystemPhase::uninitialising;
    if (SubsystemCollection* nested = subsystem.owned_collection()) nested->uninit();
    detail::run_callback(subsystem, "on_uninit", [&] { subsystem.on_uninit(); });
    ++detail::state_of(subsystem).init;
    subsystem.sheaf_phase_ = detail::SubsystemPhase::held;
    std::erase(active_, &subsystem);
    detail::run_callback(subsystem, "a handler of its removal", [&] { removed.emit(subsystem); });
}

Subsystem* SubsystemCollection::require(const Class& type) {
    if (!type.derives_from(family_)) check_class(type);
    // A sibling that came in the same bunch may not have joined yet.
    detail::for_each_inner(owner(), [&](Object& sibling) {
        if (sibling.is_a(type) && instance_of(sibling.type()) == nullptr) detail::Lifecycle::announce(sibling);
    });

    Subsystem* sibling = instance_of(type);
    if (sibling == nullptr) {
        const auto derived = std::ranges::find_if(members_, [&](const Subsystem* each) { return each->is_a(type); });
        if (derived != members_.end())
            sibling = *derived;
        else if (!type.is_abstract() && wants(type))
            sibling = &create(type);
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
    owner().engine().parts().ticks.add(owner(), detail::TickList::Target::collection);
}

bool SubsystemCollection::wants_ticks() const {
    return std::ranges::any_of(active_, [](const Subsystem* each) { return each->tick_interval().has_value(); });
}

}  // namespace sheaf

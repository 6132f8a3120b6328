#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/profiler.hpp>
#include <sheaf/core/subsystem/subsystem.hpp>
#include <sheaf/core/world/actor.hpp>

namespace sheaf::detail {
namespace {

bool has_entry(const Object& object) {
    return object.is_a<Subsystem>() || object.owned_collection() != nullptr;
}

}  // namespace

void Profiler::set_clock(Clock clock) {
    is_on_ = clock != nullptr;
    // Callbacks that are running still need it.
    if (is_on_) clock_ = clock;
}

void Profiler::reset(const Engine& engine) {
    for (auto& [names, entry] : entries_) entry = {entry.manager, entry.subsystem};
    for (const Package* package : engine.packages()) add_entries_in(*package);
}

void Profiler::add_entries_in(const Object& object) {
    if (NetView(object).is_class_default()) return;
    if (has_entry(object) && object.type().outer() != object.engine().outer()) entry_for(object);
    for_each_inner(object, [this](const Object& inner) { add_entries_in(inner); });
}

ProfileEntry& Profiler::entry_for(const Object& object) {
    const Object* payer = &object;
    while (payer != nullptr && !has_entry(*payer) && !payer->is_a<Actor>()) payer = payer->outer();
    if (payer == nullptr || NetView(*payer).is_class_default()) payer = &object.engine();
    const Class* subsystem = payer->is_a<Subsystem>() ? &payer->type() : nullptr;
    const Class& manager = (subsystem != nullptr ? payer->outer() : payer)->type();

    ProfileEntry*& known =
        by_serials_[{Lifecycle::serial(manager), subsystem != nullptr ? Lifecycle::serial(*subsystem) : 0}];
    if (known != nullptr) return *known;
    const ProfileEntry fresh{manager.class_name(), subsystem != nullptr ? subsystem->class_name() : ""};
    known = &entries_.try_emplace({fresh.manager, fresh.subsystem}, fresh).first->second;
    return *known;
}

void Profiler::charge_running() {
    const Seconds now = clock_();
    if (!running_.empty()) running_.back()->time += now - charged_until_;
    charged_until_ = now;
}

void Profiler::enter(const Object& object) {
    ProfileEntry& entry = entry_for(object);
    charge_running();
    running_.push_back(&entry);
}

void Profiler::leave() {
    charge_running();
    running_.pop_back();
}

std::vector<ProfileEntry> Profiler::entries() const {
    std::vector<ProfileEntry> all;
    all.reserve(entries_.size());
    for (const auto& [names, entry] : entries_) all.push_back(entry);
    return all;
}

Profiler& profiler_of(const Engine& engine) {
    return engine.parts().profiler;
}

}  // namespace sheaf::detail

#include "object/readiness.hpp"

#include "world/engine_parts.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/run_callback.hpp>
#include <sheaf/core/detail/world_access.hpp>

#include <algorithm>
#include <numeric>

namespace sheaf::detail {
namespace {

constexpr std::size_t most_swept_in_a_run = 256;

void for_each_in_subtree(Object& object, FunctionRef<void(Object&)> visit) {
    visit(object);
    for_each_inner(object, [&](Object& inner) { for_each_in_subtree(inner, visit); });
}

}  // namespace

Readiness::Key Readiness::key_of(const Object& object) {
    const Object* actor = object.is_a<Actor>() ? &object : object.find_outer<Actor>();
    return {actor != nullptr ? Lifecycle::serial(*actor) : 0, Lifecycle::serial(object)};
}

void Readiness::add(Object& object) {
    if (const std::size_t count = object.type().info().ready_hooks.size(); count > 0) {
        Waiting& entry = waiting_[key_of(object)] = {&object, std::vector<std::size_t>(count)};
        std::iota(entry.hooks.begin(), entry.hooks.end(), 0);
    }
    note_change(object);
}

void Readiness::remove(const Object& object) {
    if (!has_waiting()) return;
    waiting_.erase(key_of(object));
    wake(object, true);
}

void Readiness::move(Object& object, FunctionRef<void()> relink) {
    if (!has_waiting()) return relink();
    std::vector<Waiting> moving;
    for_each_in_subtree(object, [&](const Object& each) {
        if (auto entry = waiting_.extract(key_of(each))) moving.push_back(std::move(entry.mapped()));
    });
    wake(object, true);
    relink();
    for (Waiting& each : moving) waiting_[key_of(*each.object)] = std::move(each);
    wake(object, true);
}

void Readiness::note_write(const Object& object, std::size_t property) {
    const bool is_transform = property < transform_properties && object.is_a<Actor>();
    const bool is_smoothing_mark = object.type().info().properties[property].slot == nullptr;
    if (!is_smoothing_mark) wake(object, !is_transform);
}

void Readiness::wake(const Object& object, bool concerns_others) {
    if (concerns_others) left_to_sweep_ = waiting_.size();
    const std::uint64_t actor = key_of(object).first;
    const auto first = waiting_.lower_bound({actor, 0});
    if (first != waiting_.end() && first->first.first == actor) woken_actors_.insert(actor);
}

std::set<Readiness::Key> Readiness::take_due() {
    std::set<Key> due;
    for (const std::uint64_t actor : std::exchange(woken_actors_, {})) {
        for (auto each = waiting_.lower_bound({actor, 0}); each != waiting_.end() && each->first.first == actor; ++each)
            due.insert(each->first);
    }
    left_to_sweep_ = std::min(left_to_sweep_, waiting_.size());
    for (std::size_t swept = 0; left_to_sweep_ > 0 && swept < most_swept_in_a_run; --left_to_sweep_, ++swept) {
        const auto next = waiting_.upper_bound(last_swept_);
        last_swept_ = (next != waiting_.end() ? next : waiting_.begin())->first;
        due.insert(last_swept_);
    }
    return due;
}

void Readiness::run() {
    // One callback may be what another waits for.
    for (bool has_run_any = true; has_run_any;) {
        has_run_any = false;
        for (const Key& key : take_due()) has_run_any = check(key) || has_run_any;
    }
}

bool Readiness::check(const Key& key) {
    auto entry = waiting_.find(key);
    if (entry == waiting_.end() || entry->second.object->is_destroying()) return false;
    Object& object = *entry->second.object;
    for (const std::size_t index : std::vector(entry->second.hooks)) {
        const ReadyHook& hook = object.type().info().ready_hooks[index];
        bool holds = false;
        run_callback(object, "a condition of on_ready", [&] {
            holds = std::ranges::all_of(hook.conditions, [&](auto condition) { return condition(object); });
        });
        entry = waiting_.find(key);
        if (entry == waiting_.end()) break;
        if (!holds) continue;

        std::erase(entry->second.hooks, index);
        if (entry->second.hooks.empty()) waiting_.erase(entry);
        run_callback(object, "on_ready", [&] { hook.run(object); });
        // The object's other callbacks get their turn in the next round, since this one may have moved or ended it.
        note_change(object);
        return true;
    }
    return false;
}

void run_ready_callbacks(const Engine& engine) {
    if (Readiness& readiness = engine.parts().readiness; readiness.has_waiting()) readiness.run();
}

void note_target_changed(const Object& object) {
    object.engine().parts().readiness.note_change(object);
}

}  // namespace sheaf::detail

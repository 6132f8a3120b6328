#include "proxy/arrivals.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/world_access.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

/// Empties the list into `action`.
template <class Item, class Action>
void drain(std::vector<Item>& items, const Action& action) {
    std::ranges::reverse(items);
    while (!items.empty()) {
        Item item = std::move(items.back());
        items.pop_back();
        action(item);
    }
}

Actor* actor_of(const AnchorPtr& anchor) {
    return cast<Actor>(anchor.object());
}

}  // namespace

std::string Arrivals::run(std::uint64_t tick) {
    tick_ = tick;
    start_created();
    follow_targets();
    drain(changed_hands_, [](const AnchorPtr& each) {
        if (Actor* actor = actor_of(each)) ActorAccess::tell_ownership_changed(*actor);
    });
    drain(calls_, [&](PendingCall& pending) { run_call(pending); });
    drain(left_, [](const AnchorPtr& each) {
        if (Actor* actor = actor_of(each)) ActorAccess::tell_left_relevance(*actor);
    });
    drain(removals_, [&](const Removal& removal) {
        Object* object = removal.object.object();
        if (object == nullptr) return;
        if (trace_ != nullptr) report_destroyed(*object, true);
        Lifecycle::doom_from_replication(*object, removal.reason);
    });
    Lifecycle::free_doomed(engine_);
    follow_targets();
    return std::exchange(problem_, {});
}

void Arrivals::start_created() {
    // A newcomer pushes the old instance of its class out of the collection, so it waits for that one's calls.
    std::vector<AnchorPtr> successors;
    std::size_t calls_first = 0;
    for (AnchorPtr& each : created_) {
        const std::size_t count = calls_through_predecessor(each.object());
        if (count > 0) successors.push_back(std::exchange(each, {}));
        calls_first = std::max(calls_first, count);
    }
    start_all(created_);
    for (PendingCall& pending : std::span(calls_).first(calls_first)) {
        const auto successor = std::ranges::find(successors, pending.target.object(), &AnchorPtr::object);
        if (successor != successors.end()) {
            std::vector<AnchorPtr> target{std::exchange(*successor, {})};
            start_all(target);
        }
        run_call(pending);
    }
    start_all(successors);
}

std::size_t Arrivals::calls_through_predecessor(const Object* newcomer) const {
    if (calls_.empty() || cast<Subsystem>(newcomer) == nullptr) return 0;
    for (std::size_t count = calls_.size(); count > 0; --count) {
        const Object* target = calls_[count - 1].target.object();
        if (target != nullptr && &target->type() == &newcomer->type() && target->outer() == newcomer->outer() &&
            target->net_guid() < newcomer->net_guid())
            return count;
    }
    return 0;
}

void Arrivals::start_all(std::vector<AnchorPtr>& objects) {
    // All join their collections before any begins play, so that a Manager starts with its subsystems at hand.
    for (const AnchorPtr& each : objects) {
        if (each.object() != nullptr) Lifecycle::announce(*each.object());
    }
    drain(objects, [&](const AnchorPtr& each) {
        if (each.object() == nullptr) return;
        report("created_from_replication", *each.object());
        Lifecycle::start(*each.object());
    });
}

void Arrivals::run_call(PendingCall& pending) {
    Object* target = std::exchange(pending.target, {}).object();
    if (target == nullptr || state_of(*target).stopping) return;
    const std::vector<Rpc>& rpcs = target->type().info().rpcs;
    if (pending.call.rpc >= rpcs.size() || rpcs[pending.call.rpc].kind == RpcKind::server) {
        problem_ = "it called an RPC that " + target->type().class_name() + " does not have for clients";
        return;
    }
    const Rpc& rpc = rpcs[pending.call.rpc];
    rpc.type->with_temporary([&](void* arguments) {
        const std::string problem = decode_blob(
            pending.call.arguments, [&](NetGuid guid) { return guids_.target(guid); }, *rpc.type, arguments);
        if (problem.empty())
            detail::run_call(*target, rpc, arguments);
        else
            problem_ = "it sent bad arguments to " + target->type().class_name() + "." + rpc.name + ": " + problem;
    });
}

void Arrivals::follow_targets() {
    writer_.follow_targets([&](const Replica& holder, const Property& property, NetGuid target) {
        if (trace_ == nullptr) return;
        trace_->event(tick_, "reference_resolved",
                      {{"guid", {holder.guid.value}}, {"property", {property.name}}, {"target", {target.value}}});
    });
    writer_.notify();
}

void Arrivals::report_destroyed(const Object& object, bool is_outermost) const {
    if (!object.is_replicated()) return;
    for_each_inner_reversed(object, [&](const Object& inner) { report_destroyed(inner, false); });
    if (is_outermost || !state_of(object).has_stable_name()) report("destroyed_from_replication", object);
}

void Arrivals::report(std::string_view event, const Object& object) const {
    if (trace_ == nullptr) return;
    const auto* subsystem = cast<Subsystem>(&object);
    const SubsystemCollection* holder = subsystem != nullptr ? subsystem->holder() : nullptr;
    trace_->event(tick_, event,
                  {{"guid", {object.net_guid().value}},
                   {"class", {object.type().class_name()}},
                   {"outer", {object.outer()->net_guid().value}},
                   {"collection", holder != nullptr ? Value{holder->owner().net_guid().value} : Value{}}});
}

}  // namespace sheaf::detail

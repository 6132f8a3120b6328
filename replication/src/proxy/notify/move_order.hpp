#pragma once

#include "proxy/notify/step.hpp"

#include <cstddef>
#include <span>
#include <unordered_set>
#include <vector>

namespace sheaf::detail {

/// Reorders the steps of an update that involves a move.
///
/// Each bunch lists its own actor's begins and ends in the server's order, and without moves that is all the order
/// that they need. A move makes the steps of one bunch concern objects in another bunch's actor, and nothing orders
/// those. The rule is that steps keep their order, except where an object would otherwise end, or run a call, before
/// the begins that it depends on. Four cases force that:
///
/// 1. A Manager moves, and brings along a subsystem that the server has replaced since. The end of that stray is queued
///    last. But a subsystem ends its predecessor as it joins, which would skip that one's calls. So the stray's end
///    goes just before its successor's begin. The same holds if the first actor's bunch removes that subsystem, since
///    the bunch may come second.
/// 2. A bag passes through two actors, and gains an item in the second. The first actor's bunch has queued the bag's
///    end by the time that the second's queues the item's begin. Moves within one actor can do the same. So an end goes
///    after the last begin inside its object.
/// 3. A sword is called in a chest, and moves on to a rack. An end among either actor's steps may make the chest's
///    calls run early, and those concern both. So the actors that may run calls early go after all others, and of them
///    the last are those that carry a call on an object in another.
/// 4. An item in a bag is called and destroyed. The bag moves on, and gains another item. The first actor's bunch makes
///    the old item as a *guest* in the bag, perhaps after the second's has queued the new item's begin. So a guest
///    begins ahead of the siblings that the server made after it, and case 1 holds for all subsystems beside it.
class MoveOrder {
public:
    using Objects = std::unordered_set<const Object*>;

    explicit MoveOrder(std::vector<Step>& steps) : steps_(steps) {}

    /// The steps from `first_stray` on are the ends of strays. `senders` are the heads of the channels that carry a
    /// call whose target is in another actor.
    void arrange(std::size_t first_stray, const Objects& guests, std::span<const Object* const> moved,
                 const Objects& senders);

private:
    void begin_guests_before_younger(const Objects& guests);
    /// Concerns strays, and the subsystems of `hosts` and of their default subobjects.
    void end_before_successors(std::size_t first_stray, const Objects& hosts);
    void end_after_inners_begin();
    void put_early_calls_last(const Objects& senders);

    std::vector<Step>& steps_;
};

}  // namespace sheaf::detail

#include "proxy/notify/pending_moves.hpp"

#include "proxy/notify/call_copies.hpp"
#include "values/object_lookup.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>

#include <utility>

namespace sheaf::detail {
namespace {

/// The object itself, or for a default subobject the outer along with which it moves.
template <class Held>
Held& nearest_movable(Held& object) {
    const bool is_fixed = NetView(object).has_stable_name() && object.outer()->is_replicated();
    return is_fixed ? nearest_movable<Held>(*object.outer()) : object;
}

}  // namespace

void PendingMoves::claim(Object& object, std::uint64_t serial) {
    if (!claims_.insert_or_assign(&object, serial).second) return;
    claimed_.push_back(&object);
    for_each_inner(object, [&](const Object& inner) { closing_.erase(&inner); });
    // One that the game has yet to hear of just begins in its new place.
    if (NetView(object).is_unannounced()) return;
    places_.emplace(&object, moves_.size());
    places_.emplace(object.outer(), moves_.size());
    moves_.push_back({&object, object.outer()});
}

void PendingMoves::note_closing(const Object& object, const Object* head) {
    if (!claims_.empty() && &channel_head_of(object) == head) closing_.insert(&object);
}

std::unordered_set<const Object*> PendingMoves::guests() const {
    std::unordered_set<const Object*> unclaimed = guests_;
    std::erase_if(unclaimed, [&](const Object* each) { return claims_.contains(each); });
    return unclaimed;
}

bool PendingMoves::cancels(const Step& step) const {
    const auto claim = claims_.find(step.object.object());
    return claim != claims_.end() && step.serial < claim->second;
}

std::unordered_set<const Object*> PendingMoves::find_ending(std::span<const Step> steps) const {
    std::unordered_set<const Object*> ending;
    for (const Step& step : steps) {
        if (step.end && !cancels(step)) ending.insert(step.object.object());
    }
    return ending;
}

bool PendingMoves::has_ended_with_actor(const Object& object) const {
    const Object& movable = nearest_movable(object);
    const Object& head = channel_head_of(object);
    const bool was_brought = NetView(movable).is_unannounced() || claims_.contains(&movable);
    return was_brought && !guests_.contains(&movable) && replica_of(head) == nullptr && !out_of_view_.contains(&head);
}

void PendingMoves::select(CallCopies& copies, std::span<const Step> steps, std::span<const AnchorPtr> left_relevance) {
    for (const AnchorPtr& each : left_relevance) out_of_view_.insert(each.object());
    const std::unordered_set<const Object*> ending = find_ending(steps);
    copies.keep_only([&](Object& object) {
        if (replica_of(object) != nullptr) return false;
        for (const Object* each = &object; each->is_replicated(); each = each->outer()) {
            if (ending.contains(each)) return true;
        }
        if (has_ended_with_actor(object)) return false;
        left_.push_back(&nearest_movable(object));
        return true;
    });
}

std::size_t PendingMoves::revise(std::vector<Step>& steps, std::vector<Step>& closings, GuidTable& guids,
                                 ReplicaWriter& writer) const {
    std::unordered_set<const Object*> ending = find_ending(steps);
    std::erase_if(steps, [&](const Step& step) { return cancels(step); });
    const std::size_t first_stray = steps.size();
    for_each_stray([&](Object& stray) {
        if (ending.contains(&stray) || writer.is_lingering(stray)) return;
        if (NetView(stray).has_stable_name() && !destroyed_.contains(&stray)) return writer.reset(stray);
        guids.expect_return_of_all(stray);
        steps.push_back({.object = AnchorPtr::of(&stray), .end = EndPlayReason::irrelevant});
        ending.insert(&stray);
    });
    std::erase_if(closings, [&](const Step& step) { return cancels(step) || ending.contains(step.object.object()); });
    for (Step& step : steps) {
        if (!step.end) continue;
        // The actor that it went to closes with the world, and such a close has no state that could claim it.
        if (has_travel_ && taken_away_.contains(step.object.object())) step.end = EndPlayReason::travel;
        if (!destroyed_.contains(step.object.object())) continue;
        step.end = EndPlayReason::destroyed;
        guids.expect_return(step.object.object()->net_guid(), false);
    }
    return first_stray;
}

void PendingMoves::for_each_stray(FunctionRef<void(Object&)> visit_stray) const {
    for (Object* each : left_) {
        if (each->is_replicated() && each->outer()->is_replicated() && replica_of(*each) == nullptr &&
            !has_ended_with_actor(*each))
            visit_stray(*each);
    }
    std::unordered_set<const Object*> seen;
    for (std::vector<const Object*> outers(claimed_.rbegin(), claimed_.rend()); !outers.empty();) {
        const Object* outer = outers.back();
        outers.pop_back();
        if (!seen.insert(outer).second) continue;
        for_each_inner(*outer, [&](Object& inner) {
            if (!inner.is_replicated()) return;
            if (replica_of(inner) == nullptr && !closing_.contains(&inner)) visit_stray(inner);
            if (NetView(inner).has_stable_name()) outers.push_back(&inner);
        });
    }
}

void PendingMoves::announce(Move& move) {
    Object* object = std::exchange(move.object, nullptr);
    if (object != nullptr && object->outer() != move.previous_outer)
        Lifecycle::announce_move(*object, *move.previous_outer);
}

void PendingMoves::announce_inside(const Object& ending) {
    if (moves_.empty()) return;
    for (auto [place, end] = places_.equal_range(&ending); place != end; ++place) announce(moves_[place->second]);
    for_each_inner(ending, [&](const Object& inner) { announce_inside(inner); });
}

void PendingMoves::finish() {
    has_travel_ = false;
    if (empty() && out_of_view_.empty()) return;
    for (Move& move : moves_) announce(move);
    *this = {};
}

}  // namespace sheaf::detail

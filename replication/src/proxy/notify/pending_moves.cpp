#include "proxy/notify/pending_moves.hpp"

#include "values/object_lookup.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>

#include <utility>

namespace sheaf::detail {

void PendingMoves::claim(Object& object, std::uint64_t serial) {
    if (!claims_.insert_or_assign(&object, serial).second) return;
    search_for_strays(object);
    // One that the game has yet to hear of just begins in its new place.
    if (NetView(object).is_unannounced()) return;
    places_.emplace(&object, moves_.size());
    places_.emplace(object.outer(), moves_.size());
    moves_.push_back({&object, object.outer()});
}

void PendingMoves::search_for_strays(Object& outer) {
    to_search_.push_back(&outer);
    for_each_inner(outer, [&](const Object& inner) { closing_.erase(&inner); });
}

void PendingMoves::note_closing(const Object& object, const Object* head) {
    if (!to_search_.empty() && &channel_head_of(object) == head) closing_.insert(&object);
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

Result<> PendingMoves::apply_copies(std::span<const Step> steps, ReplicaWriter& writer) {
    if (copies_.empty()) return {};
    const std::unordered_set<const Object*> ending = find_ending(steps);
    Result<> status;
    for (const auto& [object, values] : copies_) {
        if (replica_of(*object) != nullptr || claims_.contains(object)) continue;
        // One that was made for the sake of other calls may be the newer. One that a close has brought is not.
        if (NetView(*object).is_unannounced() && ending.contains(object)) continue;
        left_.push_back(object);
        if (Result<> applied = writer.apply_last_values(*object, values); !applied) status = std::move(applied);
    }
    return status;
}

std::size_t PendingMoves::revise(std::vector<Step>& steps, std::vector<Step>& closings, GuidTable& guids,
                                 ReplicaWriter& writer) const {
    std::unordered_set<const Object*> ending = find_ending(steps);
    std::erase_if(steps, [&](const Step& step) { return cancels(step); });
    const std::size_t first_stray = steps.size();
    for_each_stray([&](Object& stray) {
        if (ending.contains(&stray)) return;
        if (NetView(stray).has_stable_name() && !destroyed_.contains(&stray)) return writer.reset(stray);
        guids.expect_return_of_all(stray);
        steps.push_back({.object = AnchorPtr::of(&stray), .end = EndPlayReason::irrelevant});
        ending.insert(&stray);
    });
    std::erase_if(closings, [&](const Step& step) { return cancels(step) || ending.contains(step.object.object()); });
    for (Step& step : steps) {
        if (!step.end || !destroyed_.contains(step.object.object())) continue;
        step.end = EndPlayReason::destroyed;
        guids.expect_return(step.object.object()->net_guid(), false);
    }
    return first_stray;
}

void PendingMoves::for_each_stray(FunctionRef<void(Object&)> visit_stray) const {
    for (Object* each : left_) {
        if (each->is_replicated() && each->outer()->is_replicated() && replica_of(*each) == nullptr) visit_stray(*each);
    }
    std::unordered_set<const Object*> seen;
    for (std::vector<Object*> outers(to_search_.rbegin(), to_search_.rend()); !outers.empty();) {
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
    if (empty()) return;
    for (Move& move : moves_) announce(move);
    *this = {};
}

}  // namespace sheaf::detail

#include "proxy/notify/pending_moves.hpp"

#include "proxy/apply/replica.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_view.hpp>

#include <utility>

namespace sheaf::detail {

void PendingMoves::claim(Object& object, std::uint64_t order) {
    if (!claims_.insert_or_assign(&object, order).second) return;
    note_passing(object);
    // One that the game has yet to hear of just begins in its new place.
    if (NetView(object).is_unannounced()) return;
    places_.emplace(&object, moves_.size());
    places_.emplace(object.outer(), moves_.size());
    moves_.push_back({&object, object.outer()});
}

void PendingMoves::note_passing(Object& object) {
    to_search_.push_back(&object);
    for_each_inner(object, [&](const Object& inner) { closing_.erase(&inner); });
}

bool PendingMoves::cancels(const Object& object, std::uint64_t order) const {
    const auto claim = claims_.find(&object);
    return claim != claims_.end() && order < claim->second;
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

#pragma once

#include "proxy/apply/replica.hpp"
#include "proxy/notify/step.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/object/object.hpp>

#include <cstdint>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace sheaf::detail {

class CallCopies;

/// The subobjects that one update has moved, until their callbacks have run.
///
/// A move between actors is a removal in one bunch and a creation in another, in either order. The creation *claims*
/// the object that the client holds, which cancels what earlier bunches of the update had in store for it.
///
/// A *stray* is an object that no channel holds any more, and that no bunch has removed where it is. It has come along
/// inside a moved object although the server does not show it there, or has left an actor whose channel has closed.
class PendingMoves {
public:
    [[nodiscard]] bool empty() const {
        return claims_.empty() && left_.empty() && taken_away_.empty() && !needs_reordering_;
    }

    /// Call it before the object gets its new outer. It cancels the object's steps that have a lower `serial`.
    void claim(Object& object, std::uint64_t serial);
    /// A channel has made the object for the sake of calls, inside an outer that another channel holds.
    void note_guest(Object& object) {
        guests_.insert(&object);
        left_.push_back(&object);
    }
    /// The channel of `head` closes. Its object loses its replica, but is no stray if it is inside `head`.
    void note_closing(const Object& object, const Object* head);
    /// The object has left its actor, and lived on when the bunch that says so was encoded.
    void note_taken_away(const Object& object) { taken_away_.insert(&object); }
    /// The object was destroyed in another actor than the one in which the client has it.
    void note_destroyed(Object& object) {
        if (destroyed_.insert(&object).second) left_.push_back(&object);
    }
    /// The steps need a `MoveOrder`, though the update may move nothing that the client holds.
    void request_reordering() { needs_reordering_ = true; }
    /// A channel closes with its world.
    void note_travel() { has_travel_ = true; }

    /// Those of `note_guest` that no later bunch has claimed.
    std::unordered_set<const Object*> guests() const;

    /// The objects that `claim` was called for.
    const std::vector<const Object*>& claimed() const { return claimed_; }

    // Once all of the update is applied, these four are called in this order.
    /// Adds the objects whose calls need their `copies` to the strays, unless they are removed, so that no actor lists
    /// one with another's values. `left_relevance` are the actors that have gone out of view.
    void select(CallCopies& copies, std::span<const Step> steps, std::span<const AnchorPtr> left_relevance);
    /// Drops the steps that claims have cancelled, and appends the ends of strays. Returns the index of the first.
    std::size_t revise(std::vector<Step>& steps, std::vector<Step>& closings, GuidTable& guids,
                       ReplicaWriter& writer) const;
    /// Emits the signals of the moves from, to and of anything in `ending`, while that can still hear them.
    void announce_inside(const Object& ending);
    /// Emits the rest, and forgets the update.
    void finish();

private:
    struct Move {
        Object* object = nullptr;  ///< Null once it is announced.
        Object* previous_outer = nullptr;
    };
    static void announce(Move& move);
    bool cancels(const Step& step) const;
    std::unordered_set<const Object*> find_ending(std::span<const Step> steps) const;
    /// Whether the last bunch of an actor that has ended shows the object there. Nothing can be newer than that.
    bool has_ended_with_actor(const Object& object) const;
    void for_each_stray(FunctionRef<void(Object&)> visit_stray) const;

    /// No object is freed before `finish`.
    std::vector<Move> moves_;
    /// Places in `moves_`, by the object and by its previous outer.
    std::unordered_multimap<const Object*, std::size_t> places_;
    std::unordered_map<const Object*, std::uint64_t> claims_;
    std::vector<const Object*> claimed_;  ///< The same in order.
    /// Known not to belong where the client has them, even if that actor closes without saying so.
    std::vector<Object*> left_;
    std::unordered_set<const Object*> guests_;
    std::unordered_set<const Object*> closing_;
    std::unordered_set<const Object*> taken_away_;
    std::unordered_set<const Object*> destroyed_;
    std::unordered_set<const Object*> out_of_view_;
    bool needs_reordering_ = false;
    bool has_travel_ = false;
};

}  // namespace sheaf::detail

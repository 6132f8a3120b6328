#pragma once

#include "proxy/apply/replica.hpp"
#include "proxy/notify/step.hpp"

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/object/object.hpp>

#include <cstdint>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace sheaf::detail {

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
        return to_search_.empty() && left_.empty() && copies_.empty() && !has_call_elsewhere_;
    }

    /// Call it before the object gets its new outer. It cancels the object's steps that have a lower `serial`.
    void claim(Object& object, std::uint64_t serial);
    /// The object may hold strays: it has moved, or has passed through an actor where it got inners.
    void search_for_strays(Object& outer);
    /// The channel of `head` closes. Its object loses its replica, but is no stray if it is inside `head`.
    void note_closing(const Object& object, const Object* head);
    /// The object was destroyed in another actor than the one in which the client has it.
    void note_destroyed(Object& object) {
        if (destroyed_.insert(&object).second) left_.push_back(&object);
    }
    /// A channel other than the object's own has a copy of it, for the sake of calls. If the object leaves its own in
    /// this update, then that copy is the newer, and the calls must find its values.
    void note_copy(Object& object, std::span<const Field> values) {
        copies_.emplace_back(&object, std::vector(values.begin(), values.end()));
    }
    /// A channel carries a call on an object that it does not hold.
    void note_call_elsewhere() { has_call_elsewhere_ = true; }

    // Once all of the update is applied, these four are called in this order.
    /// Gives the values of their copies to the objects that have left their channels.
    Result<> apply_copies(std::span<const Step> steps, ReplicaWriter& writer);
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
    void for_each_stray(FunctionRef<void(Object&)> visit_stray) const;

    /// No object is freed before `finish`.
    std::vector<Move> moves_;
    /// Places in `moves_`, by the object and by its previous outer.
    std::unordered_multimap<const Object*, std::size_t> places_;
    std::unordered_map<const Object*, std::uint64_t> claims_;
    std::vector<Object*> to_search_;  ///< For strays. It has all that are claimed.
    std::unordered_set<const Object*> destroyed_;
    /// Known to have left the actors in which the client has them, even if those close without saying so.
    std::vector<Object*> left_;
    std::unordered_set<const Object*> closing_;
    std::vector<std::pair<Object*, std::vector<Field>>> copies_;
    bool has_call_elsewhere_ = false;
};

}  // namespace sheaf::detail

#pragma once

#include <sheaf/core/detail/function_ref.hpp>
#include <sheaf/core/object/object.hpp>

#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace sheaf::detail {

/// The subobjects that one update has moved, until their callbacks have run.
///
/// A move between actors is a removal in one bunch and a creation in another, in either order. The creation *claims*
/// the object that the client holds, which cancels what earlier bunches of the update had in store for it.
class PendingMoves {
public:
    [[nodiscard]] bool empty() const { return claims_.empty() && to_search_.empty() && left_.empty(); }

    /// Call it before the object gets its new outer. `order` places it among the update's steps.
    void claim(Object& object, std::uint64_t order);
    /// The object has passed through an actor, where it may have got inners that it has lost again.
    void note_passing(Object& object);
    /// The object's channel closes. It loses its replica, but is where the server showed it last.
    void note_closing(const Object& object) {
        if (!to_search_.empty()) closing_.insert(&object);
    }
    /// The object is known to have left the actor in which the client has it, even if that closes without saying so.
    void note_left(Object& object) { left_.push_back(&object); }
    /// The object was destroyed in another actor than the one in which the client has it.
    void note_destroyed(Object& object) {
        if (destroyed_.insert(&object).second) note_left(object);
    }

    [[nodiscard]] bool cancels(const Object& object, std::uint64_t order) const;
    [[nodiscard]] bool is_destroyed(const Object& object) const { return destroyed_.contains(&object); }
    /// Visits what has come along inside a moved object, although the server does not show it there, and what
    /// has left an actor whose channel has closed.
    void for_each_stray(FunctionRef<void(Object&)> visit_stray) const;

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

    /// No object is freed before `finish`.
    std::vector<Move> moves_;
    /// Places in `moves_`, by the object and by its previous outer.
    std::unordered_multimap<const Object*, std::size_t> places_;
    std::unordered_map<const Object*, std::uint64_t> claims_;
    std::vector<Object*> to_search_;  ///< For strays.
    std::unordered_set<const Object*> destroyed_;
    std::vector<Object*> left_;
    std::unordered_set<const Object*> closing_;
};

}  // namespace sheaf::detail

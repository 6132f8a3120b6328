#pragma once

#include <sheaf/core/world/actor.hpp>
#include <sheaf/core/world/connection.hpp>

#include <cstdint>
#include <map>
#include <vector>

namespace sheaf::detail {

/// The pawns that were spawned for players. One is *parked* while its player has left it for a pawn of another class,
/// such as a vehicle. It has no owner then, but it and the actors that it owns are still saved with that player.
class OwnPawns {
public:
    struct Own {
        Ref<Actor> pawn;
        Ref<Connection> player;
        bool is_parked = false;
    };

    void add(Own own);
    /// Null if the actor is none of them.
    [[nodiscard]] const Own* find(const Actor& actor) const;
    /// The actor has just got its owning connection.
    void on_owned(const Actor& actor);

    /// The player whose parked pawn is that actor or an owner of it, or null.
    [[nodiscard]] Connection* parker_of(const Actor& actor) const;
    /// The player's parked pawns and all that they own.
    [[nodiscard]] std::vector<Actor*> parked_by(const Connection& player) const;
    /// The actors whose `parker_of` has changed since the last call.
    std::vector<Actor*> take_changed();

private:
    // Both are by the actor's serial.
    std::map<std::uint64_t, Own> pawns_;
    std::map<std::uint64_t, Own> last_parked_;  ///< With the actors that they owned.
};

}  // namespace sheaf::detail

#pragma once

#include <sheaf/core/world/actor.hpp>
#include <sheaf/core/world/connection.hpp>

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace sheaf::detail {

/// Questions about all the players of one link, which is named by its primary connection. Replication asks them for
/// each actor and client, so they allocate nothing. Any thread may ask.
struct ConnectionAccess {
    [[nodiscard]] static bool has_secondaries(const Connection& primary) { return !primary.secondaries_.empty(); }
    /// Whether `holds` is true of any of the link's players. It is asked about the primary one first.
    static bool any_player(const Connection& primary, const auto& holds) {
        if (holds(primary)) return true;
        for (const Ref<Connection>& each : primary.secondaries_) {
            if (const Connection* player = each.get(); player != nullptr && holds(*player)) return true;
        }
        return false;
    }
    [[nodiscard]] static bool is_on_link(const Connection& primary, const Connection* player) {
        return any_player(primary, [player](const Connection& each) { return &each == player; });
    }
    /// A secondary player's groups end with their logout, since their link goes on. The game can still read them.
    [[nodiscard]] static bool counts_in_group(const Connection& player, std::string_view group) {
        return player.is_in_group(group) && (player.is_primary() || !player.is_destroying());
    }
    [[nodiscard]] static bool is_any_in_group(const Connection& primary, std::string_view group) {
        return any_player(primary, [group](const Connection& each) { return counts_in_group(each, group); });
    }
    /// The player for whom the link calls a server RPC on that actor, which may be null.
    [[nodiscard]] static Connection& caller_for(Connection& primary, const Actor* actor) {
        Connection* owner = actor != nullptr && has_secondaries(primary) ? actor->owning_connection() : nullptr;
        return owner != nullptr && is_on_link(primary, owner) ? *owner : primary;
    }

    /// False only if the link's one view target is the primary player's `view_target`.
    [[nodiscard]] static bool has_further_view_targets(const Connection& primary) {
        return has_secondaries(primary) || !primary.added_view_targets_.empty();
    }
    static void for_each_added_view_target(const Connection& player, const auto& visit) {
        for (const Ref<Actor>& each : player.added_view_targets_) {
            if (Actor* target = each.get()) visit(*target);
        }
    }

    [[nodiscard]] static std::uint32_t login_number(const Connection& player) { return player.login_number_; }
};

}  // namespace sheaf::detail

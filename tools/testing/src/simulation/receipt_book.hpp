#pragma once

#include "simulation/actor_history.hpp"

#include <sheaf/core/detail/property.hpp>
#include <sheaf/core/detail/rpc.hpp>
#include <sheaf/testing/simulation.hpp>

#include <map>
#include <string>
#include <vector>

namespace sheaf::detail::simulation {

/// Notes who receives each property and call in one match.
class ReceiptBook {
public:
    ReceiptBook(const ActorHistory& history, const std::vector<std::string>& secrets)
        : history_(history), secrets_(secrets) {}

    /// Adds a line for each property and call of the game's replicated classes. Of what they inherit from Sheaf's own
    /// classes, only what is received gets one.
    void list_members(const Engine& engine);

    // These two are for what a client receives.
    void note_property(const Object& object, const Property& property);
    void note_call(const Object& object, const Rpc& rpc);
    /// Call it after that client's tick. An update may bring an owner's values ahead of the news that it is the owner.
    /// Returns a secret that it should not have got, or nothing.
    [[nodiscard]] std::string finish_tick(const Engine& server, const std::string& player);
    void note_server_call(const Object& object, const Rpc& rpc, bool is_valid);

    [[nodiscard]] const std::map<std::string, testing::Receipt>& receipts() const { return receipts_; }

private:
    struct Arrival {
        testing::Receipt* receipt = nullptr;
        Ref<Actor> actor;
        NetGuid guid;  ///< The actor's.
        bool was_owned = false;
        VisibilityRule rule;
        bool is_secret = false;
    };

    template <class Member>
    testing::Receipt& receipt_for(const Class& type, const Member& member);
    template <class Member>
    void note_arrival(const Object& object, const Member& member, VisibilityRule rule);

    const ActorHistory& history_;
    const std::vector<std::string>& secrets_;
    std::map<std::string, testing::Receipt> receipts_;
    std::vector<Arrival> arrivals_;
};

/// Adds what another match has seen of the same member.
void merge(testing::Receipt& total, const testing::Receipt& more);

}  // namespace sheaf::detail::simulation

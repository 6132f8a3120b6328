#pragma once

#include "oracle/facts.hpp"

#include <map>
#include <span>
#include <vector>

namespace sim {

/// The calls that the server may still have to send or resend. They are the only reason why a client may be sent
/// something that it no longer sees.
///
/// The oracle reads no acks. It treats a call that has run as acked once the server reports no unacked calls, or once
/// the link has been clean for several round trips.
class PendingCalls {
public:
    /// One client's pending calls on one actor.
    struct Backlog {
        std::vector<Id> objects{};  ///< The subobjects that they are on, and their outers.
        Tick since = 0;
        Tick last_call_at = 0;
        std::optional<std::uint32_t> unrun{};  ///< The last reliable call, until it has run.
        Tick ran_at = 0;                       ///< The tick in which it ran, until it is acked.
        std::size_t unsent = 0;                ///< Unreliable calls.
        Tick cleared_at = 0;
        bool has_travelled = false;

        bool is_open() const { return cleared_at == 0; }
    };

    void called(Tick tick, std::uint32_t number, const CallFacts& call, const ActorFacts& actor, Clients recipients);
    /// The same at the end of the call's tick, for the recipients that have logged in since it was made.
    void called_before_login(Tick tick, std::uint32_t number, const CallFacts& call, const ActorFacts& actor,
                             Clients recipients);
    /// The calls on an object that has moved need its new `outers` too, since it cannot be sent without them.
    void moved(Id actor, Id object, std::span<const Id> outers);
    void ran(Tick tick, std::uint32_t number, Id actor, std::size_t client);
    /// An unreliable call may travel in a reliable bunch, so it counts as unacked once sent.
    void sent_unreliable(Tick tick, Id actor, std::size_t client);
    /// A packet of this client's, in either direction, was lost or held.
    void link_disturbed(Tick tick, std::size_t client) { disturbed_at_.at(client) = tick; }
    /// The actor has survived a travel. Calls whose ack was still under way may be sent again after the load, however
    /// clean the link is.
    void travelled(Id actor);
    void set_lag(std::size_t client, unsigned lag) { lags_.at(client) = lag; }
    void end_tick(Tick tick, Clients drained);
    /// Both sides say that all has arrived.
    void settled(std::size_t client);

    /// The clients with pending calls on the actor, the last of which was made in tick `called_since` or later.
    Clients waiting_clients(Id actor, Tick called_since = 0) const;
    /// Null if there is none. A cleared backlog is kept while packets that carry it may still be in flight.
    const Backlog* find(Id actor, std::size_t client) const;

private:
    std::map<std::pair<Id, std::size_t>, Backlog> backlogs_;
    std::array<Tick, max_clients> disturbed_at_{};
    std::array<unsigned, max_clients> lags_{};
};

}  // namespace sim

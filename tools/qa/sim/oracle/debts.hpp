#pragma once

#include "oracle/facts.hpp"

#include <map>
#include <vector>

namespace sim {

/// The calls that the server may still have to send, or send again. They are the one reason for which a client may be
/// sent something that it no longer sees.
///
/// The oracle reads no acks. It takes a call that has run as acked once the server says that none is unacked, or once
/// the link has been clean for several round trips.
class Debts {
public:
    /// One client's open calls on one actor.
    struct Debt {
        std::vector<Id> objects{};  ///< The subobjects that they are on, and their outers.
        Tick since = 0;
        Tick last_call_at = 0;
        std::optional<std::uint32_t> unrun{};  ///< The last reliable call, until it has run.
        Tick ran_at = 0;                       ///< When that did, until it is acked.
        std::size_t unsent = 0;                ///< Unreliable calls.
        Tick paid_at = 0;

        bool is_open() const { return paid_at == 0; }
    };

    void called(Tick tick, std::uint32_t number, const CallFacts& call, const ActorFacts& actor, Clients recipients);
    void ran(Tick tick, std::uint32_t number, Id actor, std::size_t client);
    /// It may go in a reliable bunch, so it counts as unacked from then on.
    void sent_unreliable(Tick tick, Id actor, std::size_t client);
    /// A packet of this client's, in either direction, was lost or held.
    void link_disturbed(Tick tick, std::size_t client) { disturbed_at_.at(client) = tick; }
    void set_lag(std::size_t client, unsigned lag) { lags_.at(client) = lag; }
    void end_tick(Tick tick, Clients drained);
    /// Both sides say that all has arrived.
    void settled(std::size_t client);

    /// Who is owed calls on the actor; and who of them was called in this tick.
    Clients creditors(Id actor, Tick called_since = 0) const;
    /// Null if there is none. One that is paid is kept while packets that carry it may be on their way.
    const Debt* find(Id actor, std::size_t client) const;

private:
    std::map<std::pair<Id, std::size_t>, Debt> debts_;
    std::array<Tick, max_clients> disturbed_at_{};
    std::array<unsigned, max_clients> lags_{};
};

}  // namespace sim

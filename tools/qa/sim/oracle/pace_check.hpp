#pragma once

#include "oracle/verdict.hpp"

namespace sim {

/// Promise 8, for one client: packets are small and paced, and large values delay no urgent actor.
class PaceCheck {
public:
    PaceCheck(std::size_t client, Verdict& verdict) : client_(client), verdict_(verdict) {}

    void packet_sent(std::size_t bytes, bool arrives);
    void end_server_tick();
    /// After a tick, the client holds version `reached` of an urgent actor.
    void urgent_actor_seen(Id actor, std::size_t reached, bool is_current);

    Pace pace;

private:
    std::size_t client_;
    Verdict& verdict_;
    double bytes_ahead_ = 0;  ///< How far sending has run ahead of the budget.
    bool got_large_packet_ = false;
    std::size_t urgent_reached_ = 0;
    unsigned stalled_ticks_ = 0;
};

}  // namespace sim

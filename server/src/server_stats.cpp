#include "server_host.hpp"
#include "traffic_totals.hpp"

#include <algorithm>

namespace sheaf::detail {

void ServerHost::note_tick_time(Seconds time) {
    const auto& bounds = ServerStats::TickTimes::bounds;
    ++tick_times_.counts.at(std::ranges::lower_bound(bounds, time) - bounds.begin());
    tick_times_.sum += time;
    if (time > Seconds(1 / options_.tick_rate)) ++tick_overruns_;
}

ServerStats ServerHost::stats() const {
    ServerStats stats = roster_->totals();
    stats.tick_times = tick_times_;
    stats.tick_overruns = tick_overruns_;
    stats.received_packets = received_packets_;
    stats.forged_packets = security_.forged_packets;
    stats.replayed_packets = security_.replayed_packets;
    stats.failed_key_exchanges = security_.failed_key_exchanges;
    stats.refusals.version += security_.other_versions;
    stats.clients = roster_->joined_count();
    stats.joining_clients = roster_->joining_count();
    if (const World* world = game().current_world()) stats.actors = world->actors().size();

    int measured = 0;
    for (const Connection* connection : game().connections()) {
        const ConnectionStats link = connection->stats();
        add_traffic(stats, link);
        stats.queued_bytes += link.queued_bytes;
        stats.worst_queued_bytes = std::max(stats.worst_queued_bytes, link.queued_bytes);
        if (connection->is_away()) {
            ++stats.away_clients;
            continue;
        }
        // It is zero until the first ack.
        if (link.round_trip > Seconds(0)) ++measured;
        stats.mean_round_trip += link.round_trip;
        stats.worst_round_trip = std::max(stats.worst_round_trip, link.round_trip);
        stats.worst_loss = std::max(stats.worst_loss, link.loss);
    }
    stats.mean_round_trip /= std::max(measured, 1);
    return stats;
}

}  // namespace sheaf::detail

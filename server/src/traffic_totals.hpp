#pragma once

#include <sheaf/server/server_stats.hpp>

namespace sheaf::detail {

inline void add_traffic(ServerStats& totals, const ConnectionStats& link) {
    totals.sent_bytes += link.sent_bytes;
    totals.received_bytes += link.received_bytes;
    totals.sent_packets += link.sent_packets;
    totals.lost_packets += link.lost_packets;
    totals.refused_calls += link.refused_calls;
}

}  // namespace sheaf::detail

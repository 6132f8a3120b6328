// Promises 7 and 8: what is in a client's packets, and how fast they come.

#include "oracle/markers.hpp"
#include "oracle/oracle.hpp"

#include <algorithm>
#include <cmath>

namespace sim {
namespace {

constexpr std::size_t largest_packet = 1372;
/// Acks go whatever the budget, and are smaller than this.
constexpr std::size_t large_packet = 200;
/// What may be saved up and then sent at once, with what jitter can bunch together.
constexpr double burst_ticks = 15;

}  // namespace

void Oracle::packet_sent(std::size_t client, std::span<const std::uint8_t> bytes, bool arrives) {
    ClientRecord& record = clients_.at(client);
    find_markers(bytes, record.markers_sent);
    if (bytes.size() > largest_packet)
        blame(8, client, "was sent a packet of " + std::to_string(bytes.size()) + " bytes");
    if (bytes.size() < large_packet) return;
    record.bytes_ahead += static_cast<double>(bytes.size());
    if (arrives) record.got_large_packet = true;
}

void Oracle::check_packets(std::size_t client) {
    ClientRecord& record = clients_[client];
    evidence_.markers_found += record.markers_sent.size();
    for (const std::uint32_t marker : record.markers_sent) {
        if (!has(history_.entitled_to(marker), client))
            blame(7, client,
                  "was sent marker " + std::to_string(marker) + ", a value that it was never allowed to see");
    }
    record.markers_sent.clear();

    if (record.bytes_ahead > burst_ticks * record.pace.bytes_per_tick + 3 * largest_packet)
        blame(8, client, "was sent " + std::to_string(std::lround(record.bytes_ahead)) + " bytes ahead of its budget");
    record.bytes_ahead = std::max(0.0, record.bytes_ahead - record.pace.bytes_per_tick);
}

void Oracle::check_lively(std::size_t client, std::size_t reached, bool is_current, const ActorFacts& view) {
    ClientRecord& record = clients_[client];
    if (std::exchange(record.lively_reached, reached) != reached || is_current) record.stalled_ticks = 0;
    if (!std::exchange(record.got_large_packet, false)) return;
    ++evidence_.crowded_ticks;
    if (++record.stalled_ticks > record.pace.patience) {
        blame(8, client,
              "got large packets on " + std::to_string(record.stalled_ticks) + " ticks with no update of " +
                  name_of(view.id()) + ", which is small and urgent");
    }
}

}  // namespace sim

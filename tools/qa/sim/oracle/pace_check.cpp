#include "oracle/pace_check.hpp"

#include <algorithm>
#include <cmath>

namespace sim {
namespace {

constexpr std::size_t largest_packet = 1372;
/// A packet of acks alone is sent regardless of the budget, and is smaller than this.
constexpr std::size_t large_packet = 200;
/// The burst that is allowed: the saved-up budget, plus the packets that jitter can bring together.
constexpr double burst_ticks = 15;

}  // namespace

void PaceCheck::packet_sent(std::size_t bytes, bool arrives) {
    if (bytes > largest_packet) verdict_.blame(8, client_, "was sent a packet of " + std::to_string(bytes) + " bytes");
    if (bytes < large_packet) return;
    bytes_ahead_ += static_cast<double>(bytes);
    if (arrives) got_large_packet_ = true;
}

void PaceCheck::end_server_tick() {
    const double budget = pace.bytes_per_tick.value_or(bytes_ahead_);
    if (bytes_ahead_ > burst_ticks * budget + 3 * largest_packet)
        verdict_.blame(8, client_,
                       "was sent " + std::to_string(std::lround(bytes_ahead_)) + " bytes ahead of its budget");
    bytes_ahead_ = std::max(0.0, bytes_ahead_ - budget);
}

void PaceCheck::urgent_actor_seen(Id actor, std::size_t reached, bool is_current) {
    if (std::exchange(urgent_reached_, reached) != reached || is_current) stalled_ticks_ = 0;
    if (!std::exchange(got_large_packet_, false)) return;
    ++verdict_.evidence.crowded_ticks;
    if (++stalled_ticks_ > pace.patience) {
        verdict_.blame(8, client_,
                       "got large packets on " + std::to_string(stalled_ticks_) + " ticks with no update of " +
                           name_of(actor) + ", which is small and urgent");
    }
}

}  // namespace sim

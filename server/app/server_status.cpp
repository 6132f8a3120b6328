#include "server_status.hpp"

#include <sheaf/net/detail/net_time.hpp>

namespace sheaf::program {
namespace {

/// Frequent scrapers share a snapshot, so that they neither slow every tick nor each wait for one.
constexpr Seconds snapshot_lifetime{0.05};
/// A little over the longest tick interval.
constexpr Seconds max_snapshot_wait{1.25};

}  // namespace

void ServerStatus::after_tick(const Server& server) {
    const Seconds now = detail::steady_now();
    if (public_key_.empty()) public_key_ = server.public_key().text();
    if (is_snapshot_wanted_) {
        if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
            snapshot_ = {server.stats(), server.counters(), server.state(), server.tick_number(),
                         detail::ServerAccess::times(server)};
            taken_at_ = now;
            is_snapshot_wanted_ = false;
            taken_.notify_one();
        }
    }
    ticked_at_ = now.count();
}

std::optional<Seconds> ServerStatus::time_since_tick() const {
    const double ticked_at = ticked_at_;
    if (ticked_at == never) return std::nullopt;
    return detail::steady_now() - Seconds(ticked_at);
}

bool ServerStatus::is_ticking() const {
    return time_since_tick().value_or(stall_limit) < stall_limit;
}

StatsSnapshot ServerStatus::snapshot() {
    std::unique_lock lock(mutex_);
    if (detail::steady_now() - taken_at_ < snapshot_lifetime) return snapshot_;
    is_snapshot_wanted_ = true;
    const Seconds wait = max_snapshot_wait - time_since_tick().value_or(max_snapshot_wait);
    taken_.wait_for(lock, wait, [&] { return !is_snapshot_wanted_; });
    return snapshot_;
}

}  // namespace sheaf::program

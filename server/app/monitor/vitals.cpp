#include "vitals.hpp"

#include <sheaf/net/detail/platform.hpp>

namespace sheaf::program {
namespace {

/// So that eager scrapers neither add to every tick nor each wait for one.
constexpr Seconds figures_lifetime{0.05};
/// A little over the longest tick interval.
constexpr Seconds figures_patience{1.25};

}  // namespace

void Vitals::after_tick(const Server& server) {
    const Seconds now = detail::steady_now();
    if (public_key_.empty()) public_key_ = server.public_key().text();
    if (are_figures_wanted_) {
        if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
            figures_ = {server.stats(), server.counters(), server.state(), server.tick_number()};
            gathered_at_ = now;
            are_figures_wanted_ = false;
            gathered_.notify_one();
        }
    }
    ticked_at_ = now.count();
}

std::optional<Seconds> Vitals::time_since_tick() const {
    const double ticked_at = ticked_at_;
    if (ticked_at == never) return std::nullopt;
    return detail::steady_now() - Seconds(ticked_at);
}

bool Vitals::is_ticking() const {
    return time_since_tick().value_or(stall_limit) < stall_limit;
}

Figures Vitals::figures() {
    std::unique_lock lock(mutex_);
    if (detail::steady_now() - gathered_at_ < figures_lifetime) return figures_;
    are_figures_wanted_ = true;
    const Seconds patience = figures_patience - time_since_tick().value_or(figures_patience);
    gathered_.wait_for(lock, patience, [&] { return !are_figures_wanted_; });
    return figures_;
}

}  // namespace sheaf::program

#include "run/send_timer.hpp"

#include "run/meter.hpp"

#include <sheaf/net/detail/thread_pool.hpp>

namespace sheaf::bench {

SendTimer::SendTimer(std::size_t threads, std::size_t expected_ticks) : pool_(detail::make_thread_pool(threads)) {
    times_.reserve(expected_ticks);
}

void SendTimer::watch(const Server& server) {
    server_ = &server;
    // A timer with a period shorter than a tick runs once in each.
    server.game().set_repeating_timer(Seconds(tick_interval) / 2,
                                      [this] { packets_before_ = server_->counters().packets_sent; });
}

void SendTimer::end_tick() {
    if (start_ms_) times_.push_back(wall_ms() - *start_ms_);
    start_ms_.reset();
    packets_before_.reset();
}

double SendTimer::take_median_ms() {
    const double median = times_.empty() ? 0 : percentile(times_, 50);
    times_.clear();
    return median;
}

std::size_t SendTimer::concurrency() const {
    note_use();
    return pool_->concurrency();
}

void SendTimer::run(std::size_t count, const std::function<void(std::size_t)>& task) {
    note_use();
    pool_->run(count, task);
}

void SendTimer::note_use() const {
    if (!packets_before_) return;
    if (*packets_before_ == server_->counters().packets_sent) start_ms_ = wall_ms();
    packets_before_.reset();
}

}  // namespace sheaf::bench

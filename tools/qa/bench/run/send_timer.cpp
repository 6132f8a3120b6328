#include "run/send_timer.hpp"

#include "run/meter.hpp"

#include <sheaf/net/detail/thread_pool.hpp>

namespace sheaf::bench {

SendTimer::SendTimer(std::size_t threads, std::size_t expected_ticks) : pool_(detail::make_thread_pool(threads)) {
    times_.reserve(expected_ticks);
}

void SendTimer::watch(const GameInstance& game) {
    // A timer with a period shorter than a tick runs once in each.
    game.set_repeating_timer(Seconds(tick_interval) / 2, [this] { is_past_gameplay_ = true; });
}

void SendTimer::end_tick() {
    if (start_ms_) times_.push_back(wall_ms() - *start_ms_);
    start_ms_.reset();
    is_past_gameplay_ = false;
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
    if (is_past_gameplay_ && !start_ms_) start_ms_ = wall_ms();
}

}  // namespace sheaf::bench

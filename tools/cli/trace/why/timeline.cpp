#include "why/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sheaf::trace {
namespace {

constexpr std::size_t routine_head = 3;
constexpr std::size_t routine_tail = 5;

}  // namespace

void Timeline::add(std::uint64_t tick, std::string text) {
    moments_.push_back({tick, std::move(text)});
    run_ = 0;
}

void Timeline::add_routine(std::uint64_t tick, std::string text) {
    moments_.push_back({tick, std::move(text), true});
    if (++run_ <= routine_head + 1 + routine_tail) return;
    const auto fold = moments_.end() - routine_tail - 2;
    fold->text =
        fmt::format("({} more such steps, up to tick {}.)", run_ - routine_head - routine_tail, (fold + 1)->tick);
    moments_.erase(fold + 1);
}

void Timeline::merge(const Timeline& other) {
    moments_.insert(moments_.end(), other.moments_.begin(), other.moments_.end());
    std::ranges::stable_sort(moments_, {}, &Moment::tick);
    run_ = 0;
}

void Timeline::start_by(std::uint64_t tick) {
    const std::uint64_t start = moments_.empty() ? 0 : moments_.front().tick;
    for (Moment& moment : moments_) {
        if (moment.tick == start) moment.tick = std::min(start, tick);
    }
}

void Timeline::drop_routine() {
    std::erase_if(moments_, [](const Moment& moment) { return moment.is_routine; });
    run_ = 0;
}

}  // namespace sheaf::trace

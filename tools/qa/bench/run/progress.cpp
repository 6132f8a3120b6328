#include "run/progress.hpp"

#include <fmt/format.h>

#include <iostream>

namespace sheaf::bench {

void Progress::show(std::string_view step, std::uint32_t done, std::uint32_t total) {
    const bool is_due = total > 0 && Clock::now() - shown_at_ >= std::chrono::seconds(3);
    if (step == step_ && !is_due) return;
    step_ = step;
    shown_at_ = Clock::now();
    std::cerr << fmt::format("{}: {}{}\n", subject_, step, total > 0 ? fmt::format(", {} of {}", done, total) : "");
}

}  // namespace sheaf::bench

#pragma once

#include "run/meter.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::bench {

/// Tells on standard error how far a run is: when it reaches a step, and every few seconds within one.
class Progress {
public:
    explicit Progress(std::string subject) : subject_(std::move(subject)) {}

    const std::string& subject() const { return subject_; }
    void show(std::string_view step, std::uint32_t done = 0, std::uint32_t total = 0);

private:
    std::string subject_;
    std::string step_;
    Clock::time_point shown_at_;
};

}  // namespace sheaf::bench

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sheaf::fuzz {

struct Event {
    enum class Kind : std::uint8_t {
        message,
        packet,
        tick,  ///< Of the receiver.
    };

    Kind kind = Kind::tick;
    std::string bytes{};
    std::string payload{};  ///< A packet's bits after its number and acks.
};

/// All that one side of a real session received, in order.
using Transcript = std::vector<Event>;

}  // namespace sheaf::fuzz

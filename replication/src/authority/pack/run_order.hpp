#pragma once

#include "authority/encode/bunch_list.hpp"

#include <span>
#include <vector>

namespace sheaf::detail {

/// Chooses the order in which one connection's runs are sent. A bunch is shorter after one of its own shape, so where
/// the runs are too short to be copied anyway, the bunches of each common shape go together.
class RunOrder {
public:
    /// The result holds the same bunches, and is valid until the next call.
    std::span<const Run> arrange(std::span<const Run> runs);

private:
    struct Single {
        Run run;
        std::uint8_t group = 0;
    };

    std::vector<Single> singles_;
    std::vector<Run> arranged_;
};

/// The best `ChannelSequence` order for the steps between the runs' channels. It is a long run's own if that is nearly
/// as good, since the run can then be copied.
unsigned channel_order_for(std::span<const Run> runs);

}  // namespace sheaf::detail

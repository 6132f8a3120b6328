#pragma once

#include "read/record.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace sheaf::trace {

/// Whether the bunch tells the client of this block's object, as an update does not.
bool introduces(const Bunch& bunch, const Block& block);
/// What the bunch removes. It may create such an object first, for the sake of its calls, even after that has moved to
/// another actor.
std::set<NetGuid> removed_guids(const Bunch& bunch);
/// The GUIDs that the bunch exports, opens, creates or binds.
std::vector<NetGuid> introduced_guids(const Bunch& bunch);

/// Tracks the GUIDs that one connection's sender has introduced, until they are acked. A split bunch needs all its
/// parts acked.
class Deliveries {
public:
    void sent(const Bunch& bunch);
    /// Takes `packet_acked` or `packet_lost`, and returns the GUIDs that the client is now sure to have.
    std::vector<NetGuid> on_delivery_status(const Event& status);

private:
    struct PartInFlight {
        std::uint32_t channel = 0;
        detail::TracedPart part;
        std::optional<detail::TracedJoint> joint;
    };
    struct InFlight {
        std::vector<NetGuid> guids;
        std::vector<PartInFlight> parts;
    };
    /// A channel sends one split bunch at a time.
    struct Split {
        std::vector<NetGuid> guids;
        std::set<std::size_t> acked_parts;
    };

    /// A joint's GUIDs wait until each of its channels has had all its parts acked.
    struct Joint {
        std::vector<NetGuid> guids;
        std::set<std::uint32_t> acked_channels;
    };

    std::map<std::uint64_t, InFlight> packets_;
    std::map<std::uint64_t, Joint> joints_;
    std::map<std::uint32_t, Split> splits_;
};

}  // namespace sheaf::trace

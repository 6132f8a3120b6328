#pragma once

#include "wire/bunch_codec.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <vector>

namespace sheaf::detail {

/// Follows which parts of each joint a client has. It holds at most one entry for each channel.
class JointTable {
public:
    /// The client has all of the channel's bunch that came with this tag. Returns the channels of the joint if that was
    /// its last part. A tag that is older than the channel's last is ignored.
    [[nodiscard]] std::vector<ChannelId> add_part(ChannelId channel, const JointTag& tag);
    /// The server has replaced the channel's part, so its joint will never be complete.
    void withdraw(ChannelId channel);
    void forget(ChannelId channel);

    /// Whether the channel has a part that waits for others.
    [[nodiscard]] bool is_waiting(ChannelId channel) const;

private:
    std::map<ChannelId, std::uint64_t> last_joints_;
    std::map<std::uint64_t, std::set<ChannelId>> parts_;
};

}  // namespace sheaf::detail

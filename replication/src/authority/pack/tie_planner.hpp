#pragma once

#include "authority/client_connection.hpp"
#include "authority/pack/bunch_writer.hpp"

#include <span>
#include <vector>

namespace sheaf::detail {

/// Chooses how a tied set reaches its client, which applies a whole packet before it runs any callback.
///
/// Most sets fit into one packet. They then go into one each time that any of them has something to send, until the
/// client has acked the tied changes, and nothing waits. A larger set becomes a *joint*: each channel gets a reliable
/// bunch, the client holds them until it has all, and the channels send nothing else until then.
class TiePlanner {
public:
    enum class Plan : std::uint8_t {
        alone,       ///< At most one has anything to send.
        one_packet,  ///< The `channels` must go now, one after another, and take at most `bits`.
        joint,       ///< Each of the `channels` has its part of a new joint.
        blocked,     ///< One of them has a reliable bunch to finish first.
    };

    explicit TiePlanner(BunchWriter& bunches) : bunches_(bunches) {}

    /// Whether the channel has a reliable bunch that goes on whatever the ties: part of a joint, or older than they
    /// are.
    [[nodiscard]] static bool must_finish_bunch(const ClientConnection& client, ChannelSlot channel);

    /// Also readies the channels for it: drops their outdated reliable bunches, and encodes those that it needs.
    [[nodiscard]] Plan arrange(ClientConnection& client, const ChannelTies::TiedSet& set);
    [[nodiscard]] std::span<const ChannelSlot> channels() const { return channels_; }
    [[nodiscard]] std::size_t bits() const { return bits_; }

private:
    /// The most that the channel's next bunch takes. It is made a reliable one first if it has to be.
    std::size_t encode_next_bunch(ClientConnection& client, ChannelSlot channel);

    BunchWriter& bunches_;
    std::vector<ChannelSlot> channels_;
    std::size_t bits_ = 0;
};

}  // namespace sheaf::detail

#pragma once

#include "sent/sent_packet_reader.hpp"
#include "trace/bunch_description.hpp"

#include <map>

namespace sheaf::detail {

/// Describes the bunches that an authority sends, by reading its packets as a client would.
class SentBunchDecoder {
public:
    explicit SentBunchDecoder(const PackageMap& package_map) : reader_(package_map) {}

    /// Keeps a description of the channel's new reliable bunch, for when its fragments are sent.
    void add_reliable(const ClientConnection& client, ChannelSlot channel);
    void decode(const ClientConnection& client, BitView payload, FunctionRef<void(TracedBunch)> visit);
    /// Drops the descriptions of the reliable bunches that are acked or abandoned.
    void prune(const ConnectionTable& connections);
    void forget(const ClientConnection& client);

private:
    TracedBunch describe_fragment(const ClientConnection& client, ChannelSlot channel, const BunchFrame& frame);

    SentPacketReader reader_;
    std::map<std::pair<ConnectionIndex, ChannelSlot>, BodyDescription> reliable_;
};

}  // namespace sheaf::detail

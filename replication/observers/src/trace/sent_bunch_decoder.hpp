#pragma once

#include "authority/client_connection.hpp"
#include "proxy/read/packet_reader.hpp"
#include "trace/bunch_description.hpp"

#include <map>

namespace sheaf::detail {

/// Describes the bunches that an authority sends, by reading its packets as a client would.
class SentBunchDecoder final : private GuidLookup {
public:
    explicit SentBunchDecoder(const PackageMap& package_map) : package_map_(package_map) {}

    /// Keeps a description of the channel's new reliable bunch, for when its fragments are sent.
    void add_reliable(const ClientConnection& client, ChannelSlot channel);
    void decode(const ClientConnection& client, BitView payload, FunctionRef<void(TracedBunch)> visit);
    /// Drops the descriptions of the reliable bunches that are acked or abandoned.
    void prune(const ConnectionTable& connections);
    void forget(const ClientConnection& client);

private:
    Result<> add_export(const Export& /*entry*/) override { return {}; }
    const Export* find_export(NetGuid guid) const override { return package_map_.find_export(guid); }
    Object* find(NetGuid guid) const override { return package_map_.find(guid); }

    TracedBunch describe_fragment(const ClientConnection& client, ChannelSlot channel, const BunchFrame& frame);

    const PackageMap& package_map_;
    ClassLayouts layouts_;
    PacketReader reader_{*this, layouts_};
    std::map<std::pair<ConnectionIndex, ChannelSlot>, BodyDescription> reliable_;
};

}  // namespace sheaf::detail

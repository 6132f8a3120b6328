#pragma once

#include "authority/client_connection.hpp"
#include "proxy/read/packet_reader.hpp"

namespace sheaf::detail {

/// Reads what an authority sends as a client would, with the authority's records in place of the client's objects.
class SentPacketReader final : private GuidLookup {
public:
    using VisitBody = FunctionRef<void(const DecodedBunch&, const ChannelContext&)>;

    explicit SentPacketReader(const PackageMap& package_map) : package_map_(package_map) {}

    /// Reads the channel's new reliable bunch. It visits nothing if that breaks a limit or is already abandoned.
    void read_reliable(const ClientConnection& client, ChannelSlot channel, VisitBody visit);
    /// Visits the packet's fragments and other bunches in order. `frame` describes the one that is being visited.
    void read_packet(const ClientConnection& client, BitView payload, FunctionRef<void(ChannelSlot)> visit_fragment,
                     VisitBody visit_bunch);
    [[nodiscard]] const BunchFrame& frame() const { return reader_.frame(); }

private:
    Result<> add_export(const Export& /*entry*/) override { return {}; }
    const Export* find_export(NetGuid guid) const override { return package_map_.find_export(guid); }
    Object* find(NetGuid guid) const override { return package_map_.find(guid); }

    const PackageMap& package_map_;
    ClassLayouts layouts_;
    PacketReader reader_{*this, layouts_};
};

/// All its fragments, end to end.
[[nodiscard]] BitWriter joined_bits(const ReliableBunch& bunch);

}  // namespace sheaf::detail

#pragma once

#include "proxy/read/bunch_reader.hpp"

#include <sheaf/replication/export.hpp>

#include <string>

namespace sheaf::detail {

/// Reads bunches by an engine's classes. It passes on the exports, and changes nothing else.
class SHEAF_REPLICATION_API PacketReader final : public BunchReader {
public:
    PacketReader(GuidLookup& guids, ClassLayouts& layouts) : guids_(guids), layouts_(layouts) {}

    /// These two fill `body`.
    Result<> read_body(const ChannelContext& channel);
    /// `joined` is all the fragments of a reliable bunch.
    Result<> read_reliable(BitView joined, const ChannelContext& channel);

private:
    Result<> finish(bool is_read);

    bool take_export(const Export& entry) override;
    bool identify_spawned(const Spawn& spawn, Block& actor) override;
    bool identify_new(Block& block, const Content& earlier) override;
    bool identify_numbered(Block& block) override;
    bool identify_default_subobject(Block& block, const Content& earlier);
    /// Notes the error, and returns false.
    bool unknown(const std::string& what);

    GuidLookup& guids_;
    ClassLayouts& layouts_;

    // Of the bunch.
    const ChannelContext* channel_ = nullptr;
    Result<> status_;
};

}  // namespace sheaf::detail

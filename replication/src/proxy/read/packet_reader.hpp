#pragma once

#include <sheaf/replication/export.hpp>

#include "proxy/read/decoded_bunch.hpp"
#include "wire/bunch_codec.hpp"

namespace sheaf::detail {

/// Decodes the server's packets. It passes on the exports, which the rest of a bunch may need, and changes nothing
/// else.
///
/// For each packet call `start`, then `next` until that returns false. After each `next`, call `read_body` unless the
/// frame is a fragment.
class SHEAF_REPLICATION_API PacketReader final : private ClassSource {
public:
    PacketReader(GuidLookup& guids, ClassLayouts& layouts) : guids_(guids), layouts_(layouts) {}

    /// Returns the server's tick.
    std::uint64_t start(BitView payload);
    /// Returns false at the end of the packet, or if it is malformed.
    bool next();
    bool failed() const { return in_.failed(); }
    const BunchFrame& frame() const { return frame_; }

    /// These two fill `body`.
    Result<> read_body(const ChannelContext& channel);
    /// `joined` is all the fragments of a reliable bunch. It does not depend on the packet that they came in.
    Result<> read_reliable(BitView joined, const ChannelContext& channel);
    const DecodedBunch& body() const { return body_; }
    /// Whether it is a plain bunch, or repeats one.
    bool has_only_values() const {
        return (frame_.form == BunchForm::plain || frame_.form == BunchForm::repeat) &&
               body_.header.close == CloseReason::none;
    }

private:
    Result<> read(BitReader& in, BunchForm form, const ChannelContext& channel);
    void read_general(BitReader& in, BunchForm form);
    void read_exports(BitReader& in);
    void read_calls(BitReader& in);

    const ClassLayout* layout_of_spawn(const Spawn& spawn) override;
    const ClassLayout* layout_of_new(const Block& block, const Content& earlier) override;
    const ObjectCopy* find_numbered(std::uint64_t number) override;
    const ClassLayout* layout_of_default_subobject(NetGuid guid, const Content& earlier);
    /// Notes the error, and returns null.
    std::nullptr_t unknown(const std::string& what);

    GuidLookup& guids_;
    ClassLayouts& layouts_;

    // Of the packet.
    BitView payload_;
    BitReader in_{BitView{}};
    ChannelSequence channels_;
    bool may_repeat_ = false;  ///< `body_` holds the bunch just before, and a repeat may follow that.
    LastOpen last_open_;

    // Of the bunch.
    std::size_t frame_start_ = 0;
    BunchFrame frame_;
    DecodedBunch body_;
    const ChannelContext* channel_ = nullptr;
    Result<> status_;
};

}  // namespace sheaf::detail

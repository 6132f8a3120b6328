#pragma once

#include "proxy/read/decoded_bunch.hpp"
#include "wire/bunch_codec.hpp"

#include <sheaf/replication/export.hpp>

namespace sheaf::detail {

/// Decodes the bunches in the server's packets. A subclass says which class each block has: `PacketReader` asks the
/// engine, and a server's trace asks its own copy of the classes.
///
/// For each packet call `start`, then `next` until that returns false. After each `next`, read the body unless the
/// frame is a fragment.
class SHEAF_REPLICATION_API BunchReader : protected ClassSource {
public:
    /// Returns the server's tick.
    std::uint64_t start(BitView payload);
    /// Returns false at the end of the packet, or if it is malformed.
    bool next();
    [[nodiscard]] bool failed() const { return in_.failed(); }
    [[nodiscard]] const BunchFrame& frame() const { return frame_; }

    [[nodiscard]] const DecodedBunch& body() const { return body_; }
    /// Whether it is a plain bunch, or repeats one.
    [[nodiscard]] bool has_only_values() const {
        return (frame_.form == BunchForm::plain || frame_.form == BunchForm::repeat) &&
               body_.header.close == CloseReason::none;
    }

protected:
    /// The actor whose channel it is, and its class as in a `Block`.
    struct Head {
        NetGuid actor;
        const ClassLayout* layout = nullptr;
        ClassPlan plan{};
    };

    ~BunchReader() = default;

    /// These two fill `body`, and return false if it is malformed.
    bool read_frame_body(const Head& head);
    /// `joined` is all the fragments of a reliable bunch. It does not depend on the packet that they came in.
    bool read_joined_body(BitView joined, const Head& head);
    /// The rest of the bunch may need this static name. False stops the read.
    virtual bool take_export(const Export& entry) = 0;

private:
    bool read(BitReader& in, BunchForm form, const Head& head);
    void read_general(BitReader& in, BunchForm form);
    void read_exports(BitReader& in);
    void read_calls(BitReader& in);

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
};

}  // namespace sheaf::detail

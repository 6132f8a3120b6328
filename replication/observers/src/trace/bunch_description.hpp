#pragma once

#include "proxy/read/decoded_bunch.hpp"

#include <sheaf/observers/trace_record.hpp>
#include <sheaf/replication/detail/observer.hpp>

#include <string>
#include <vector>

namespace sheaf::detail {

// Both sides describe a bunch from what a `BunchReader` made of its bits, so their traces agree.

/// What a bunch's body, or a client's call, says. It does not depend on the packet that carries it.
struct BodyDescription {
    TracedBunch record;
    std::vector<TracedSpan> spans{};  ///< In order, and without offsets. Empty if the body is not known.
};

struct NamedCall {
    std::string class_name;  ///< Of its target. Empty if that is not known.
    TracedCall call;
};

/// Gives the names and values of what a bunch holds.
class BunchVocabulary {
public:
    /// Empty if the block has no class.
    [[nodiscard]] virtual std::string class_name(const Block& block) const = 0;
    [[nodiscard]] virtual Value::Field describe(const Block& block, const Field& field) const = 0;
    [[nodiscard]] virtual NamedCall describe(const Call& call, const Content& content) const = 0;

protected:
    ~BunchVocabulary() = default;
};

/// For a call whose class the reader does not know.
NamedCall unknown_call(std::size_t rpc);

BodyDescription describe_body(const DecodedBunch& body, BunchForm form, const BunchVocabulary& vocabulary);
/// By the live classes. Short numbers are completed from the channel's values, unless the bunch `is_superseded`.
BodyDescription describe_body(const DecodedBunch& body, BunchForm form, const ChannelContext& channel,
                              bool is_superseded = false);
/// `joined` is the whole body, if that was split or held for a joint, and this record is to list it.
TracedBunch describe_bunch(const BunchFrame& frame, BodyDescription body, BitView joined = {});

/// Only a reliable call has an `id`.
BodyDescription describe_call(const CallView& call, std::optional<std::uint64_t> id);
/// The same for a call that is named already.
BodyDescription describe_call(NetGuid actor, NetGuid target, NamedCall named, std::size_t bits);
/// `call` is null unless the piece completes one.
TracedBunch describe_piece(const PieceView& piece, const BodyDescription* call);

}  // namespace sheaf::detail

#pragma once

#include "values/audience.hpp"
#include "values/blob.hpp"
#include "wire/fragment_codec.hpp"

#include <sheaf/net/detail/always_inline.hpp>
#include <sheaf/net/detail/bit_reader.hpp>
#include <sheaf/net/detail/bit_writer.hpp>
#include <sheaf/replication/detail/bunch_kinds.hpp>
#include <sheaf/replication/export.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::detail {

/// A packet that goes with a goodbye is this much smaller than the largest, so that the reliable message that the host
/// wraps around it still fits into one datagram.
inline constexpr std::size_t last_packet_spare_bytes = 8;

/// What comes before the bunches in a packet from the server.
struct PacketPrefix {
    static constexpr unsigned tick_order = 10;
    static constexpr unsigned channel_order_bits = 4;
    static constexpr std::size_t max_bits = 128;

    std::uint64_t tick = 0;
    unsigned channel_order = 0;  ///< For the packet's `ChannelSequence`.
};

inline void write_packet_prefix(BitWriter& out, const PacketPrefix& prefix) {
    out.write_varint(prefix.tick, PacketPrefix::tick_order);
    out.write(prefix.channel_order, PacketPrefix::channel_order_bits);
}

inline PacketPrefix read_packet_prefix(BitReader& in) {
    const std::uint64_t tick = in.read_varint(PacketPrefix::tick_order);
    return {tick, static_cast<unsigned>(in.read(PacketPrefix::channel_order_bits))};
}

/// Names an actor's channel on the wire. It is the same on every connection, so that they can share runs of updates.
using ChannelId = std::uint32_t;

/// The channels of one packet's bunches, each written as the step from the one before.
class SHEAF_REPLICATION_API ChannelSequence {
public:
    /// The most that `write` and `write_end` add.
    static constexpr std::size_t max_bits = 64;
    static constexpr std::size_t end_bits = 17;

    /// `order` is about the base-2 logarithm of the usual step.
    explicit ChannelSequence(unsigned order = 0) : order_(order) {}

    /// The best order for `count` steps whose bit widths add up to `width_sum`.
    static unsigned order_for(std::size_t width_sum, std::size_t count) {
        return static_cast<unsigned>(std::clamp<std::size_t>(width_sum / std::max<std::size_t>(count, 1), 1, 15));
    }
    unsigned order() const { return order_; }

    /// What names the channel next in the packet.
    SHEAF_ALWAYS_INLINE BitCode code_for(ChannelId channel) const {
        return channel >= next_ ? varint_code(channel - next_ + 1, order_) : restart_at(channel);
    }
    /// The channel's bunch has been written.
    void pass(ChannelId channel) { next_ = channel + 1; }
    void write(BitWriter& out, ChannelId channel) {
        out.write(code_for(channel));
        pass(channel);
    }
    void write_end(BitWriter& out) const;
    /// Nothing at the end, or if the reader failed.
    std::optional<ChannelId> read(BitReader& in);

private:
    static constexpr unsigned restart_order = 8;

    BitCode restart_at(ChannelId channel) const;

    unsigned order_;
    ChannelId next_ = 0;
};

/// A packet's bunches are mostly alike, so the short forms leave out what an earlier one in the packet said.
enum class BunchForm : std::uint8_t {
    repeat,   ///< Only values, in the shape of the plain bunch, the bare close or the repeat just before it.
    plain,    ///< Only content, and that has only update blocks.
    sibling,  ///< An open with the `Spawn` and the audience of the last one, and no calls before or in it.
    general,
    fragment,  ///< Of a reliable bunch, whose body is that of a general one.
};

/// A unary code: as many zeros as the form's value, then a one unless it is the last form.
constexpr BitCode code_of(BunchForm form) {
    const auto zeros = static_cast<unsigned>(form);
    return form == BunchForm::fragment ? BitCode{0, zeros} : BitCode{std::uint64_t{1} << zeros, zeros + 1};
}
SHEAF_REPLICATION_API void write_bunch_form(BitWriter& out, BunchForm form);
SHEAF_REPLICATION_API BunchForm read_bunch_form(BitReader& in);

struct BunchHeader {
    bool open = false;
    CloseReason close = CloseReason::none;
    /// Set in an open and when the audience changed. The bunch then lists every subobject that the client may see,
    /// and conditional properties that it omits are reset.
    std::optional<Audience> audience;
    /// With an audience that is in a group: the kinds of group that it shares with the actor. None means the plain one.
    std::vector<std::string> group_kinds{};
    bool has_calls = false;
    /// In an open: the sequence number of the channel's first reliable call.
    std::uint32_t first_call = 0;
    /// In an open for the owner: the client may have spawned the actor itself, under this key.
    std::optional<std::uint32_t> spawn_key{};

    bool operator==(const BunchHeader&) const = default;
};

SHEAF_REPLICATION_API void write_bunch_header(BitWriter& out, const BunchHeader& header);
SHEAF_REPLICATION_API BunchHeader read_bunch_header(BitReader& in);

/// Marks the fragments of reliable bunches that the client must apply at once, when it has them all.
struct JointTag {
    /// The most that `write_joint_tag` adds.
    static constexpr std::size_t max_bits = 128;

    std::uint64_t id = 0;  ///< Counts a connection's joints from 1.
    std::size_t parts = 0;
};

/// It comes between a fragment's form and its header.
SHEAF_REPLICATION_API void write_joint_tag(BitWriter& out, const std::optional<JointTag>& tag);
[[nodiscard]] SHEAF_REPLICATION_API std::optional<JointTag> read_joint_tag(BitReader& in);

/// A call from the server.
struct Call {
    NetGuid target;
    std::size_t rpc = 0;
    Blob arguments;
    /// On the server: Sheaf has made it, to help the client draw or predict the actor. It is dropped when its channel
    /// closes, since it would otherwise take along a state that the client may no longer see.
    bool is_hint = false;
};

/// Shared by all the channels that a multicast goes to.
using SharedCall = std::shared_ptr<const Call>;

/// The calls of one bunch: the reliable ones by rising sequence number, and the unreliable ones.
class SHEAF_REPLICATION_API CallSequence {
public:
    explicit CallSequence(NetGuid actor) : actor_(actor) {}

    void write(BitWriter& out, const Call& call, std::optional<std::uint64_t> sequence);
    /// All of that but the bits of its arguments, which come last.
    void write_head(BitWriter& out, const Call& call, std::optional<std::uint64_t> sequence);
    static void write_end(BitWriter& out) { out.write_bool(false); }
    /// False at the end, or if the reader failed.
    bool read(BitReader& in, Call& call, std::optional<std::uint64_t>& sequence);

private:
    NetGuid actor_;
    std::uint64_t next_ = 0;
};

}  // namespace sheaf::detail

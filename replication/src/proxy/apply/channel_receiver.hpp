#pragma once

#include "proxy/apply/bunch_applier.hpp"
#include "proxy/apply/joint_table.hpp"
#include "proxy/read/packet_reader.hpp"

#include <sheaf/replication/detail/observer.hpp>
#include <sheaf/replication/export.hpp>

#include <vector>

namespace sheaf::detail {

/// Owns a client's channels. For each bunch that the reader finds, it decides whether to apply it, to skip it as
/// superseded, or to keep it as a fragment.
class SHEAF_REPLICATION_API ChannelReceiver {
public:
    /// `max_channels` bounds how many the server may use at once.
    ChannelReceiver(Engine& engine, std::size_t max_channels, GuidTable& guids, ClassLayouts& layouts,
                    BunchApplier& applier, ProxyObserver& observer)
        : engine_(engine),
          max_channels_(max_channels),
          guids_(guids),
          layouts_(layouts),
          applier_(applier),
          observer_(observer) {}
    ChannelReceiver(const ChannelReceiver&) = delete;
    ChannelReceiver& operator=(const ChannelReceiver&) = delete;
    ~ChannelReceiver();

    /// A late bunch cannot be read once its classes are forgotten, and that hides the rest of its packet. Such a packet
    /// is `cut_short`. It must not be acked, so that the server sends its contents again.
    enum class Outcome : std::uint8_t { complete, cut_short };
    Result<Outcome> receive(BitView payload, PacketNumber number);

    /// Before a module is unloaded. An error if the server still replicates one of its classes.
    Result<> forget_classes_of(const Package& package);
    /// The newest that any packet carried, and the last packet's.
    std::uint64_t server_tick() const { return server_tick_; }
    std::uint64_t packet_tick() const { return packet_tick_; }
    /// In order of first use.
    const std::vector<ChannelEntry>& entries() const { return entries_; }

private:
    ChannelEntry& entry_for(ChannelId channel);
    void prefetch_channel(const ChannelEntry& entry) const;
    /// Drops the entries of closed channels, so that memory follows what is in view and not all that ever was.
    void forget_closed();
    const ClassLayout* layout_named(std::string_view class_name);
    /// `joined` is set for a reliable bunch.
    Result<Outcome> receive_bunch(ChannelEntry& entry, const BunchFrame& frame, const BitView* joined);
    Result<Outcome> receive_fragment(ChannelEntry& entry, const BunchFrame& frame);
    /// Applies the entry's partial bunch, which is complete.
    Result<Outcome> receive_joined(ChannelEntry& entry, const BunchFrame& frame);
    /// Every reliable bunch that is applied goes through here.
    Result<Outcome> receive_reliable(ChannelEntry& entry, const BunchFrame& frame, std::uint64_t id, BitView bits);
    /// Call it after a fragment with a joint's tag. If that completes the joint, it applies all the parts.
    Result<Outcome> advance_joint(const ChannelEntry& entry, const BunchFrame& frame);
    /// For a partial bunch that the server has replaced.
    void abandon_partial(ChannelEntry& entry);
    void drop_partial(ChannelEntry& entry);

    Engine& engine_;
    std::size_t max_channels_;
    GuidTable& guids_;
    ClassLayouts& layouts_;
    BunchApplier& applier_;
    ProxyObserver& observer_;
    PacketReader reader_{guids_, layouts_};

    std::vector<ChannelEntry> entries_;
    /// By channel id: the place in `entries_` plus one, or zero. With the next array, an id that is not in use costs at
    /// most 12 bytes, and `limits::channel_ids` bounds the total.
    std::vector<std::uint32_t> places_;
    /// By channel id: the last reliable bunch that was completed. It outlasts the entry, since the server resends
    /// fragments for as long as their acks are lost.
    std::vector<std::uint64_t> last_reliable_ids_;
    JointTable joints_;
    std::size_t in_use_ = 0;
    std::size_t forget_at_size_ = 0;
    /// Packets up to this one may hold superseded bunches for entries that are gone, so they are not read.
    PacketNumber forgotten_through_ = 0;
    std::size_t partial_bytes_ = 0;
    std::uint64_t server_tick_ = 0;
    std::uint64_t packet_tick_ = 0;
    PacketNumber number_ = 0;
};

}  // namespace sheaf::detail

#pragma once

#include "authority/capture/records.hpp"
#include "authority/util/channel_set.hpp"
#include "authority/util/guid_set.hpp"

#include <algorithm>
#include <cassert>
#include <optional>
#include <vector>

namespace sheaf::detail {

#pragma pack(push, 1)
/// What a client is known to have of one channel. There may be millions, so it is packed into five bytes.
struct ChannelBaseline {
    Version acked = 0;          ///< It lags while the channel is on the shared baseline.
    bool was_sent : 1 = false;  ///< It may be false on a shared channel. See `ClientConnection::was_sent`.
    bool audience_unacked : 1 = false;
    bool close_in_flight : 1 = false;
    bool is_shared : 1 = false;
};
#pragma pack(pop)

/// What one client is known to have. A channel's *baseline* is a version of its actor that the client has, or has
/// passed. Each bunch holds all that changed since then.
///
/// Advancing one baseline for each acked bunch would cost a cache miss for each. So most channels use the connection's
/// *shared baseline*: the newest version whose packets, and all earlier ones, are no longer in flight.
///
/// The invariant: **for each channel on the shared baseline, every change up to that version has been acked.** It holds
/// if each change goes out with the very next send, and if the channel leaves before the baseline passes a change that
/// was lost or delayed. For example, an actor changes in versions 11, 12 and 13, which go out in packets A, B and C:
///
/// | Event        | Shared baseline | The channel                                                     |
/// |--------------|-----------------|-----------------------------------------------------------------|
/// | A is acked   | 11              | Is not touched                                                  |
/// | B is lost    | 11, then 12     | Leaves first, keeps 11 as its own, and resends all since 11     |
/// | C is acked   | 13              | Stays at 11, since C lists it only for the case of a loss       |
/// | Resend acked | 13              | Joins again                                                     |
///
/// Had it stayed on in the second row, the next bunch would omit what changed in version 12, which the client may lack.
///
/// Three refinements keep more channels on it:
/// - A loss is *made good* if a later bunch of that actor has been acked by then, since that one held all that the lost
///   one did. The channel then stays.
/// - An update rate delays an actor's changes on all connections alike. Its channels stay, and the invariant holds for
///   a version that is `ActorChannels::lag` older.
/// - A spawned actor has no earlier change, so its channels start on it. Until the baseline reaches the actor's first
///   version, each of their bunches is an open.
class Baselines {
public:
    void grow(std::size_t channel_count) { channels_.resize(channel_count); }
    void reserve(std::size_t channel_count) { channels_.reserve(channel_count); }
    void reset(ChannelSlot channel) {
        assert(!is_shared(channel));
        channels_[channel] = {};
    }

    const ChannelBaseline& operator[](ChannelSlot channel) const { return channels_[channel]; }
    /// For a channel on the shared baseline. `lag` is `ActorChannels::lag`.
    Version of(ChannelSlot channel, Version lag) const {
        return std::max(Version{channels_[channel].acked}, shared_ - std::min(shared_, lag));
    }

    void on_audience_changed(ChannelSlot channel) { channels_[channel].audience_unacked = true; }
    void on_sent(ChannelSlot channel) { channels_[channel].was_sent = true; }
    void set_close_in_flight(ChannelSlot channel, bool is_in_flight) {
        channels_[channel].close_in_flight = is_in_flight;
    }
    void on_acked(ChannelSlot channel, Version version, bool has_current_audience) {
        ChannelBaseline& own = channels_[channel];
        // `std::max` takes references, which must not bind to a member of a packed struct.
        const Version acked = own.acked;
        own.acked = std::max(acked, version);
        if (has_current_audience) own.audience_unacked = false;
    }

    Version shared() const { return shared_; }
    bool is_shared(ChannelSlot channel) const { return channels_[channel].is_shared; }
    /// Whether the invariant would hold for the channel, right after a send. `newest` is the last version that changed
    /// anything for it, and `delayed_through` the last that may have waited with no call of `note_gap`.
    bool may_share(ChannelSlot channel, Version newest, Version delayed_through) const {
        const ChannelBaseline& own = channels_[channel];
        if (!may_share_ || own.acked == 0 || own.audience_unacked) return false;
        // Each change must be acked, or else have gone out at once in a packet that is not known to be lost.
        return own.acked >= newest || own.acked > std::max(last_gap_, delayed_through);
    }
    void share(ChannelSlot channel) { channels_[channel].is_shared = true; }
    /// The channel keeps what it had from the shared baseline as its own.
    void unshare(ChannelSlot channel, Version baseline, bool was_sent) {
        ChannelBaseline& own = channels_[channel];
        own.acked = baseline;
        own.was_sent = was_sent;
        own.is_shared = false;
    }

    /// Some channel's change was lost or delayed.
    void note_gap() { last_gap_ = last_sent_; }
    /// No further channel joins. A goodbye needs that, since it learns of each channel from single packets.
    void stop_sharing() { may_share_ = false; }
    bool takes_channels() const { return may_share_; }

    /// The newest version at the time of the last send.
    Version last_sent() const { return last_sent_; }
    void end_send(Version newest) {
        assert(newest >= last_sent_);
        last_sent_ = newest;
    }
    /// Call it once the channels of all lost packets have left. The argument is the `SentPacket::sent_after` of the
    /// oldest packet in flight, if there is one.
    void advance(std::optional<Version> before_oldest_packet) {
        const Version next = before_oldest_packet.value_or(last_sent_);
        assert(shared_ <= next && next <= last_sent_);
        shared_ = next;
    }

    bool has_export(NetGuid guid) const { return exports_.contains(guid); }
    void on_exports_acked(const std::vector<NetGuid>& guids) {
        for (const NetGuid guid : guids) exports_.insert(guid);
        if (!guids.empty()) ++export_changes_;
    }
    /// It rises whenever `has_export` may have changed.
    [[nodiscard]] std::uint32_t export_changes() const { return export_changes_; }
    void forget_exports_if(FunctionRef<bool(NetGuid)> is_expired) {
        exports_.erase_if(is_expired);
        ++export_changes_;
    }

private:
    std::vector<ChannelBaseline> channels_;

    Version shared_ = 0;
    Version last_sent_ = 0;
    /// Since this version, every change has gone out at once, and none is known to be lost.
    Version last_gap_ = 0;
    bool may_share_ = true;
    std::uint32_t export_changes_ = 0;
    GuidSet exports_;
};

}  // namespace sheaf::detail

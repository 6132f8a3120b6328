#pragma once

#include "authority/capture/records.hpp"
#include "authority/util/channel_set.hpp"
#include "authority/util/guid_set.hpp"

#include <algorithm>
#include <cassert>
#include <optional>
#include <vector>

namespace sheaf::detail {

/// What a client is known to have of one channel.
struct ChannelBaseline {
    Version acked = 0;  ///< It lags while the channel is on the shared baseline.
    bool was_sent = false;
    bool audience_unacked = false;
    bool close_in_flight = false;
};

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
/// | Resend acked | 13              | Has 13 as its own, and joins again with the actor's next change |
///
/// Had it stayed on in the second row, the next bunch would omit what changed in version 12, which the client may lack.
class Baselines {
public:
    void grow(std::size_t channel_count) {
        channels_.resize(channel_count);
        on_shared_.grow(channel_count);
    }
    void reset(ChannelId channel) {
        assert(!is_shared(channel));
        channels_[channel] = {};
    }

    const ChannelBaseline& operator[](ChannelId channel) const { return channels_[channel]; }
    Version of(ChannelId channel) const { return is_shared(channel) ? shared_ : channels_[channel].acked; }

    void on_audience_changed(ChannelId channel) { channels_[channel].audience_unacked = true; }
    void on_sent(ChannelId channel) { channels_[channel].was_sent = true; }
    void set_close_in_flight(ChannelId channel, bool is_in_flight) {
        channels_[channel].close_in_flight = is_in_flight;
    }
    void on_acked(ChannelId channel, Version version, bool has_current_audience) {
        ChannelBaseline& own = channels_[channel];
        own.acked = std::max(own.acked, version);
        if (has_current_audience) own.audience_unacked = false;
    }

    Version shared() const { return shared_; }
    bool is_shared(ChannelId channel) const { return on_shared_.contains(channel); }
    /// Call it as a bunch with the actor's newest state is sent. `may_have_waited` says that a change may have been
    /// delayed with no call of `note_gap`.
    void try_to_share(ChannelId channel, const ActorRecord& actor, bool may_have_waited) {
        const ChannelBaseline& own = channels_[channel];
        if (!may_share_ || own.acked == 0 || own.audience_unacked || !actor.is_alike_for_all()) return;
        // The change must be this tick's, and joining must not lower the channel's baseline.
        if (actor.version <= last_sent_ || own.acked > shared_) return;
        // Each earlier change must be acked, or else have gone out at once in a packet that is not known to be lost.
        if (own.acked >= actor.previous_version || (own.acked > last_gap_ && !may_have_waited))
            on_shared_.insert(channel);
    }
    /// The channel keeps the shared baseline's present value as its own.
    void unshare(ChannelId channel) {
        if (!is_shared(channel)) return;
        on_shared_.erase(channel);
        channels_[channel].acked = std::max(channels_[channel].acked, shared_);
    }
    /// Some channel's change was lost or delayed.
    void note_gap() { last_gap_ = last_sent_; }
    /// No further channel joins. A goodbye needs that, since it learns of each channel from single packets.
    void stop_sharing() { may_share_ = false; }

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
    }
    void forget_exports_if(FunctionRef<bool(NetGuid)> is_expired) { exports_.erase_if(is_expired); }

private:
    std::vector<ChannelBaseline> channels_;
    ChannelFlags on_shared_;
    Version shared_ = 0;
    Version last_sent_ = 0;
    /// Since this version, every change has gone out at once, and none is known to be lost.
    Version last_gap_ = 0;
    bool may_share_ = true;
    GuidSet exports_;
};

}  // namespace sheaf::detail

#pragma once

#include "authority/channel.hpp"
#include "authority/guid_set.hpp"
#include "authority/in_step_channels.hpp"
#include "authority/pending_channels.hpp"
#include "authority/sent_log.hpp"
#include "authority/slot_set.hpp"

#include <sheaf/net/detail/packet_stream.hpp>

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

namespace sheaf::detail {

/// What one packet carried, for when its fate is known.
struct SentPacket {
    struct Bunch {
        static constexpr Version bare_close = ~Version{0};

        Slot slot = 0;
        Version version = 0;
        std::uint16_t audience_epoch = 0;
        std::uint8_t generation = 0;
    };
    /// A reliable call by its sequence number, or a part by its bunch's id and its index.
    struct Piece {
        Slot slot = 0;
        std::uint8_t generation = 0;
        std::uint64_t number = 0;
        std::size_t part = 0;
    };

    /// The newest version at the send before this packet's.
    Version sent_after = 0;
    LogStretch slots_in_step;  ///< Read only if it is lost.
    LogStretch bunches;
    std::vector<Piece> calls;
    std::vector<Piece> parts;
    std::vector<NetGuid> exports;

    void clear() {
        calls.clear();
        parts.clear();
        exports.clear();
    }
};

/// One connection's channels: opening and closing them, and what acks and losses do to them.
class ChannelTable {
public:
    explicit ChannelTable(LinkIndex link) : link_(link) {}
    ChannelTable(const ChannelTable&) = delete;
    ChannelTable& operator=(const ChannelTable&) = delete;
    ~ChannelTable();

    Channel& operator[](Slot slot) { return channels_[slot]; }
    const Channel& operator[](Slot slot) const { return channels_[slot]; }
    const std::vector<Channel>& all() const { return channels_; }
    /// Null unless the connection sees the actor now.
    const Channel* find_open(const ActorRecord& actor) const;

    ChannelExtras* find_extras(Slot slot) { return channels_[slot].has_extras ? &extras_.at(slot) : nullptr; }
    ChannelExtras& extras(Slot slot);
    void for_each_pinned(const auto& visitor) const {
        for (const auto& [slot, more] : extras_) {
            if (more.pinned) visitor(*more.pinned);
        }
    }

    /// The slots that may have calls or a pinned bunch, in order.
    std::vector<Slot> slots_with_extras() const;

    bool is_full() const { return free_.empty() && channels_.size() >= limits::channels; }
    /// If the actor's last channel is still closing, the new one is held until that close is acked.
    Slot open(ActorRecord& actor, Audience audience, bool is_in_first_view);
    void change_audience(Slot slot, Audience audience);
    void close(Slot slot, CloseReason reason);
    void free(Slot slot);
    void add_call(Slot slot, const ObjectRecord& target, Audience audience, SharedCall call, bool reliable);
    /// Gives up the channel's pinned bunch. The next bunch says again whatever of it the client may still see.
    void unpin(Slot slot);

    /// The client has loaded that world, so its channels are no longer held.
    void enter_world(WorldNumber world);
    WorldNumber loaded_world() const { return loaded_world_; }
    /// Nothing if no world has any.
    std::optional<WorldNumber> oldest_world_with_channels() const;

    /// The channel may have something to send.
    void mark_pending(Slot slot) {
        fall_out_of_step(slot);
        marked_.insert(slot);
    }
    /// The same for a change that all may see at once, by its index in the `TickChanges`. The channel is not read.
    void mark_changed(Slot slot, std::uint32_t change) {
        if (in_step.contains(slot)) return in_step.changes.push_back({slot, change});
        marked_.insert(slot);
    }
    /// Gives the channels marked since the last call, by slot. Each must then get its turn or be added as waiting.
    void take_marked(std::vector<Slot>& slots);
    void add_waiting(Slot slot);
    /// Whether its next bunch is a first open or is split.
    bool is_bulk(Slot slot) const {
        const Channel& channel = channels_[slot];
        const PinnedBunch* pinned = channel.has_extra_work ? extras_.at(slot).pinned.get() : nullptr;
        return pinned != nullptr ? pinned->fragments.count() > 1 : !channel.was_sent && !channel.is_closing();
    }
    /// Whether it is a subsystem's, and an older one of that class has yet to be closed. A client has room for only
    /// one.
    bool awaits_predecessor(const Channel& channel) const;
    bool has_pending() const {
        return !marked_.empty() || !in_step.changes.empty() || !updates.empty() || !bulk.empty();
    }

    Version baseline(Slot slot) const { return in_step.contains(slot) ? in_step.baseline : channels_[slot].acked; }
    /// In place of a send.
    void put_off_changes();

    /// The packet being written carries the channel's newest state, or only its close.
    void note_sent(Slot slot);
    void note_sent_in_step(Slot slot) { sent_in_step_.add(slot); }
    void note_close_sent(Slot slot);
    void end_packet(SentPacket& packet);
    void settle(const SentPacket& packet, bool acked);
    /// After the fates that are known have been settled. Null means that no packet is in flight.
    void advance_to(const SentPacket* oldest);
    bool has_export(NetGuid guid) const { return acked_exports_.contains(guid); }
    void forget_exports_if(FunctionRef<bool(NetGuid)> is_expired) { acked_exports_.erase_if(is_expired); }
    std::size_t first_view_unacked() const { return first_view_unacked_; }

    /// First opens and large bunches wait apart from updates, so that neither can starve the other.
    PendingChannels updates;
    PendingChannels bulk;
    std::uint32_t send_count = 0;
    InStepChannels in_step;

    /// Channels that may need a pinned bunch before this commit ends.
    std::vector<Slot> to_review;

    QueueLoad queued_calls;
    std::size_t pinned_bytes = 0;
    /// Of the split bunches that have begun, which the client must hold until they are whole.
    std::size_t partial_bytes = 0;
    std::uint64_t last_pinned_id = 0;

private:
    /// As a bunch with its newest state is sent.
    void try_to_fall_into_step(Slot slot);
    void fall_out_of_step(Slot slot) {
        if (!in_step.contains(slot)) return;
        in_step.erase(slot);
        channels_[slot].acked = std::max(channels_[slot].acked, in_step.baseline);
    }
    Channel* find(Slot slot, std::uint8_t generation);
    void settle_bunch(const SentPacket::Bunch& bunch, bool acked);
    void settle_part(const SentPacket::Piece& part, bool acked);
    void confirm(Channel& channel, Version version, std::uint16_t audience_epoch);
    void confirm_exports(const std::vector<NetGuid>& exports);
    void leave_first_view(Channel& channel);
    void drop_acked_calls(ChannelExtras& extras, const QueueLoad& dropped);
    void leave_observers(Slot slot);
    void update_hold(Slot slot);

    LinkIndex link_;
    std::vector<Channel> channels_;
    std::vector<Slot> free_;
    std::vector<const ActorRecord*> closing_subsystems_;
    SlotSet marked_;
    SentLog<Slot> sent_in_step_;
    SentLog<SentPacket::Bunch> sent_bunches_;
    std::unordered_map<Slot, ChannelExtras> extras_;
    /// Closing channels, oldest first, whose actors have come back into view and have newer ones.
    std::unordered_map<const ActorRecord*, std::deque<Slot>> replaced_;
    GuidSet acked_exports_;
    WorldNumber loaded_world_ = 0;
    std::map<WorldNumber, std::size_t> channel_counts_;  ///< For the loaded world and later ones.
    std::size_t first_view_unacked_ = 0;
};

}  // namespace sheaf::detail

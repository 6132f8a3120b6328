#include "authority/channel_table.hpp"
#include "authority/prefetch.hpp"

#include <algorithm>

// What each packet carried, and what its ack or its loss does to the channels.
namespace sheaf::detail {

void ChannelTable::note_sent(Slot slot) {
    if (!in_step.contains(slot)) try_to_fall_into_step(slot);
    if (in_step.contains(slot)) return note_sent_in_step(slot);
    Channel& channel = channels_[slot];
    channel.was_sent = true;
    sent_bunches_.add({slot, channel.actor->version, channel.audience_epoch, channel.generation});
}

void ChannelTable::note_close_sent(Slot slot) {
    const Channel& channel = channels_[slot];
    sent_bunches_.add({slot, SentPacket::Bunch::bare_close, channel.audience_epoch, channel.generation});
}

void ChannelTable::end_packet(SentPacket& packet) {
    packet.sent_after = in_step.last_sent;
    packet.slots_in_step = sent_in_step_.end_packet();
    packet.bunches = sent_bunches_.end_packet();
}

void ChannelTable::advance_to(const SentPacket* oldest) {
    in_step.baseline = oldest != nullptr ? oldest->sent_after : in_step.last_sent;
    sent_in_step_.forget_before(oldest != nullptr ? &oldest->slots_in_step : nullptr);
    sent_bunches_.forget_before(oldest != nullptr ? &oldest->bunches : nullptr);
}

void ChannelTable::settle(const SentPacket& packet, bool acked) {
    if (acked) {
        confirm_exports(packet.exports);
    } else {
        in_step.note_gap();
        // A slot that has a new channel by now is only looked at in vain.
        for (const Slot slot : sent_in_step_[packet.slots_in_step]) mark_pending(slot);
    }
    for (const SentPacket::Piece& call : packet.calls) {
        if (find(call.slot, call.generation) == nullptr) continue;
        ChannelExtras& more = extras(call.slot);
        drop_acked_calls(more, more.reliable.settle(call.number, acked));
        if (more.reliable.has_unsent()) mark_pending(call.slot);
    }
    for_each_ahead(
        sent_bunches_[packet.bunches], [&](const SentPacket::Bunch& bunch) { prefetch(channels_[bunch.slot]); },
        [&](const SentPacket::Bunch& bunch) { settle_bunch(bunch, acked); });
    for (const SentPacket::Piece& part : packet.parts) settle_part(part, acked);
}

inline void ChannelTable::settle_bunch(const SentPacket::Bunch& bunch, bool acked) {
    Channel* channel = find(bunch.slot, bunch.generation);
    if (channel == nullptr) return;
    if (bunch.version == SentPacket::Bunch::bare_close) {
        if (acked) return free(bunch.slot);
        channel->close_in_flight = false;
        mark_pending(bunch.slot);
    } else if (acked) {
        confirm(*channel, bunch.version, bunch.audience_epoch);
    } else if (in_step.contains(bunch.slot)) {
        mark_pending(bunch.slot);
    } else if (!channel->is_closing() && channel->is_behind()) {
        // A later change has a bunch of its own, which holds all that this one did, unless an update rate holds it
        // back.
        const ActorRecord& actor = *channel->actor;
        if (bunch.version >= actor.version_for[channel->audience] || actor.is_throttled) mark_pending(bunch.slot);
    }
}

void ChannelTable::settle_part(const SentPacket::Piece& part, bool acked) {
    Channel* channel = find(part.slot, part.generation);
    if (channel == nullptr) return;
    ChannelExtras& more = extras(part.slot);
    // The bunch may have been given up.
    if (!more.pinned || more.pinned->fragments.message_id() != part.number) return;
    PinnedBunch& bunch = *more.pinned;
    if (!acked) {
        bunch.fragments.on_lost(part.part);
        return mark_pending(part.slot);
    }
    bunch.fragments.on_acked(part.part);
    if (!bunch.fragments.is_acked()) return;
    confirm(*channel, bunch.version, bunch.audience_epoch);
    confirm_exports(bunch.exports);
    drop_acked_calls(more, more.reliable.drop_before(bunch.calls_end));
    const bool closed = bunch.closes;
    unpin(part.slot);
    if (closed) free(part.slot);
}

void ChannelTable::drop_acked_calls(ChannelExtras& extras, const QueueLoad& dropped) {
    queued_calls -= dropped;
    const SendQueue<SharedCall>& queue = extras.reliable;
    extras.targets.forget_acked(queue.begin_sequence(), queue.end_sequence() - queue.begin_sequence());
}

inline void ChannelTable::confirm(Channel& channel, Version version, std::uint16_t audience_epoch) {
    channel.acked = std::max(channel.acked, version);
    if (audience_epoch == channel.audience_epoch) channel.audience_unacked = false;
    leave_first_view(channel);
}

void ChannelTable::confirm_exports(const std::vector<NetGuid>& exports) {
    for (const NetGuid guid : exports) acked_exports_.insert(guid);
}

void ChannelTable::leave_first_view(Channel& channel) {
    if (!channel.is_in_first_view) return;
    --first_view_unacked_;
    channel.is_in_first_view = false;
}

}  // namespace sheaf::detail

#include "authority/packet_sender.hpp"
#include "authority/prefetch.hpp"

#include <algorithm>

// The usual turn, which is one small update in the tick of its change. Each short cut here writes the very bits that
// `take_turn` would, so a trace, which needs the long way, changes nothing.
namespace sheaf::detail {

[[gnu::always_inline]] inline bool PacketSender::send_in_step(PacketBuilder& packets, Slot slot) {
    Link& link = packets.link;
    const ShortUpdate& update = changes_.update_since(change_of_slot_[slot], link.channels.in_step.baseline, contents_);
    if (!bunches_.write_short(update, [&](BitCode bunch) { return packets.append_short(slot, bunch); })) return false;
    link.channels.note_sent_in_step(slot);
    return true;
}

bool PacketSender::send_short(PacketBuilder& packets, Slot slot) {
    Link& link = packets.link;
    const Channel& channel = link.channels[slot];
    if (channel.acked == 0 || channel.has_extra_work || channel.is_closing() || !channel.is_behind()) return false;
    const ShortUpdate& update = bunches_.content_for(link, slot).short_update;
    if (!bunches_.write_short(update, [&](BitCode bunch) { return packets.append_short(slot, bunch); })) return false;
    link.channels.note_sent(slot);
    return true;
}

void PacketSender::prefetch_turns(const ChannelTable& channels) {
    cold_actors_.clear();
    const bool all_are_in_step = marked_.size() == channels.in_step.changes.size();
    if (all_are_in_step && is_content_warm_) return;

    for (const Slot slot : marked_) {
        if (channels.in_step.contains(slot))
            prefetch(changes_[change_of_slot_[slot]]);
        else
            prefetch(channels[slot]);
    }
    if (is_content_warm_) return;
    for (const Slot slot : marked_) {
        const TickChanges::Entry* change = channels.in_step.contains(slot) ? &changes_[change_of_slot_[slot]] : nullptr;
        if (change != nullptr && change->serves(channels.in_step.baseline)) continue;
        const ActorRecord* actor = change != nullptr ? change->actor : channels[slot].actor;
        // A burst of opens would only push out what was fetched first.
        if (actor != nullptr && cold_actors_.size() < most_prefetched_actors) cold_actors_.push_back(actor);
    }
    for (const ActorRecord* actor : cold_actors_) prefetch(*actor);
    for (const ActorRecord* actor : cold_actors_) contents_.prefetch_for(*actor);
}

void PacketSender::serve_marked(PacketBuilder& packets, std::size_t until_bits) {
    if (marked_.empty()) return;
    ChannelTable& channels = packets.link.channels;
    packets.expect_step(marked_.back() / marked_.size());
    change_of_slot_.resize(std::max(change_of_slot_.size(), channels.all().capacity()));
    for (const auto [slot, index] : channels.in_step.changes) change_of_slot_[slot] = index;
    if (until_bits > 0) prefetch_turns(channels);
    const bool takes_short_cuts = options_.trace == nullptr;
    const std::uint64_t encodes_before = counters_.encodes;
    std::size_t visited = 0;
    for (const Slot slot : marked_) {
        const bool is_in_step = channels.in_step.contains(slot);
        if (packets.bits() < until_bits && (is_in_step || (!channels[slot].is_waiting && !channels.is_bulk(slot)))) {
            ++visited;
            if (!is_in_step) channels.try_to_fall_into_step(slot);
            if (takes_short_cuts && (is_in_step ? send_in_step(packets, slot) : send_short(packets, slot))) continue;
            if (take_turn(packets, slot) == Turn::finished) continue;
        }
        channels.add_waiting(slot);
    }
    counters_.channels_visited += visited;
    is_content_warm_ = (counters_.encodes - encodes_before) * 8 < visited;
    channels.updates.note_sent(packets.bunches(), packets.bits());
}

}  // namespace sheaf::detail

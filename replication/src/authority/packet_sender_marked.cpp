#include "authority/packet_sender.hpp"
#include "authority/prefetch.hpp"

#include <algorithm>

// The usual turn, which is one small update in the tick of its change. Each short cut here writes the very bits that
// `take_turn` would, so a trace, which needs the long way, changes nothing.
namespace sheaf::detail {

std::size_t PacketSender::send_short(PacketBuilder& packets, std::span<const Slot> slots, std::size_t until_bits) {
    ChannelTable& channels = packets.link.channels;
    const Version baseline = channels.in_step.baseline;
    ShortBunches bunches = packets.start_short(until_bits);
    for (const Slot slot : slots) {
        if (channels.in_step.contains(slot)) [[likely]] {
            if (!bunches.add(slot, changes_.update_since(change_of_slot_[slot], baseline, contents_))) break;
            channels.note_sent_in_step(slot);
        } else {
            const ShortUpdate* update = find_short_update(packets.link, slot);
            if (update == nullptr || !bunches.add(slot, *update)) break;
            channels.note_sent(slot);
        }
    }
    packets.append(bunches);
    return bunches.codes().size();
}

const ShortUpdate* PacketSender::find_short_update(const Link& link, Slot slot) {
    const Channel& channel = link.channels[slot];
    const bool is_usual = channel.acked != 0 && !channel.is_waiting && !channel.has_extra_work && !channel.is_closing();
    return is_usual && channel.is_behind() ? &bunches_.content_for(link, slot).short_update : nullptr;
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
    for (std::span<const Slot> left = marked_; !left.empty();) {
        const bool has_allowance = packets.bits() < until_bits;
        std::size_t served = takes_short_cuts && has_allowance ? send_short(packets, left, until_bits) : 0;
        visited += served;
        if (served == 0) {
            const Slot slot = left.front();
            const bool has_turn = has_allowance && !channels[slot].is_waiting && !channels.is_bulk(slot);
            if (has_turn) ++visited;
            if (!has_turn || take_turn(packets, slot) != Turn::finished) channels.add_waiting(slot);
            served = 1;
        }
        left = left.subspan(served);
    }
    counters_.channels_visited += visited;
    is_content_warm_ = (counters_.encodes - encodes_before) * 8 < visited;
    channels.updates.note_sent(packets.bunches(), packets.bits());
}

}  // namespace sheaf::detail

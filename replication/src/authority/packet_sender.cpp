#include "authority/packet_sender.hpp"

#include "wire/packet_prefix.hpp"
#include "wire/trace_bits.hpp"
#include "wire/trace_content.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace sheaf::detail {

void PacketSender::send(Link& link, std::uint64_t tick, NetTime now, Authority::PacketSink sink) {
    if (link.connection.is_away()) {
        link.last_away = now;
        return;
    }
    Flush flush{link, tick, now, sink};
    take_fates(flush);
    if (now - std::max(link.stream.oldest_unanswered(), link.last_away) > options_.ack_timeout) {
        link.fail(fmt::format("timed out: it acked nothing for {:g} s", options_.ack_timeout.count()));
    }
    if (link.fault) return;

    link.budget.set_rate(static_cast<double>(
        std::max<std::size_t>(link.connection.byte_budget().value_or(options_.bytes_per_second), 1)));
    link.budget.refill(now);
    ++link.channels.send_count;
    if (!link.is_paused && link.budget.available() > 0) send_pending(flush);
    if (flush.bits_sent == 0) probe_if_unanswered(flush);
    if (!link.stream.owes_ack()) return;
    number_ = link.stream.begin_packet(packet_, now);
    packet_.write_bool(false);
    transmit(flush, false);
}

void PacketSender::probe_if_unanswered(Flush& flush) {
    // Resends alone come too seldom to tell a very lossy link from a dead one before the ack time-out.
    const NetTime silence = flush.now - flush.link.stream.oldest_unanswered();
    if (silence <= NetTime(1) || silence <= 2 * flush.link.stream.stats().round_trip) return;
    begin_packet(flush);
    finish_packet(flush);
}

void PacketSender::take_fates(const Flush& flush) {
    Link& link = flush.link;
    fates_.clear();
    link.stream.poll(flush.now, fates_);
    link.sent.resolve(fates_, [&](const PacketFate& fate, const SentPacket& packet) {
        link.channels.settle(packet, fate.acked);
        link.budget.on_fate(fate.acked, flush.now);
        if (options_.trace != nullptr) trace_fate(*options_.trace, flush.tick, link.connection.id(), fate);
    });
}

void PacketSender::send_pending(Flush& flush) {
    ChannelTable& channels = flush.link.channels;
    const std::size_t waiting = channels.updates.size() + channels.bulk.size();
    if (waiting == 0) return;
    const std::size_t allowance = static_cast<std::size_t>(flush.link.budget.available()) * 8;
    const auto usual_step = static_cast<unsigned>(std::bit_width(channels.all().size() / waiting));
    flush.slot_order = std::clamp(usual_step, 2U, 16U) - 1;

    channels.updates.start_turns(allowance, channels.send_count);
    channels.bulk.start_turns(allowance, channels.send_count);
    // Each list is sure of half, and gets what the other leaves.
    serve(flush, channels.updates, allowance / 2);
    serve(flush, channels.bulk, std::max(allowance, flush.bits_sent + packet_.size() + 1));
    serve(flush, channels.updates, allowance);
    channels.updates.end_turns();
    channels.bulk.end_turns();
    end_packet(flush);
    for (const Slot slot : deferred_) channels.mark_pending(slot);
    deferred_.clear();
}

void PacketSender::serve(Flush& flush, PendingChannels& pending, std::size_t until_bits) {
    ChannelTable& channels = flush.link.channels;
    while (!pending.empty() && flush.bits_sent + packet_.size() < until_bits && !flush.link.fault) {
        const Slot slot = pending.peek();
        ++counters_.channels_visited;
        last_bunch_bits_ = 0;
        const Turn turn = take_turn(flush, slot);
        if (turn == Turn::has_more) {
            pending.restart_wait(channels.send_count);
            continue;
        }
        pending.pop(last_bunch_bits_);
        channels[slot].is_pending = false;
        if (turn == Turn::deferred) deferred_.push_back(slot);
    }
}

PacketSender::Turn PacketSender::take_turn(Flush& flush, Slot slot) {
    Link& link = flush.link;
    const Channel& channel = link.channels[slot];
    if (channel.actor == nullptr) return Turn::finished;
    ChannelExtras* extras = link.channels.find_extras(slot);
    if (extras != nullptr && !extras->pinned.empty()) return send_part(flush, slot, extras->pinned.front());

    if (channel.is_closing()) {
        append(flush, slot, [&](std::size_t room) { return bunches_.write_bare_close(packet_, room, link, slot); });
        report(flush, slot, bunches_.traced());
        return Turn::finished;
    }
    const auto has_calls = [&] { return extras != nullptr && extras->has_unsent_calls(); };
    if (!channel.is_behind() && !has_calls()) return Turn::finished;

    const auto write = [&](std::size_t room) { return bunches_.write_update(packet_, room, link, slot); };
    if (bunches_.should_pin(link, slot) || !append(flush, slot, write)) {
        bunches_.pin(link, slot);
        return Turn::has_more;
    }
    report(flush, slot, bunches_.traced());
    if (!has_calls()) return Turn::finished;
    // A client takes a second bunch for one channel in one packet for a repeat.
    end_packet(flush);
    return Turn::has_more;
}

PacketSender::Turn PacketSender::send_part(Flush& flush, Slot slot, PinnedBunch& bunch) {
    ChannelTable& channels = flush.link.channels;
    const std::size_t count = bunch.parts.size();
    std::size_t& index = bunch.first_unsent;
    while (index < count && bunch.parts[index] != PinnedBunch::PartState::unsent) ++index;
    if (index == count) return Turn::finished;

    if (count > 1 && !bunch.has_started) {
        if (channels.partial_bytes > 0 && channels.partial_bytes + bunch.bytes() > limits::partial_bytes)
            return Turn::deferred;
        channels.partial_bytes += bunch.bytes();
    }
    bunch.has_started = true;

    const std::size_t capacity = BunchWriter::capacity_bits(flush.link);
    const std::size_t start = index * capacity;
    const Part part{bunch.id, index, count,
                    bunch.bits.view().slice(start, std::min(capacity, bunch.bits.size() - start))};
    append(flush, slot, [&](std::size_t room) {
        const std::size_t before = packet_.size();
        write_bunch_form(packet_, BunchForm::part);
        write_part(packet_, part);
        return packet_.size() - before <= room;
    });
    bunch.parts[index] = PinnedBunch::PartState::in_flight;
    flush.link.sent.current().parts.push_back({slot, channels[slot].generation, bunch.id, index});

    if (options_.trace != nullptr) report_part(flush, slot, bunch, part);
    return count == 1 ? Turn::finished : Turn::has_more;
}

bool PacketSender::append(Flush& flush, Slot slot, FunctionRef<bool(std::size_t)> write) {
    if (packet_.empty()) begin_packet(flush);
    const std::size_t start = packet_.size();
    const SlotSequence slots_before = slots_;
    slots_.write(packet_, slot);
    last_channel_bits_ = packet_.size() - start;
    const std::size_t limit = flush.link.max_packet_bytes * 8 - SlotSequence::end_bits;
    if (packet_.size() < limit && write(limit - packet_.size())) {
        last_bunch_bits_ = packet_.size() - start;
        ++bunches_in_packet_;
        ++counters_.bunches_sent;
        return true;
    }
    packet_.truncate(start);
    slots_ = slots_before;
    if (bunches_in_packet_ == 0) return false;
    end_packet(flush);
    return append(flush, slot, write);
}

void PacketSender::report(const Flush& flush, Slot slot, TracedBunch& traced) const {
    if (options_.trace == nullptr) return;
    traced.tick = flush.tick;
    traced.sent = true;
    traced.connection = flush.link.connection.id();
    traced.packet = number_;
    traced.channel = slot;
    trace_bits(traced, packet_.view().slice(packet_.size() - last_bunch_bits_, last_bunch_bits_), last_channel_bits_);
    options_.trace->bunch(traced);
}

void PacketSender::report_part(const Flush& flush, Slot slot, PinnedBunch& bunch, const Part& part) const {
    TracedBunch traced{.actor = flush.link.channels[slot].actor->guid, .undescribed = !bunch.traced};
    if (bunch.traced && part.count == 1) {
        traced = *bunch.traced;
    } else if (bunch.traced && part.index + 1 == part.count && !bunch.traced->blocks.empty()) {
        traced = std::exchange(*bunch.traced, {});
        trace_body(traced, bunch.bits.view());
    }
    if (part.count > 1) traced.part = {part.index, part.count};
    traced.reliable = true;
    report(flush, slot, traced);
}

void PacketSender::begin_packet(Flush& flush) {
    number_ = flush.link.stream.begin_packet(packet_, flush.now);
    packet_.write_bool(true);
    write_packet_prefix(packet_, {flush.tick, flush.slot_order});
    slots_ = SlotSequence(flush.slot_order);
    bunches_.start_packet();
}

void PacketSender::end_packet(Flush& flush) {
    if (std::exchange(bunches_in_packet_, 0) == 0) return packet_.clear();
    finish_packet(flush);
}

void PacketSender::finish_packet(Flush& flush) {
    slots_.write_end(packet_);
    flush.link.sent.finish(number_);
    transmit(flush, true);
}

void PacketSender::transmit(Flush& flush, bool has_bunches) {
    const std::span<const std::uint8_t> bytes = packet_.bytes();
    flush.link.stream.end_packet(bytes.size(), has_bunches);
    flush.link.budget.spend(bytes.size());
    flush.bits_sent += bytes.size() * 8;
    ++counters_.packets_sent;
    counters_.bytes_sent += bytes.size();
    if (options_.trace != nullptr) {
        options_.trace->packet({flush.tick, true, flush.link.connection.id(), number_, bytes.size()});
    }
    flush.sink(flush.link.connection, bytes);
    packet_.clear();
}

}  // namespace sheaf::detail

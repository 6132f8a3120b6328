#include "authority/packet_sender.hpp"

#include "wire/trace_bits.hpp"
#include "wire/trace_content.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "wire/packet_prefix.hpp"

namespace sheaf::detail {
namespace {

/// Above the longest tick interval.
constexpr NetTime shortest_stall{2};

/// Resends alone come too seldom to tell a very lossy link from a dead one before the ack time-out.
bool needs_probe(const Link& link, NetTime now) {
    const NetTime silence = now - link.stream.oldest_unanswered();
    return silence > NetTime(1) && silence > 2 * link.stream.stats().round_trip;
}

}  // namespace

void PacketSender::start_tick(Version newest) {
    newest_ = newest;
    is_content_warm_ = false;
}

void PacketSender::take_acks(Links& links, std::uint64_t tick, NetTime now) {
    if (now - last_tick_ > shortest_stall) last_stall_ = now;
    last_tick_ = now;
    for (Link* link : links.all()) {
        if (link->connection.is_away()) {
            link->last_away = now;
            continue;
        }
        take_fates(*link, tick, now);
        if (now - std::max({link->stream.oldest_unanswered(), link->last_away, last_stall_}) > options_.ack_timeout)
            link->fail(fmt::format("timed out: it acked nothing for {:g} s", options_.ack_timeout.count()));
    }
}

void PacketSender::send(Link& link, std::uint64_t tick, NetTime now, Authority::PacketSink sink) {
    if (link.connection.is_away() || link.fault) return link.channels.put_off_changes();

    link.budget.set_rate(static_cast<double>(
        std::max<std::size_t>(link.connection.bytes_per_second().value_or(options_.bytes_per_second), 1)));
    link.budget.refill(now, link.stream.congestion_limit());
    ++link.channels.send_count;

    PacketBuilder packets(shared_, link, tick, now, sink);
    link.channels.take_marked(marked_);
    if (!link.is_paused && link.budget.available() > 0) {
        send_pending(packets, static_cast<std::size_t>(link.budget.available()) * 8);
    } else {
        for (const Slot slot : marked_) link.channels.add_waiting(slot);
    }
    if (packets.bits() == 0 && needs_probe(link, now)) packets.send_probe();
    if (link.stream.owes_ack()) packets.send_acks();
    link.channels.in_step.changes.clear();
    link.channels.in_step.last_sent = newest_;
}

std::size_t PacketSender::send_last_calls(Link& link, std::uint64_t tick, NetTime now, std::size_t max_bytes,
                                          Authority::PacketSink sink) {
    ChannelTable& channels = link.channels;
    const auto settle_all = [&](bool acked) {
        link.sent.resolve_all([&](const SentPacket& packet) { channels.settle(packet, acked); });
    };
    // Closes and the game instance's subsystems go too, since channels with calls may be held until they are acked.
    const auto is_needed = [&](Slot slot) {
        const ChannelExtras* extras = channels.find_extras(slot);
        return channels[slot].actor != nullptr && (channels[slot].is_closing() || channels[slot].actor->world == 0 ||
                                                   (extras != nullptr && !extras->reliable.empty()));
    };

    // Only a channel with a baseline of its own learns from one packet's ack, so none may come to share one.
    channels.in_step.last_sent = unversioned;
    settle_all(false);
    std::size_t sent_bits = 0;
    // The sink is reliable, so each round counts as acked at once. That frees the channels that waited for it.
    for (bool is_done = false; !is_done;) {
        PacketBuilder packets(shared_, link, tick, now, sink);
        packets.leave_spare(last_packet_spare_bytes);
        const auto has_room = [&] { return (sent_bits + packets.bits()) / 8 < max_bytes && !link.fault; };
        for (Slot slot = 0; slot < channels.all().size(); ++slot) {
            if (!is_needed(slot)) continue;
            channels.mark_pending(slot);
            while (has_room() && take_turn(packets, slot) == Turn::has_more) {
            }
        }
        packets.end_packet();
        settle_all(true);
        is_done = packets.bits() == 0 || channels.queued_calls.calls == 0;
        sent_bits += packets.bits();
    }
    return sent_bits / 8;
}

void PacketSender::take_fates(Link& link, std::uint64_t tick, NetTime now) {
    fates_.clear();
    link.stream.poll(now, fates_);
    link.sent.resolve(fates_, [&](const DeliveryStatus& fate, const SentPacket& packet) {
        link.channels.settle(packet, fate.acked);
        if (options_.trace != nullptr) trace_fate(*options_.trace, tick, link.connection.id(), fate);
    });
    link.channels.advance_to(link.sent.oldest());
}

void PacketSender::send_pending(PacketBuilder& packets, std::size_t allowance) {
    ChannelTable& channels = packets.link.channels;
    // Updates and bulk are each sure of half, and get what the other leaves.
    const bool need_not_wait =
        channels.updates.empty() && channels.updates.is_likely_to_fit(marked_.size(), allowance / 2);
    serve_marked(packets, need_not_wait ? allowance / 2 : 0);

    if (!channels.updates.empty() || !channels.bulk.empty()) {
        channels.updates.start_turns(allowance, channels.send_count);
        channels.bulk.start_turns(allowance, channels.send_count);
        serve(packets, channels.updates, allowance / 2);
        serve(packets, channels.bulk, std::max(allowance, packets.bits() + 1));
        serve(packets, channels.updates, allowance);
        channels.updates.end_turns();
        channels.bulk.end_turns();
        for (const Slot slot : deferred_) channels.add_waiting(slot);
        deferred_.clear();
    }
    packets.end_packet();
}

void PacketSender::serve(PacketBuilder& packets, PendingChannels& pending, std::size_t until_bits) {
    if (pending.empty()) return;
    ChannelTable& channels = packets.link.channels;
    packets.expect_step(pending.usual_step(channels.all().size()));
    const std::size_t bunches_before = packets.bunches();
    const std::size_t bits_before = packets.bits();
    while (!pending.empty() && packets.bits() < until_bits && !packets.link.fault) {
        const Slot slot = pending.peek();
        ++counters_.channels_visited;
        const Turn turn = take_turn(packets, slot);
        if (turn == Turn::has_more) {
            pending.restart_wait(channels.send_count);
            continue;
        }
        pending.pop();
        channels[slot].is_waiting = false;
        if (turn == Turn::deferred) deferred_.push_back(slot);
    }
    if (packets.bunches() > bunches_before)
        pending.note_sent(packets.bunches() - bunches_before, packets.bits() - bits_before);
}

PacketSender::Turn PacketSender::take_turn(PacketBuilder& packets, Slot slot) {
    Link& link = packets.link;
    Channel& channel = link.channels[slot];
    if (channel.actor == nullptr || channel.close_in_flight || channel.is_held) return Turn::finished;
    if (!channel.actor->is_actor && link.channels.awaits_predecessor(channel)) return Turn::deferred;
    ChannelExtras* extras = link.channels.find_extras(slot);
    if (extras != nullptr && extras->pinned) return send_part(packets, slot, *extras->pinned);

    if (channel.is_closing()) {
        packets.append(
            slot, [&](BitWriter& out, std::size_t room) { return bunches_.write_bare_close(out, room, link, slot); });
        report(packets, slot);
        return Turn::finished;
    }
    const auto has_calls = [&] { return extras != nullptr && extras->has_unsent_calls(); };
    channel.has_extra_work = has_calls();
    if (extras != nullptr && extras->targets.has_parting()) {
        bunches_.pin(link, slot);
        return Turn::has_more;
    }
    if (!channel.is_behind() && !has_calls()) return Turn::finished;

    const EncodedContent& content = bunches_.content_for(link, slot);
    // Content goes again with each packet of calls, so with calls it must leave them room.
    const bool is_too_large = content.bit_count > BunchWriter::capacity_bits(link) / (has_calls() ? 2 : 1);
    const auto write = [&](BitWriter& out, std::size_t room) {
        return bunches_.write_update(out, room, link, slot, content);
    };
    if (is_too_large || !packets.append(slot, write)) {
        bunches_.pin(link, slot);
        return Turn::has_more;
    }
    report(packets, slot);
    if (!has_calls()) return Turn::finished;
    // A client takes a second bunch for one channel in one packet for a repeat.
    packets.end_packet();
    return Turn::has_more;
}

PacketSender::Turn PacketSender::send_part(PacketBuilder& packets, Slot slot, PinnedBunch& bunch) {
    Link& link = packets.link;
    ChannelTable& channels = link.channels;
    const std::size_t count = bunch.fragments.count();
    if (!bunch.fragments.has_unsent()) return Turn::finished;
    if (count > 1 && !bunch.has_started) {
        if (channels.partial_bytes > 0 && channels.partial_bytes + bunch.bytes() > limits::partial_bytes)
            return Turn::deferred;
        channels.partial_bytes += bunch.bytes();
    }
    bunch.has_started = true;

    const Fragment part = bunch.fragments.next(part_bits_);
    packets.append(slot, [&](BitWriter& out, std::size_t room) {
        const std::size_t before = out.size();
        write_bunch_form(out, BunchForm::part);
        write_fragment(out, part);
        return out.size() - before <= room;
    });
    bunch.fragments.on_sent();
    link.sent.current().parts.push_back({slot, channels[slot].generation, part.message_id, part.index});

    if (options_.trace != nullptr) report_part(packets, slot, bunch, part);
    return count == 1 ? Turn::finished : Turn::has_more;
}

inline void PacketSender::report(const PacketBuilder& packets, Slot slot) {
    if (options_.trace != nullptr) packets.report(slot, bunches_.traced());
}

void PacketSender::report_part(const PacketBuilder& packets, Slot slot, PinnedBunch& bunch, const Fragment& part) {
    TracedBunch traced{.actor = packets.link.channels[slot].actor->guid, .undescribed = !bunch.traced};
    if (bunch.traced && part.count == 1) {
        traced = *bunch.traced;
    } else if (bunch.traced && part.index + 1 == part.count && !bunch.traced->blocks.empty()) {
        traced = std::exchange(*bunch.traced, {});
        BitWriter body;
        bunch.fragments.bits().copy_to(body, 0, bunch.fragments.bits().size());
        trace_body(traced, body.view());
    }
    if (part.count > 1) traced.part = {part.index, part.count};
    traced.reliable = true;
    packets.report(slot, traced);
}

}  // namespace sheaf::detail

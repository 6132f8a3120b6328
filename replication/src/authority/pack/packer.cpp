#include "authority/pack/packer.hpp"

#include "authority/util/prefetch.hpp"
#include "wire/bunch_codec.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

namespace sheaf::detail {
namespace {

/// A player notices lag on their own actors first.
constexpr float owner_priority_boost = 4;

/// Resends alone come too seldom to tell a very lossy path from a dead one before the ack time-out.
bool needs_probe(const ClientConnection& client, NetTime now) {
    const NetTime silence = now - client.stream.oldest_unanswered();
    return silence > NetTime(1) && silence > 2 * client.stream.stats().round_trip;
}

/// Whether the channel's next bunch is a first open or is split.
bool is_bulk(const ClientConnection& client, ChannelSlot channel) {
    if (const ReliableBunch* bunch = client.queues.find_bunch(channel)) return bunch->is_split();
    return !client.baselines[channel].was_sent && !client.channels[channel].is_closing();
}

void add_waiting(ClientConnection& client, ChannelSlot channel) {
    if (client.baselines[channel].was_sent) client.baselines.note_gap();
    if (client.schedule.is_waiting(channel) || client.channels[channel].is_free()) return;
    if (client.baselines[channel].was_sent && client.channels.actor(channel).has_interpolated)
        client.update_log.note_withheld(channel);
    assert(!client.baselines.is_shared(channel));
    const float boost = (client.channels[channel].audience & owner_audience) != 0 ? owner_priority_boost : 1;
    client.schedule.add_waiting(channel, client.channels.wire_id(channel), is_bulk(client, channel),
                                client.channels.actor(channel).layout->priority * boost);
}

}  // namespace

std::string_view wait_of(const ClientConnection& client, ChannelSlot slot, AudienceSet throttled) {
    const Channel& channel = client.channels[slot];
    const ActorRecord& actor = client.channels.actor(slot);
    if (channel.is_closing()) return "";
    if (channel.is_held)
        return client.channels.has_loaded(client.channels.home(slot)) ? "behind_close" : "loading_level";

    const ReliableBunch* bunch = client.queues.find_bunch(slot);
    if (client.schedule.is_waiting(slot) && (client.is_behind(slot) || client.has_calls_to_send(slot))) {
        if (client.schedule.is_paused() || client.player.is_away()) return "paused";
        if (const ChannelTies::TiedSet* set = client.ties.find(actor);
            set != nullptr && bunch == nullptr && set->progress == ChannelTies::TiedSet::Progress::blocked)
            return "tied";
        return bunch != nullptr && client.queues.must_wait(*bunch) ? "behind_split" : "over_budget";
    }
    if (bunch != nullptr && bunch->joint) return "tied";
    if (bunch != nullptr && bunch->version < actor.version_for[channel.audience]) return "behind_split";
    const ChannelRates::Rate* rate = client.rates.find(slot);
    const bool is_throttled = includes(throttled, channel.audience) || (rate != nullptr && rate->is_held);
    return is_throttled && client.is_behind(slot) ? "update_rate" : "";
}

std::size_t start_budget(ClientConnection& client, const AuthorityOptions& options, NetTime now) {
    if (client.player.is_away() || client.fault()) return 0;
    SendSchedule& schedule = client.schedule;
    const std::size_t rate = client.player.bytes_per_second().value_or(options.bytes_per_second);
    schedule.budget().set_rate(static_cast<double>(std::max<std::size_t>(rate, 1)));
    schedule.budget().refill(now, client.stream.congestion_limit());
    if (schedule.is_paused() || schedule.budget().available() <= 0 || !schedule.updates().empty()) return 0;
    return static_cast<std::size_t>(schedule.budget().available()) * 8;
}

void Packer::pack(ClientConnection& client, const Runs& runs, Version newest, NetTime now) {
    if (client.player.is_away() || client.fault()) return client.baselines.note_gap();
    SendSchedule& schedule = client.schedule;
    PacketBuilder packets(tools_, client, now);
    schedule.start_send(marked_);
    client.drop_acked_ties();
    if (!schedule.is_paused() && schedule.budget().available() > 0) {
        const std::size_t allowance_bits = static_cast<std::size_t>(schedule.budget().available()) * 8;
        counters.channels_visited += runs.updates.size() + runs.opens.size();
        send_runs(packets, run_order_.arrange(runs.updates));
        send_runs(packets, runs.opens);
        send_pending(packets, allowance_bits);
    } else {
        assert(runs.updates.empty() && runs.opens.empty());
        for (const ChannelSlot channel : marked_) add_waiting(client, channel);
    }
    if (packets.bits() == 0 && needs_probe(client, now)) packets.send_probe();
    if (client.stream.owes_ack()) packets.send_acks();
    client.baselines.end_send(newest);
}

void Packer::send_runs(PacketBuilder& packets, std::span<const Run> runs) {
    if (runs.empty()) return;
    packets.set_channel_order(channel_order_for(runs));
    for (const Run& run : runs) packets.append(run);
}

std::size_t Packer::pack_last_calls(ClientConnection& client, NetTime now, std::size_t max_bytes) {
    PacketBuilder packets(tools_, client, now);
    packets.leave_spare(last_packet_spare_bytes);
    client.drop_acked_ties();
    const auto has_room = [&] { return packets.bits() / 8 < max_bytes && !client.fault(); };

    for (ChannelSlot channel = 0; channel < client.channels.size(); ++channel) {
        if (client.channels[channel].is_free()) continue;
        // Closes and the game instance's subsystems go too, since channels with calls may be held until those are
        // acked.
        const ChannelQueue* queue = client.queues.find(channel);
        const bool has_calls = queue != nullptr && !queue->reliable_calls.empty();
        const bool is_in_joint = queue != nullptr && queue->bunch && queue->bunch->joint;
        const bool is_tied = is_in_joint || client.ties.find(client.channels.actor(channel)) != nullptr;
        if (!has_calls && !is_tied && !client.channels[channel].is_closing() &&
            client.channels.actor(channel).world != 0)
            continue;
        client.mark_pending(channel);
        while (has_room() && take_turn(packets, channel) == Turn::has_more) {
        }
    }
    packets.end_packet();
    return packets.bits() / 8;
}

void Packer::send_pending(PacketBuilder& packets, std::size_t allowance_bits) {
    SendSchedule& schedule = packets.client.schedule;
    WaitingChannels& updates = schedule.updates();
    WaitingChannels& bulk = schedule.bulk();

    // Updates and bulk are each sure of half the allowance, and get what the other leaves.
    const std::size_t half = allowance_bits / 2;
    serve_marked(packets,
                 updates.empty() && updates.is_likely_to_fit(marked_.size(), half) ? packets.bits() + half : 0);
    if (schedule.waiting_count() > 0) {
        updates.start_turns(allowance_bits, schedule.send_count());
        bulk.start_turns(allowance_bits, schedule.send_count());
        serve_waiting(packets, updates, half);
        serve_waiting(packets, bulk, std::max(allowance_bits, packets.bits() + 1));
        serve_waiting(packets, updates, allowance_bits);
        updates.end_turns();
        bulk.end_turns();
        for (const ChannelSlot channel : blocked_) add_waiting(packets.client, channel);
        blocked_.clear();
    }
    packets.end_packet();
}

void Packer::serve_marked(PacketBuilder& packets, std::size_t until_bits) {
    if (marked_.empty()) return;
    ClientConnection& client = packets.client;
    for_each_in_steps(
        std::span(marked_), [&](ChannelSlot channel) { client.prefetch_channel(channel); },
        [&](ChannelSlot channel) {
            // A held channel is marked again when it is released. Of the others, no two have the same id.
            if (client.channels[channel].is_free() || client.channels[channel].is_held) return;
            const ChannelId id = client.channels.wire_id(channel);
            if (id >= slots_by_id_.size()) {
                slots_by_id_.resize(std::bit_ceil(std::size_t{id} + 1));
                marked_ids_.grow(slots_by_id_.size());
            }
            slots_by_id_[id] = channel;
            marked_ids_.insert(id);
            prefetch_lines(&client.channels.actor(channel), record_lines);
        });
    marked_ids_.take_all(ids_);
    if (ids_.empty()) return;
    packets.set_channel_order(
        ChannelSequence::order_for(std::bit_width((ids_.back() - ids_.front() + 1) / ids_.size()) - 1, 1));

    const std::size_t bunches_before = packets.bunches();
    const std::size_t bits_before = packets.bits();
    for (const ChannelId id : ids_) {
        const ChannelSlot channel = slots_by_id_[id];
        const bool has_turn =
            packets.bits() < until_bits && !client.schedule.is_waiting(channel) && !is_bulk(client, channel);
        if (has_turn) ++counters.channels_visited;
        if (!has_turn || take_turn(packets, channel) != Turn::finished) add_waiting(client, channel);
    }
    client.schedule.updates().note_sent(packets.bunches() - bunches_before, packets.bits() - bits_before);
}

void Packer::serve_waiting(PacketBuilder& packets, WaitingChannels& waiting, std::size_t until_bits) {
    if (waiting.empty()) return;
    ClientConnection& client = packets.client;
    packets.set_channel_order(waiting.channel_order());
    const std::size_t bunches_before = packets.bunches();
    const std::size_t bits_before = packets.bits();

    while (!waiting.empty() && packets.bits() < until_bits && !client.fault()) {
        const ChannelSlot channel = waiting.peek();
        ++counters.channels_visited;
        const Turn turn = take_turn(packets, channel);
        if (turn == Turn::has_more) {
            waiting.restart_wait(client.schedule.send_count());
            continue;
        }
        client.schedule.pop(waiting);
        if (turn == Turn::blocked) blocked_.push_back(channel);
    }
    if (packets.bunches() > bunches_before)
        waiting.note_sent(packets.bunches() - bunches_before, packets.bits() - bits_before);
}

Packer::Turn Packer::take_turn(PacketBuilder& packets, ChannelSlot channel) {
    ClientConnection& client = packets.client;
    const Channel& state = client.channels[channel];
    if (state.is_free() || state.is_held || client.baselines[channel].close_in_flight) return Turn::finished;
    if (client.channels.awaits_predecessor(channel)) return Turn::blocked;
    ChannelTies::TiedSet* set = client.ties.empty() ? nullptr : client.ties.find(client.channels.actor(channel));
    if (set != nullptr && !TiePlanner::must_finish_bunch(client, channel)) return send_tied(packets, channel, *set);
    return send_alone(packets, channel);
}

Packer::Turn Packer::send_tied(PacketBuilder& packets, ChannelSlot channel, ChannelTies::TiedSet& set) {
    using Progress = ChannelTies::TiedSet::Progress;
    if (set.progress != Progress::none) return set.progress == Progress::sent ? Turn::finished : Turn::blocked;
    ClientConnection& client = packets.client;
    switch (tie_planner_.arrange(client, set)) {
        case TiePlanner::Plan::alone: return send_alone(packets, channel);
        case TiePlanner::Plan::blocked: set.progress = Progress::blocked; return Turn::blocked;
        case TiePlanner::Plan::joint:
            for (const ChannelSlot each : tie_planner_.channels()) client.mark_pending(each);
            return Turn::has_more;
        case TiePlanner::Plan::one_packet: break;
    }
    packets.make_room(tie_planner_.bits());
    [[maybe_unused]] const std::uint64_t packets_before = counters.packets_sent;
    for (const ChannelSlot each : tie_planner_.channels()) {
        [[maybe_unused]] const Turn turn = send_alone(packets, each);
        assert(turn == Turn::finished && counters.packets_sent == packets_before);
    }
    set.progress = Progress::sent;
    return Turn::finished;
}

Packer::Turn Packer::send_alone(PacketBuilder& packets, ChannelSlot channel) {
    ClientConnection& client = packets.client;
    const Channel& state = client.channels[channel];
    ChannelQueue* queue = client.queues.find(channel);
    if (queue != nullptr && queue->bunch) return send_fragment(packets, channel, *queue->bunch);
    if (state.is_closing()) return send_close(packets, channel);

    const auto has_calls = [&] { return queue != nullptr && client.has_calls_to_send(channel); };
    if (!has_calls()) client.queues.set_idle(channel);
    if (queue != nullptr && queue->targets.has_retained()) {
        bunches_.make_reliable(client, channel);
        return Turn::has_more;
    }
    const ActorRecord& actor = client.channels.actor(channel);
    if (actor.has_interpolated) client.update_log.note_sent(channel, actor.has_update_rate);
    if (!client.is_behind(channel) && !has_calls()) return Turn::finished;

    const EncodedContent& content = bunches_.content_for(client, channel);
    const bool is_too_large = BunchWriter::is_too_large(client, channel, content);
    const auto write = [&](BitWriter& out, std::size_t room) {
        return bunches_.write_update(out, room, client, channel, content);
    };
    if (!is_too_large && content.is_plain && content.broken_limit == nullptr && !has_calls()) {
        assert(content.condition.admits(client.channels.roles(channel)));
        packets.append(client.channels.wire_id(channel), contents_.encoder().bunch_at(content.plain));
    } else if (is_too_large || !packets.append(client.channels.wire_id(channel), write)) {
        bunches_.make_reliable(client, channel);
        return Turn::has_more;
    }
    client.baselines.on_sent(channel);
    client.in_flight.add_bunch({channel, actor.version, state.audience_epoch, state.generation});
    if (!has_calls()) return Turn::finished;
    // A client treats a second bunch for one channel in one packet as superseded.
    packets.end_packet();
    return Turn::has_more;
}

Packer::Turn Packer::send_close(PacketBuilder& packets, ChannelSlot channel) {
    ClientConnection& client = packets.client;
    const Channel& state = client.channels[channel];
    const auto name_actor = [&](BitWriter& out, std::size_t room) {
        return bunches_.write_missing_actor(out, room, client, channel);
    };
    if (!client.must_name_actor(channel))
        packets.append(client.channels.wire_id(channel), bare_close(state.close));
    else if (!packets.append(client.channels.wire_id(channel), name_actor))
        return Turn::finished;
    client.baselines.set_close_in_flight(channel, true);
    client.in_flight.add_bunch({channel, SentPacket::Bunch::bare_close, state.audience_epoch, state.generation});
    return Turn::finished;
}

Packer::Turn Packer::send_fragment(PacketBuilder& packets, ChannelSlot channel, ReliableBunch& bunch) {
    ClientConnection& client = packets.client;
    if (!bunch.fragments.has_unsent()) return Turn::finished;
    if (client.queues.must_wait(bunch)) return Turn::blocked;
    client.queues.start(bunch);

    const Fragment fragment = bunch.fragments.next(fragment_bits_);
    [[maybe_unused]] const bool fits =
        packets.append(client.channels.wire_id(channel), [&](BitWriter& out, std::size_t room) {
            const std::size_t start = out.size();
            write_bunch_form(out, BunchForm::fragment);
            write_joint_tag(out, bunch.joint ? std::optional(bunch.joint->tag) : std::nullopt);
            write_fragment(out, fragment);
            return out.size() - start <= room;
        });
    assert(fits);
    bunch.fragments.on_sent();
    client.in_flight.current().fragments.push_back(
        {channel, client.channels[channel].generation, bunch.attempt, fragment.index});
    return bunch.is_split() ? Turn::has_more : Turn::finished;
}

}  // namespace sheaf::detail

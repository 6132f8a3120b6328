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
/// A burst of opens would only evict what was prefetched first.
constexpr std::size_t most_prefetched_actors = 256;

/// Resends alone come too seldom to tell a very lossy path from a dead one before the ack time-out.
bool needs_probe(const ClientConnection& client, NetTime now) {
    const NetTime silence = now - client.stream.oldest_unanswered();
    return silence > NetTime(1) && silence > 2 * client.stream.stats().round_trip;
}

/// Whether the channel's next bunch is a first open or is split.
bool is_bulk(const ClientConnection& client, ChannelId channel) {
    if (const ReliableBunch* bunch = client.queues.find_bunch(channel)) return bunch->is_split();
    return !client.baselines[channel].was_sent && !client.channels[channel].is_closing();
}

/// Whether state is all that the channel can have to send, and this tick is its turn.
bool has_only_state(const ClientConnection& client, ChannelId channel) {
    return !client.channels[channel].is_closing() && !client.queues.may_have_work(channel) &&
           !client.schedule.is_waiting(channel);
}

void add_waiting(ClientConnection& client, ChannelId channel) {
    if (client.baselines[channel].was_sent) client.baselines.note_gap();
    if (client.schedule.is_waiting(channel) || client.channels[channel].is_free()) return;
    client.baselines.unshare(channel);
    const float boost = (client.channels[channel].audience & owner_audience) != 0 ? owner_priority_boost : 1;
    client.schedule.add_waiting(channel, is_bulk(client, channel), client.channels.actor(channel).priority * boost);
}

/// The packet that is being written carries the channel's newest state.
void log_update(ClientConnection& client, ChannelId id) {
    const ActorRecord& actor = client.channels.actor(id);
    // A reliable bunch delays its channel's changes with no gap noted.
    if (!client.baselines.is_shared(id) && has_only_state(client, id))
        client.baselines.try_to_share(id, actor, client.queues.has_queue(id));
    if (client.baselines.is_shared(id)) return client.in_flight.add_shared(id);

    client.baselines.on_sent(id);
    client.in_flight.add_bunch({id, actor.version, client.channels[id].audience_epoch, client.channels[id].generation});
}

}  // namespace

std::string_view wait_of(const ClientConnection& client, ChannelId id, AudienceSet throttled) {
    const Channel& channel = client.channels[id];
    const ActorRecord& actor = client.channels.actor(id);
    if (channel.is_closing()) return "";
    if (channel.is_held) return "behind_close";

    const ChannelQueue* queue = client.queues.find(id);
    const ReliableBunch* bunch = client.queues.find_bunch(id);
    if (client.schedule.is_waiting(id) && (client.is_behind(id) || (queue != nullptr && queue->has_unsent_calls()))) {
        if (client.schedule.is_paused() || client.player.is_away()) return "paused";
        return bunch != nullptr && client.queues.must_wait(*bunch) ? "behind_split" : "over_budget";
    }
    if (bunch != nullptr && bunch->version < actor.version_for[channel.audience]) return "behind_split";
    return includes(throttled, channel.audience) && client.is_behind(id) ? "update_rate" : "";
}

void Packer::start_tick(Version newest) {
    newest_ = newest;
    is_content_warm_ = false;
}

void Packer::pack(ClientConnection& client, NetTime now, Authority::PacketSink sink) {
    SendSchedule& schedule = client.schedule;
    if (client.player.is_away() || client.fault()) {
        // This tick's changes do not go out at once, so their channels must leave the shared baseline.
        for (const SendSchedule::SharedChange& change : schedule.shared_changes()) client.mark_pending(change.channel);
        schedule.clear_shared_changes();
        return client.baselines.note_gap();
    }

    const std::size_t rate = client.player.bytes_per_second().value_or(context_.options.bytes_per_second);
    schedule.budget().set_rate(static_cast<double>(std::max<std::size_t>(rate, 1)));
    schedule.budget().refill(now, client.stream.congestion_limit());

    PacketBuilder packets(context_, buffers_, bunches_, client, now, sink);
    schedule.start_send(marked_);
    if (!schedule.is_paused() && schedule.budget().available() > 0) {
        send_pending(packets, static_cast<std::size_t>(schedule.budget().available()) * 8);
    } else {
        for (const ChannelId channel : marked_) add_waiting(client, channel);
    }
    if (packets.bits() == 0 && needs_probe(client, now)) packets.send_probe();
    if (client.stream.owes_ack()) packets.send_acks();
    schedule.clear_shared_changes();
    client.baselines.end_send(newest_);
}

std::size_t Packer::pack_last_calls(ClientConnection& client, NetTime now, std::size_t max_bytes,
                                    Authority::PacketSink sink) {
    PacketBuilder packets(context_, buffers_, bunches_, client, now, sink);
    packets.leave_spare(last_packet_spare_bytes);
    const auto has_room = [&] { return packets.bits() / 8 < max_bytes && !client.fault(); };

    for (ChannelId channel = 0; channel < client.channels.size(); ++channel) {
        if (client.channels[channel].is_free()) continue;
        // Closes and the game instance's subsystems go too, since channels with calls may be held until those are
        // acked.
        const ChannelQueue* queue = client.queues.find(channel);
        const bool has_calls = queue != nullptr && !queue->reliable_calls.empty();
        if (!has_calls && !client.channels[channel].is_closing() && client.channels.actor(channel).world != 0) continue;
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
    serve_marked(packets, updates.empty() && updates.is_likely_to_fit(marked_.size(), half) ? half : 0);
    if (schedule.waiting_count() > 0) {
        updates.start_turns(allowance_bits, schedule.send_count());
        bulk.start_turns(allowance_bits, schedule.send_count());
        serve_waiting(packets, updates, half);
        serve_waiting(packets, bulk, std::max(allowance_bits, packets.bits() + 1));
        serve_waiting(packets, updates, allowance_bits);
        updates.end_turns();
        bulk.end_turns();
        for (const ChannelId channel : blocked_) add_waiting(packets.client, channel);
        blocked_.clear();
    }
    packets.end_packet();
}

void Packer::serve_marked(PacketBuilder& packets, std::size_t until_bits) {
    if (marked_.empty()) return;
    ClientConnection& client = packets.client;
    packets.expect_step(marked_.back() / marked_.size());
    update_of_.resize(std::max<std::size_t>(update_of_.size(), std::bit_ceil(client.channels.size())));
    for (const auto [channel, update] : client.schedule.shared_changes()) update_of_[channel] = update;
    if (until_bits > 0) prefetch_marked(client);

    const std::uint64_t encodes_before = context_.counters.encodes;
    std::size_t visited = 0;
    for (std::span<const ChannelId> left = marked_; !left.empty();) {
        const bool has_allowance = packets.bits() < until_bits;
        std::size_t served = has_allowance ? send_short(packets, left, until_bits) : 0;
        visited += served;
        if (served == 0) {
            const ChannelId channel = left.front();
            const bool has_turn = has_allowance && !client.schedule.is_waiting(channel) && !is_bulk(client, channel);
            if (has_turn) ++visited;
            if (!has_turn || take_turn(packets, channel) != Turn::finished) add_waiting(client, channel);
            served = 1;
        }
        left = left.subspan(served);
    }
    context_.counters.channels_visited += visited;
    is_content_warm_ = (context_.counters.encodes - encodes_before) * 8 < visited;
    client.schedule.updates().note_sent(packets.bunches(), packets.bits());
}

void Packer::serve_waiting(PacketBuilder& packets, WaitingChannels& waiting, std::size_t until_bits) {
    if (waiting.empty()) return;
    ClientConnection& client = packets.client;
    packets.expect_step(waiting.usual_step(client.channels.size()));
    const std::size_t bunches_before = packets.bunches();
    const std::size_t bits_before = packets.bits();

    while (!waiting.empty() && packets.bits() < until_bits && !client.fault()) {
        const ChannelId channel = waiting.peek();
        ++context_.counters.channels_visited;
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

Packer::Turn Packer::take_turn(PacketBuilder& packets, ChannelId channel) {
    ClientConnection& client = packets.client;
    const Channel& state = client.channels[channel];
    if (state.is_free() || state.is_held || client.baselines[channel].close_in_flight) return Turn::finished;
    if (client.channels.awaits_predecessor(channel)) return Turn::blocked;

    ChannelQueue* queue = client.queues.find(channel);
    if (queue != nullptr && queue->bunch) return send_fragment(packets, channel, *queue->bunch);
    if (state.is_closing()) {
        const auto write = [&](BitWriter& out, std::size_t room) {
            return bunches_.write_bare_close(out, room, client, channel);
        };
        if (packets.append(channel, write)) {
            client.baselines.set_close_in_flight(channel, true);
            client.in_flight.add_bunch(
                {channel, SentPacket::Bunch::bare_close, state.audience_epoch, state.generation});
        }
        return Turn::finished;
    }

    const auto has_calls = [&] { return queue != nullptr && queue->has_unsent_calls(); };
    if (!has_calls()) client.queues.set_idle(channel);
    if (queue != nullptr && queue->targets.has_retained()) {
        bunches_.make_reliable(client, channel);
        return Turn::has_more;
    }
    if (!client.is_behind(channel) && !has_calls()) return Turn::finished;

    const EncodedContent& content = bunches_.content_for(client, channel);
    // The content goes again with each packet of calls, so it must leave them room.
    const bool is_too_large = content.bit_count > BunchWriter::capacity_bits(client) / (has_calls() ? 2 : 1);
    const auto write = [&](BitWriter& out, std::size_t room) {
        return bunches_.write_update(out, room, client, channel, content);
    };
    if (is_too_large || !packets.append(channel, write)) {
        bunches_.make_reliable(client, channel);
        return Turn::has_more;
    }
    log_update(client, channel);
    if (!has_calls()) return Turn::finished;
    // A client treats a second bunch for one channel in one packet as superseded.
    packets.end_packet();
    return Turn::has_more;
}

Packer::Turn Packer::send_fragment(PacketBuilder& packets, ChannelId channel, ReliableBunch& bunch) {
    ClientConnection& client = packets.client;
    if (!bunch.fragments.has_unsent()) return Turn::finished;
    if (client.queues.must_wait(bunch)) return Turn::blocked;
    client.queues.start(bunch);

    const Fragment fragment = bunch.fragments.next(fragment_bits_);
    [[maybe_unused]] const bool fits = packets.append(channel, [&](BitWriter& out, std::size_t room) {
        const std::size_t start = out.size();
        write_bunch_form(out, BunchForm::fragment);
        write_fragment(out, fragment);
        return out.size() - start <= room;
    });
    assert(fits);
    bunch.fragments.on_sent();
    client.in_flight.current().fragments.push_back(
        {channel, client.channels[channel].generation, fragment.message_id, fragment.index});
    return bunch.is_split() ? Turn::has_more : Turn::finished;
}

std::size_t Packer::send_short(PacketBuilder& packets, std::span<const ChannelId> channels, std::size_t until_bits) {
    ClientConnection& client = packets.client;
    const Version baseline = client.baselines.shared();
    ShortBunches bunches = packets.start_short(until_bits);
    for (const ChannelId channel : channels) {
        if (client.baselines.is_shared(channel)) [[likely]] {
            // Whatever else happens to a channel takes it off the shared baseline first.
            assert(has_only_state(client, channel) && !client.baselines[channel].audience_unacked);
            assert(updates_[update_of_[channel]].actor == &client.channels.actor(channel));
            if (!bunches.add(channel, updates_.update_since(update_of_[channel], baseline, contents_))) break;
            client.in_flight.add_shared(channel);
        } else {
            const ShortUpdate* update = find_short_update(client, channel);
            if (update == nullptr || !bunches.add(channel, *update)) break;
            log_update(client, channel);
        }
    }
    packets.append(bunches);
    return bunches.codes().size();
}

const ShortUpdate* Packer::find_short_update(const ClientConnection& client, ChannelId channel) {
    const bool is_update = client.baselines[channel].acked != 0 && has_only_state(client, channel);
    return is_update && client.is_behind(channel) ? &bunches_.content_for(client, channel).short_update : nullptr;
}

void Packer::prefetch_marked(const ClientConnection& client) {
    const Baselines& baselines = client.baselines;
    const bool all_are_shared = marked_.size() == client.schedule.shared_changes().size();
    if (all_are_shared && is_content_warm_) return;
    for (const ChannelId channel : marked_) {
        if (baselines.is_shared(channel)) {
            prefetch(updates_[update_of_[channel]]);
        } else {
            prefetch(client.channels[channel]);
            prefetch(baselines[channel]);
        }
    }
    if (is_content_warm_) return;

    cold_actors_.clear();
    for (const ChannelId channel : marked_) {
        if (cold_actors_.size() == most_prefetched_actors) break;
        if (baselines.is_shared(channel)) {
            const SharedUpdates::Entry& update = updates_[update_of_[channel]];
            if (!update.serves(baselines.shared())) cold_actors_.push_back(update.actor);
        } else if (!client.channels[channel].is_free()) {
            cold_actors_.push_back(&client.channels.actor(channel));
        }
    }
    for (const ActorRecord* actor : cold_actors_) prefetch(*actor);
    for (const ActorRecord* actor : cold_actors_) contents_.prefetch_for(*actor);
}

}  // namespace sheaf::detail

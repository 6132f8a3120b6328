#include "authority/receive/ack_processor.hpp"

#include "authority/util/prefetch.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::detail {
namespace {

/// Above the longest tick interval.
constexpr NetTime shortest_stall{2};

/// Where updates come on every tick, one that is lost makes no difference worth noting.
void note_lost_update(ClientConnection& client, ChannelSlot channel, std::uint64_t tick) {
    const ActorRecord& actor = client.channels.actor(channel);
    if (actor.has_interpolated && (actor.has_update_rate || client.update_log.has_entry(channel)))
        client.update_log.note_lost(channel, tick);
}

void on_call_delivery(ClientConnection& client, const SentPacket::Reliable& call, bool acked) {
    ChannelQueue& queue = acked ? *client.queues.find(call.channel) : client.activate_queue(call.channel);
    if (client.queues.on_call_delivery(queue, call.number, acked)) client.mark_pending(call.channel);
}

}  // namespace

void AckProcessor::add_connection(const ClientConnection& client) {
    if (client.index == last_away_.size()) last_away_.emplace_back();
    last_away_[client.index] = NetTime::min();
}

void AckProcessor::remove_connection(const ClientConnection& client) {
    std::erase_if(acked_, [&](const AckedChannel& each) { return each.connection == client.index; });
}

void AckProcessor::share_acked_channels(const ConnectionTable& connections) {
    for_each_in_steps(
        std::span(acked_),
        [&](const AckedChannel& each) { connections[each.connection].prefetch_channel(each.channel); },
        [&](const AckedChannel& each) {
            ClientConnection& client = connections[each.connection];
            if (client.channels.has(each.channel, each.generation)) client.try_to_share(each.channel);
        });
    acked_.clear();
}

void AckProcessor::process(const ConnectionTable& connections, NetTime now) {
    if (now - std::exchange(last_tick_, now) > shortest_stall) last_stall_ = now;
    for (ClientConnection* client : connections.all()) {
        NetTime& last_away = last_away_[client->index];
        if (client->player.is_away()) {
            last_away = now;
            continue;
        }

        statuses_.clear();
        client->stream.poll(now, statuses_);
        client->in_flight.packets().resolve(statuses_, [&](const DeliveryStatus& status, const SentPacket& packet) {
            on_delivery(*client, packet, status.acked);
            for (AuthorityObserver* observer : observers_) observer->on_delivery(*client, status);
        });
        resend_lost_updates(*client);
        client->baselines.advance(client->in_flight.trim());

        if (now - std::max({client->stream.oldest_unanswered(), last_away, last_stall_}) > timeout_)
            client->fail(fmt::format("timed out: it acked nothing for {:g} s", timeout_.count()));
    }
}

void AckProcessor::assume_all(ClientConnection& client, bool acked) {
    client.in_flight.packets().resolve_all([&](PacketNumber number, const SentPacket& packet) {
        on_delivery(client, packet, acked);
        // Later packets rely on its exports, so a trace must show it as acked.
        if (!acked) return;
        for (AuthorityObserver* observer : observers_) observer->on_delivery(client, {number, true});
    });
    resend_lost_updates(client);
}

void AckProcessor::resend_lost_updates(ClientConnection& client) {
    for (const auto& [range, sent_after, tick] : lost_) {
        // A later bunch that was made while this one was in flight holds all that this one did, except its calls.
        for (const SentLog::ActorRange& later : client.in_flight.acked_ahead()) {
            if (later.begin < range.end) continue;
            for (const ActorId actor : client.in_flight.shared_actors(later)) made_good_.insert(actor);
        }
        for (const ActorId actor : client.in_flight.shared_actors(range)) {
            if (made_good_.contains(actor) && !multicasts_.has_reliable_since(actor, sent_after)) continue;
            // The channel may have closed since, and the id have been reused. Marking a newer channel is harmless.
            if (const std::optional<ChannelSlot> channel = client.channels.find(actor)) {
                note_lost_update(client, *channel, tick);
                client.mark_pending(*channel);
            }
        }
        made_good_.clear();
    }
    lost_.clear();
}

void AckProcessor::on_delivery(ClientConnection& client, const SentPacket& packet, bool acked) {
    if (acked) {
        client.baselines.on_exports_acked(packet.exports);
        client.in_flight.on_acked(packet);
    } else {
        client.baselines.note_gap();
        lost_.push_back({packet.shared_actors, packet.sent_after, packet.tick});
    }

    const auto is_current = [&](const auto& entry) { return client.channels.has(entry.channel, entry.generation); };
    for (const SentPacket::Reliable& call : packet.calls) {
        if (is_current(call)) on_call_delivery(client, call, acked);
    }
    for_each_in_steps(
        client.in_flight.bunches(packet),
        [&](const SentPacket::Bunch& bunch) { client.prefetch_channel(bunch.channel); },
        [&](const SentPacket::Bunch& bunch) {
            if (!is_current(bunch)) return;
            if (acked) return on_bunch_acked(client, bunch);
            note_lost_update(client, bunch.channel, packet.tick);
            on_bunch_lost(client, bunch);
        });
    for (const SentPacket::Reliable& fragment : packet.fragments) {
        if (is_current(fragment)) on_fragment_delivery(client, fragment, acked);
    }
}

void AckProcessor::on_state_acked(ClientConnection& client, ChannelSlot channel, Version version,
                                  std::uint16_t audience_epoch) {
    client.baselines.on_acked(channel, version, audience_epoch == client.channels[channel].audience_epoch);
    client.channels.leave_first_view(channel);
    if (client.schedule.is_waiting(channel)) {
        for (AuthorityObserver* observer : observers_) observer->on_waiting_channel_acked(client, channel);
    }
    if (!client.baselines.is_shared(channel))
        acked_.push_back({client.index, channel, client.channels[channel].generation});
}

void AckProcessor::on_bunch_acked(ClientConnection& client, const SentPacket::Bunch& bunch) {
    if (bunch.version == SentPacket::Bunch::bare_close)
        client.free_channel(bunch.channel);
    else
        on_state_acked(client, bunch.channel, bunch.version, bunch.audience_epoch);
}

void AckProcessor::on_fragment_delivery(ClientConnection& client, const SentPacket::Reliable& fragment, bool acked) {
    ChannelQueue& queue = client.activate_queue(fragment.channel);
    const ReliableBunch* bunch = client.queues.on_fragment_delivery(queue, fragment.number, fragment.index, acked);
    if (bunch == nullptr) return;
    if (!acked) return client.mark_pending(fragment.channel);
    if (!bunch->fragments.is_acked()) return;
    const std::shared_ptr<const Joint> joint = bunch->joint;
    if (!joint) return on_bunch_delivered(client, fragment.channel);
    if (joint->unacked_parts > 0) return;
    for (const ChannelSlot channel : joint->channels) on_bunch_delivered(client, channel);
}

void AckProcessor::on_bunch_delivered(ClientConnection& client, ChannelSlot channel) {
    const ReliableBunch& bunch = *client.queues.find_bunch(channel);
    client.queues.on_bunch_delivered(client.activate_queue(channel));
    on_state_acked(client, channel, bunch.version, bunch.audience_epoch);
    client.baselines.on_exports_acked(bunch.exports);
    const bool has_closed = bunch.closes;
    client.finish_reliable_bunch(channel);
    if (has_closed) client.free_channel(channel);
}

void AckProcessor::on_bunch_lost(ClientConnection& client, const SentPacket::Bunch& bunch) const {
    const ChannelSlot channel = bunch.channel;
    if (bunch.version == SentPacket::Bunch::bare_close) {
        client.baselines.set_close_in_flight(channel, false);
        return client.mark_pending(channel);
    }
    if (client.baselines.is_shared(channel)) return client.mark_pending(channel);
    if (client.channels[channel].is_closing() || !client.is_behind(channel)) return;

    // The bunch of a later change holds all that this one did, so nothing is resent, unless a rate limit delays it.
    const ActorRecord& actor = client.channels.actor(channel);
    if (bunch.version >= actor.version_for[client.channels[channel].audience] || pacer_.is_throttled(actor))
        client.mark_pending(channel);
}

Version oldest_baseline(const ConnectionTable& connections, const ActorRecord& actor) {
    Version oldest = actor.version;
    for (const auto [index, channel] : connections.channels_of(actor)) {
        const ClientConnection& client = connections[index];
        // Calls may need a removed subobject even on a channel that has sent nothing.
        const bool has_state = client.was_sent(channel) || client.queues.has_queue(channel);
        if (has_state && !client.channels[channel].is_closing()) oldest = std::min(oldest, client.baseline_of(channel));
    }
    return oldest;
}

}  // namespace sheaf::detail

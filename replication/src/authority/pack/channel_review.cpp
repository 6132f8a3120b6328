#include "authority/pack/channel_review.hpp"

#include <algorithm>

namespace sheaf::detail {
namespace {

/// Whether a reliable bunch should go on being sent. If its channel is closing, a bare close will follow it.
bool is_still_due(const ClientConnection& client, ChannelSlot slot, const ChannelQueue& queue) {
    const Channel& channel = client.channels[slot];
    const ReliableBunch& bunch = *queue.bunch;
    if (!bunch.condition.admits(client.channels.roles(slot))) return false;
    if (!channel.is_closing()) return true;
    // A tied channel must close in the same packet or joint as the others change.
    if (bunch.joint || client.ties.find(client.channels.actor(slot)) != nullptr) return false;
    if (bunch.calls_end != queue.reliable_calls.end_sequence() || !queue.unreliable_calls.empty()) return false;
    if (channel.close != CloseReason::destroyed) return !queue.reliable_calls.empty();
    return bunch.version >= client.channels.actor(slot).version_for[channel.audience] &&
           bunch.audience_epoch == channel.audience_epoch;
}

/// Whether a closing channel has calls that are worth a reliable bunch.
bool has_last_calls(const ClientConnection& client, ChannelSlot slot, BunchWriter& writer) {
    const ChannelQueue* queue = client.queues.find(slot);
    if (queue == nullptr || !queue->has_calls()) return false;
    if (!queue->reliable_calls.empty()) return true;
    // Unreliable calls are not worth a wait, nor more than a packet of the state of an actor that is leaving view.
    const Channel& channel = client.channels[slot];
    return !channel.is_held && (channel.close != CloseReason::irrelevant ||
                                writer.content_for(client, slot).bit_count <= BunchWriter::capacity_bits(client));
}

void review(ClientConnection& client, ChannelSlot slot, BunchWriter& writer) {
    const Channel& channel = client.channels[slot];
    if (channel.is_free()) return;
    const ActorRecord& actor = client.channels.actor(slot);

    ChannelQueue* queue = client.queues.find(slot);
    if (queue != nullptr && queue->bunch && queue->bunch->closes) return;
    if (queue != nullptr && channel.is_closing()) client.queues.drop_hints(*queue);
    if (queue != nullptr && queue->bunch) {
        for (const NetGuid guid : queue->bunch->subobjects) {
            const ObjectRecord* record = actor.find(guid);
            if (record == nullptr) continue;
            // What has moved away may be hidden now. Repeating it tells nothing new, and steady moves must not keep a
            // large actor from ever arriving.
            const bool is_withheld = record->has_moved && !queue->bunch->fragments.was_sent_whole();
            queue->bunch->condition &= is_withheld ? Condition::nobody() : record->condition();
        }
        if (is_still_due(client, slot, *queue)) return;
        client.finish_reliable_bunch(slot);
    }
    if (!channel.is_closing()) return;

    const bool was_sent = client.baselines[slot].was_sent;
    // A subobject that the client holds may have moved here, and must end as destroyed. A placed actor
    // is also closed for those who never saw it.
    const bool is_tied = !actor.guid.is_static() && client.ties.find(actor) != nullptr;
    const bool owes_last_values =
        (was_sent || is_tied) && channel.close == CloseReason::destroyed && client.is_behind(slot);
    if (has_last_calls(client, slot, writer) || owes_last_values) {
        writer.make_reliable(client, slot);
        client.mark_pending(slot);
    } else if (!was_sent && !actor.is_missing_from_level()) {
        client.free_channel(slot);
    }
}

}  // namespace

void review_channels(const ConnectionTable& connections, ChangeSet changes, BunchWriter& writer) {
    for (const Change& change : changes) {
        if (change.is_routine || !change.actor->has_new_visibility) continue;
        for (const auto [index, channel] : connections.channels_of(*change.actor)) {
            // A closing channel is reviewed once, for its close, and must get no newer state after that.
            if (!connections[index].channels[channel].is_closing()) connections[index].queues.request_review(channel);
        }
    }
    for (ClientConnection* client : connections.all())
        client->queues.take_reviews([&](ChannelSlot channel) { review(*client, channel, writer); });
}

void encode_calls_that_need(const Package& package, ClientConnection& client, BunchWriter& writer) {
    const auto needs_package = [&](const RetainedObject* each) {
        return each->record.layout->type.outer() == &package;
    };
    for (const ChannelSlot channel : client.queues.channels()) {
        ChannelQueue& queue = client.activate_queue(channel);
        if (std::ranges::none_of(queue.targets.retained(), needs_package)) continue;
        // A closing channel has its reliable bunch already.
        if (!client.channels[channel].is_closing()) {
            if (queue.bunch) client.finish_reliable_bunch(channel);
            writer.make_reliable(client, channel);
            client.mark_pending(channel);
        }
        queue.targets.drop_retained();
    }
}

}  // namespace sheaf::detail

#include "trace/sent_bunch_decoder.hpp"

#include <cassert>

namespace sheaf::detail {
namespace {

BitWriter joined_bits(const ReliableBunch& bunch) {
    BitWriter joined;
    bunch.fragments.bits().copy_to(joined, 0, bunch.fragments.bits().size());
    return joined;
}

}  // namespace

void SentBunchDecoder::add_reliable(const ClientConnection& client, ChannelSlot channel) {
    const ActorRecord& actor = client.channels.actor(channel);
    const auto find_object = [&](NetGuid guid) { return actor.find(guid); };
    const auto find_numbered = [&](std::uint64_t number) { return actor.find_numbered(number); };
    const ChannelContext context{actor.guid, actor.layout, find_object, find_numbered};
    // A bunch that breaks a limit cannot be read. Its connection is about to be dropped.
    if (reader_.read_reliable(joined_bits(*client.queues.find_bunch(channel)).view(), context))
        reliable_[{client.index, channel}] = describe_body(reader_.body(), BunchForm::fragment, context);
    else
        reliable_.erase({client.index, channel});
}

void SentBunchDecoder::decode(const ClientConnection& client, BitView payload, FunctionRef<void(TracedBunch)> visit) {
    reader_.start(payload);
    while (reader_.next()) {
        const BunchFrame& frame = reader_.frame();
        const ChannelSlot channel = client.channels.find_sending(frame.channel);
        if (frame.fragment) {
            visit(describe_fragment(client, channel, frame));
            continue;
        }
        // A closing channel sends only an empty block, and its actor's class may have been unloaded.
        const ActorRecord& actor = client.channels.actor(channel);
        const ClassLayout* layout = client.channels[channel].is_closing() ? nullptr : actor.layout;
        const auto find_object = [&](NetGuid guid) { return actor.find(guid); };
        const auto find_numbered = [&](std::uint64_t number) { return actor.find_numbered(number); };
        const ChannelContext context{actor.guid, layout, find_object, find_numbered};
        if (reader_.read_body(context))
            visit(describe_bunch(frame, describe_body(reader_.body(), frame.form, context)));
    }
    assert(!reader_.failed());
}

TracedBunch SentBunchDecoder::describe_fragment(const ClientConnection& client, ChannelSlot channel,
                                                const BunchFrame& frame) {
    const Fragment& fragment = *frame.fragment;
    const auto described = reliable_.find({client.index, channel});
    const bool is_known = described != reliable_.end();
    if (is_known && fragment.count == 1) return describe_bunch(frame, described->second);

    // Of a split bunch, only the first send of the last fragment lists the body.
    if (is_known && fragment.index + 1 == fragment.count && !described->second.spans.empty()) {
        return describe_bunch(frame, std::exchange(described->second, {}),
                              joined_bits(*client.queues.find_bunch(channel)).view());
    }
    return describe_bunch(frame, {{.actor = client.channels.actor(channel).guid, .undescribed = !is_known}});
}

void SentBunchDecoder::prune(const ConnectionTable& connections) {
    std::erase_if(reliable_, [&](const auto& entry) {
        return connections[entry.first.first].queues.find_bunch(entry.first.second) == nullptr;
    });
}

void SentBunchDecoder::forget(const ClientConnection& client) {
    std::erase_if(reliable_, [&](const auto& entry) { return entry.first.first == client.index; });
}

}  // namespace sheaf::detail

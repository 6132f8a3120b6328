#include "trace/sent_bunch_decoder.hpp"

namespace sheaf::detail {

void SentBunchDecoder::add_reliable(const ClientConnection& client, ChannelSlot channel) {
    reliable_.erase({client.index, channel});
    reader_.read_reliable(client, channel, [&](const DecodedBunch& body, const ChannelContext& context) {
        reliable_[{client.index, channel}] = describe_body(body, BunchForm::fragment, context);
    });
}

void SentBunchDecoder::decode(const ClientConnection& client, BitView payload, FunctionRef<void(TracedBunch)> visit) {
    const BunchFrame& frame = reader_.frame();
    reader_.read_packet(
        client, payload, [&](ChannelSlot channel) { visit(describe_fragment(client, channel, frame)); },
        [&](const DecodedBunch& body, const ChannelContext& context) {
            visit(describe_bunch(frame, describe_body(body, frame.form, context)));
        });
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

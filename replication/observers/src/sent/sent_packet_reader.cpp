#include "sent/sent_packet_reader.hpp"

#include <cassert>

namespace sheaf::detail {
namespace {

/// A bare close has only an empty block. It is read without a layout, since its actor's class may have been unloaded.
void with_context(const ActorRecord& actor, bool is_bare_close, FunctionRef<void(const ChannelContext&)> read) {
    const auto find_object = [&](NetGuid guid) { return actor.find(guid); };
    const auto find_numbered = [&](std::uint64_t number) { return actor.find_numbered(number); };
    read({actor.guid, is_bare_close ? nullptr : actor.layout, find_object, find_numbered});
}

}  // namespace

BitWriter joined_bits(const ReliableBunch& bunch) {
    BitWriter joined;
    bunch.fragments.bits().copy_to(joined, 0, bunch.fragments.bits().size());
    return joined;
}

void SentPacketReader::read_reliable(const ClientConnection& client, ChannelSlot channel, VisitBody visit) {
    const ReliableBunch* bunch = client.queues.find_bunch(channel);
    if (bunch == nullptr) return;
    with_context(client.channels.actor(channel), bunch->is_bare_close, [&](const ChannelContext& context) {
        if (reader_.read_reliable(joined_bits(*bunch).view(), context)) visit(reader_.body(), context);
    });
}

void SentPacketReader::read_packet(const ClientConnection& client, BitView payload,
                                   FunctionRef<void(ChannelSlot)> visit_fragment, VisitBody visit_bunch) {
    reader_.start(payload);
    while (reader_.next()) {
        const ChannelSlot channel = client.channels.find_sending(frame().channel);
        if (frame().fragment) {
            visit_fragment(channel);
            continue;
        }
        with_context(client.channels.actor(channel), client.channels[channel].is_closing(),
                     [&](const ChannelContext& context) {
                         if (reader_.read_body(context)) visit_bunch(reader_.body(), context);
                     });
    }
    assert(!reader_.failed());
}

}  // namespace sheaf::detail

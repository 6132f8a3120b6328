#include "authority/pipeline.hpp"
#include "sent/sent_packet_reader.hpp"

#include <sheaf/core/detail/profiler.hpp>
#include <sheaf/core/detail/world_access.hpp>
#include <sheaf/observers/traffic_profiler.hpp>

#include <algorithm>
#include <map>

namespace sheaf::detail {

class TrafficProfiler::Counter {
public:
    explicit Counter(const AuthorityView& view)
        : view_(view), profiler_(profiler_of(view.engine)), reader_(view.package_map) {}

    /// Its objects may be gone by the time that it is sent, so their entries are looked up now.
    void add_reliable(const ClientConnection& client, ChannelSlot channel) {
        std::vector<Share>& shares = reliable_[{client.index, channel}];
        shares.clear();
        reader_.read_reliable(client, channel, [&](const DecodedBunch& body, const ChannelContext& context) {
            for_each_share(body, context.actor, [&](const Share& share) { shares.push_back(share); });
        });
    }

    void count_packet(const ClientConnection& client, BitView payload) {
        reader_.read_packet(
            client, payload, [&](ChannelSlot channel) { count_fragment(client, channel, *reader_.frame().fragment); },
            [&](const DecodedBunch& body, const ChannelContext& context) {
                if (body.is_bare_close()) return;
                for_each_share(body, context.actor, [](const Share& share) { share.entry->sent_bits += share.bits; });
            });
    }

    /// Drops what it keeps of the reliable bunches that are acked or abandoned.
    void prune() {
        std::erase_if(reliable_, [&](const auto& each) {
            return view_.connections[each.first.first].queues.find_bunch(each.first.second) == nullptr;
        });
    }

    void forget(const ClientConnection& client) {
        std::erase_if(reliable_, [&](const auto& each) { return each.first.first == client.index; });
    }

private:
    /// One block's or one call's part of a bunch.
    struct Share {
        ProfileEntry* entry = nullptr;
        std::size_t bits = 0;
    };

    ProfileEntry& entry_for(NetGuid guid, NetGuid actor) {
        const Object* object = view_.package_map.find(guid);
        if (object == nullptr) object = view_.package_map.find(actor);
        return profiler_.entry_for(object != nullptr ? *object : view_.engine);
    }

    void for_each_share(const DecodedBunch& body, NetGuid actor, FunctionRef<void(const Share&)> visit) {
        const Content& content = body.content;
        // A spawned actor's transform comes ahead of its block.
        if (content.spawn && content.spawn->kind == SpawnKind::spawned) {
            for (const Field& field : content.fields_of(content.blocks.front())) {
                if (field.index < transform_properties) visit({&entry_for(actor, actor), field.bits});
            }
        }
        for (const Block& block : content.blocks) visit({&entry_for(block.guid, actor), block.bits});
        for (const auto& [call, sequence, bits] : body.calls) visit({&entry_for(call.target, actor), bits});
    }

    void count_fragment(const ClientConnection& client, ChannelSlot channel, const Fragment& fragment) {
        const auto shares = reliable_.find({client.index, channel});
        const ReliableBunch* bunch = client.queues.find_bunch(channel);
        if (shares == reliable_.end() || bunch == nullptr) {
            const NetGuid actor = client.channels.actor(channel).guid;
            entry_for(actor, actor).sent_bits += fragment.bits.size;
            return;
        }
        // The shares are laid out back from the bunch's end, since nearly all that belongs to none comes first.
        std::size_t end = bunch->fragments.bits().size();
        const bool is_last = fragment.index + 1 == fragment.count;
        const std::size_t first = is_last ? end - fragment.bits.size : fragment.index * fragment.bits.size;
        for (auto share = shares->second.rbegin(); share != shares->second.rend() && end > first; ++share) {
            const std::size_t start = end - std::min(end, share->bits);
            const std::size_t from = std::max(start, first);
            share->entry->sent_bits += std::max(from, std::min(end, first + fragment.bits.size)) - from;
            end = start;
        }
    }

    const AuthorityView& view_;
    Profiler& profiler_;
    SentPacketReader reader_;
    std::map<std::pair<ConnectionIndex, ChannelSlot>, std::vector<Share>> reliable_;
};

TrafficProfiler::TrafficProfiler() = default;
TrafficProfiler::~TrafficProfiler() = default;

void TrafficProfiler::on_attached(const AuthorityView& view) {
    counter_ = std::make_unique<Counter>(view);
}

void TrafficProfiler::on_connection_removed(const ClientConnection& client) {
    counter_->forget(client);
}

void TrafficProfiler::on_reliable_bunch(const ClientConnection& client, std::uint32_t channel) {
    counter_->add_reliable(client, channel);
}

void TrafficProfiler::on_packet_sent(const ClientConnection& client, const PacketView& packet) {
    if (!packet.payload.empty()) counter_->count_packet(client, packet.payload);
}

void TrafficProfiler::on_sent() {
    counter_->prune();
}

}  // namespace sheaf::detail

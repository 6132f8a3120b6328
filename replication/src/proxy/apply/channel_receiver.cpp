#include "proxy/apply/channel_receiver.hpp"

#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <bit>

namespace sheaf::detail {

ChannelReceiver::~ChannelReceiver() {
    for (const ChannelEntry& entry : entries_) {
        if (entry.channel) applier_.abandon(*entry.channel);
    }
}

Result<ChannelReceiver::Outcome> ChannelReceiver::receive(BitView payload, PacketNumber number) {
    number_ = number;
    packet_tick_ = reader_.start(payload);
    server_tick_ = std::max(server_tick_, packet_tick_);
    // A packet names the tick that has just run, counted from zero.
    hear_server_tick(engine_, packet_tick_ + 1);

    while (reader_.next()) {
        const BunchFrame& frame = reader_.frame();
        ChannelEntry& entry = entry_for(frame.channel);
        Result<Outcome> outcome =
            frame.fragment ? receive_fragment(entry, *frame.fragment) : receive_bunch(entry, nullptr);
        if (guids_.is_overfull() || entries_.size() > max_channels_)
            return Error{"it named more objects than ClientOptions::max_objects allows"};
        if (!outcome || *outcome == Outcome::cut_short) return outcome;
    }
    if (reader_.failed()) return Error{"it sent a malformed packet"};
    return Outcome::complete;
}

ChannelEntry& ChannelReceiver::entry_for(ChannelId channel) {
    if (channel >= places_.size()) places_.resize(std::bit_ceil(std::size_t{channel} + 1));
    if (places_[channel] == 0) {
        entries_.emplace_back();
        places_[channel] = static_cast<std::uint32_t>(entries_.size());
    }
    return entries_[places_[channel] - 1];
}

Result<ChannelReceiver::Outcome> ChannelReceiver::receive_bunch(ChannelEntry& entry, const BitView* joined) {
    // `receive_fragment` has already skipped a reliable bunch that is out of date.
    const bool is_superseded = joined == nullptr && number_ <= entry.newest_packet;
    const bool is_this_generation = joined != nullptr || number_ > entry.generation_starts_after;
    ProxyChannel* channel = is_this_generation ? entry.channel.get() : nullptr;

    const auto find = [channel](NetGuid guid) -> const ObjectCopy* {
        return channel != nullptr ? channel->find(guid) : nullptr;
    };
    ChannelContext context{.find = find};
    if (channel != nullptr || (is_this_generation && is_superseded)) {
        context.actor = entry.actor;
        context.actor_type = channel != nullptr ? &channel->actor.layout->type : engine_.find_class(entry.class_name);
    }
    const Result<> read = joined != nullptr ? reader_.read_reliable(*joined, context) : reader_.read_body(context);
    if (!read && is_superseded) return Outcome::cut_short;
    if (!read) return Error{read.error()};
    observer_.on_bunch_read(
        number_, {reader_.frame(), context, &reader_.body(), joined != nullptr ? *joined : BitView{}, is_superseded});

    Result<> applied;
    if (!is_superseded) {
        applied = applier_.apply(entry, reader_.body());
        entry.newest_packet = std::max(entry.newest_packet, number_);
        if (entry.partial && entry.partial->packet < number_) drop_partial(entry);
    } else if (channel != nullptr) {
        applied = applier_.take_reliable_calls(*channel, reader_.body());
    }
    if (!applied) return Error{applied.error()};
    return Outcome::complete;
}

Result<ChannelReceiver::Outcome> ChannelReceiver::receive_fragment(ChannelEntry& entry, const Fragment& fragment) {
    // The server abandons a reliable bunch that holds what this client may no longer see. Whatever it sends later on
    // that channel replaces the bunch.
    const bool is_superseded = fragment.message_id <= entry.last_reliable_id || number_ < entry.newest_packet ||
                               (entry.partial && fragment.message_id < entry.partial->id);
    if (!is_superseded) {
        if (entry.partial && entry.partial->id < fragment.message_id) drop_partial(entry);
        if (!entry.partial) {
            entry.partial =
                std::make_unique<PartialBunch>(PartialBunch{fragment.message_id, number_, Reassembler(fragment.count)});
        }
        const std::optional<std::size_t> added = entry.partial->fragments.add(fragment);
        if (!added) return Error{"it mixed the fragments of two bunches"};
        partial_bytes_ += *added;
        if (partial_bytes_ > 2 * limits::partial_bytes)
            return Error{"it sent more fragments than limits::partial_bytes allows"};
    }
    if (is_superseded || !entry.partial->fragments.is_complete()) {
        const auto find_nothing = [](NetGuid /*guid*/) -> const ObjectCopy* { return nullptr; };
        const ChannelContext context{.actor = entry.channel ? entry.actor : NetGuid{}, .find = find_nothing};
        observer_.on_bunch_read(number_,
                                {.frame = reader_.frame(), .channel = context, .is_superseded = is_superseded});
        return Outcome::complete;
    }

    const BitWriter whole = entry.partial->fragments.join();
    entry.last_reliable_id = fragment.message_id;
    drop_partial(entry);
    const BitView joined = whole.view();
    return receive_bunch(entry, &joined);
}

void ChannelReceiver::drop_partial(ChannelEntry& entry) {
    partial_bytes_ -= entry.partial->fragments.bytes();
    entry.partial.reset();
}

Result<> ChannelReceiver::forget_classes_of(const Package& package) {
    Result<> status;
    const auto check = [&](const Replica& replica) {
        if (const Class& type = replica.layout->type; type.outer() == &package)
            status = Error{"this client unloaded " + type.path() + ", which the server still replicates"};
    };
    for (ChannelEntry& entry : entries_) {
        const Class* type = engine_.find_class(entry.class_name);
        if (type != nullptr && type->outer() == &package) entry.class_name = {};
        if (!entry.channel) continue;
        check(entry.channel->actor);
        for (const auto& [guid, replica] : entry.channel->subobjects) check(replica);
    }
    return status;
}

}  // namespace sheaf::detail

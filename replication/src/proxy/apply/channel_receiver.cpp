#include "proxy/apply/channel_receiver.hpp"

#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <bit>
#include <ranges>

namespace sheaf::detail {

ChannelReceiver::~ChannelReceiver() {
    for (const ChannelEntry& entry : entries_) {
        if (entry.channel) applier_.abandon(*entry.channel);
    }
}

Result<ChannelReceiver::Outcome> ChannelReceiver::receive(BitView payload, PacketNumber number) {
    number_ = number;
    packet_tick_ = reader_.start(payload);
    if (number <= forgotten_through_) return Outcome::cut_short;
    server_tick_ = std::max(server_tick_, packet_tick_);
    // A packet names the tick that has just run, counted from zero.
    hear_server_tick(engine_, packet_tick_ + 1);

    while (reader_.next()) {
        const BunchFrame& frame = reader_.frame();
        ChannelEntry& entry = entry_for(frame.channel);
        prefetch_channel(entry);
        const bool was_in_use = entry.is_in_use();
        Result<Outcome> outcome =
            frame.fragment ? receive_fragment(entry, frame) : receive_bunch(entry, frame, nullptr);
        in_use_ = in_use_ + (entry.is_in_use() ? 1 : 0) - (was_in_use ? 1 : 0);
        if (frame.joint && outcome) outcome = advance_joint(entry, frame);
        if (entries_.size() >= forget_at_size_) forget_closed();
        if (guids_.is_overfull() || in_use_ > max_channels_)
            return Error{"it named more objects than ClientOptions::max_objects allows"};
        if (!outcome || *outcome == Outcome::cut_short) return outcome;
    }
    if (reader_.failed()) return Error{"it sent a malformed packet"};
    return Outcome::complete;
}

void ChannelReceiver::prefetch_channel(const ChannelEntry& entry) const {
    prefetch(entry);
    if (!entry.channel) return;
    prefetch_lines(entry.channel.get(), 2);
    prefetch_lines(entry.object, 2);
    prefetch_line(entry.anchor);
    // This bunch is likely to have the fields that the last one had.
    const Content& last = reader_.body().content;
    if (last.blocks.empty() || last.blocks.front().layout != entry.layout) return;
    constexpr std::size_t most_fields = 4;
    for (const Field& field : last.fields | std::views::take(std::min(last.blocks.front().field_count, most_fields)))
        prefetch_property((*entry.layout)[field.index], entry.object, entry.row);
}

ChannelEntry& ChannelReceiver::entry_for(ChannelId channel) {
    if (channel >= places_.size()) places_.resize(std::bit_ceil(std::size_t{channel} + 1));
    if (places_[channel] == 0) {
        entries_.emplace_back().id = channel;
        places_[channel] = static_cast<std::uint32_t>(entries_.size());
    }
    return entries_[places_[channel] - 1];
}

void ChannelReceiver::forget_closed() {
    // Those that closed lately stay if there is room, since packets that are a little late are common.
    constexpr PacketNumber recent_packets = 256;
    const bool is_full = entries_.size() > max_channels_;
    std::erase_if(entries_, [&](const ChannelEntry& entry) {
        if (entry.is_in_use()) return false;
        if (!is_full && (entry.newest_packet + recent_packets > number_ || joints_.is_waiting(entry.id))) return false;
        joints_.forget(entry.id);
        forgotten_through_ = std::max(forgotten_through_, entry.newest_packet);
        places_[entry.id] = 0;
        return true;
    });
    for (std::uint32_t place = 0; place < entries_.size(); ++place) places_[entries_[place].id] = place + 1;
    constexpr std::size_t fewest_to_forget = 256;
    forget_at_size_ = std::min(2 * entries_.size() + fewest_to_forget, max_channels_ + max_channels_ / 4 + 1);
}

const ClassLayout* ChannelReceiver::layout_named(std::string_view class_name) {
    const Class* type = engine_.find_class(class_name);
    return type != nullptr ? &layouts_.of(*type) : nullptr;
}

Result<ChannelReceiver::Outcome> ChannelReceiver::receive_bunch(ChannelEntry& entry, const BunchFrame& frame,
                                                                const BitView* joined) {
    // `receive_fragment` has already skipped a reliable bunch that is out of date.
    const bool is_superseded = joined == nullptr && number_ <= entry.newest_packet;
    const bool is_this_generation = joined != nullptr || number_ > entry.generation_starts_after;
    ProxyChannel* channel = is_this_generation ? entry.channel.get() : nullptr;

    const auto find = [channel](NetGuid guid) -> const ObjectCopy* {
        return channel != nullptr ? channel->find(guid) : nullptr;
    };
    const auto find_numbered = [channel](std::uint64_t number) -> const ObjectCopy* {
        return channel != nullptr ? channel->find_numbered(number) : nullptr;
    };
    ChannelContext context{.find = find, .find_numbered = find_numbered};
    if (channel != nullptr || (is_this_generation && is_superseded)) {
        context.actor = entry.actor;
        context.actor_layout = channel != nullptr ? entry.layout : layout_named(entry.class_name);
    }
    const Result<> read = joined != nullptr ? reader_.read_reliable(*joined, context) : reader_.read_body(context);
    if (!read && is_superseded) return Outcome::cut_short;
    if (!read) return Error{read.error()};
    observer_.on_bunch_read(number_,
                            {frame, context, &reader_.body(), joined != nullptr ? *joined : BitView{}, is_superseded});

    if (!is_superseded) {
        const Result<> applied = reader_.has_only_values() && channel != nullptr
                                     ? applier_.apply_values(*channel, reader_.body().content)
                                     : applier_.apply(entry, reader_.body());
        if (!applied) return Error{applied.error()};
        entry.newest_packet = std::max(entry.newest_packet, number_);
        if (entry.partial && entry.partial->packet < number_) abandon_partial(entry);
    } else if (channel != nullptr) {
        if (const Result<> taken = applier_.take_reliable_calls(*channel, reader_.body()); !taken)
            return Error{taken.error()};
    }
    return Outcome::complete;
}

Result<ChannelReceiver::Outcome> ChannelReceiver::receive_fragment(ChannelEntry& entry, const BunchFrame& frame) {
    const Fragment& fragment = frame.fragment.value();
    // The server abandons a reliable bunch that holds what this client may no longer see. Whatever it sends later on
    // that channel replaces the bunch.
    if (entry.id >= last_reliable_ids_.size()) last_reliable_ids_.resize(places_.size());
    // A late bunch that is whole must not yield to one that is not, since the rest of its packet may be tied to it.
    const bool is_late_whole = fragment.count == 1 && !frame.joint && entry.partial &&
                               fragment.message_id < entry.partial->id && number_ < entry.partial->packet;
    if (is_late_whole && fragment.message_id > last_reliable_ids_[entry.id] && number_ > entry.newest_packet)
        return receive_reliable(entry, frame, fragment.message_id, fragment.bits);
    const bool is_superseded = fragment.message_id <= last_reliable_ids_[entry.id] || number_ < entry.newest_packet ||
                               (entry.partial && fragment.message_id < entry.partial->id);
    if (!is_superseded) {
        if (entry.partial && entry.partial->id < fragment.message_id) abandon_partial(entry);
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
    if (is_superseded || frame.joint || !entry.partial->fragments.is_complete()) {
        const auto find_nothing = [](auto /*name*/) -> const ObjectCopy* { return nullptr; };
        const ChannelContext context{
            .actor = entry.channel ? entry.actor : NetGuid{}, .find = find_nothing, .find_numbered = find_nothing};
        observer_.on_bunch_read(number_, {.frame = frame, .channel = context, .is_superseded = is_superseded});
        return Outcome::complete;
    }
    return receive_joined(entry, frame);
}

Result<ChannelReceiver::Outcome> ChannelReceiver::receive_joined(ChannelEntry& entry, const BunchFrame& frame) {
    const BitWriter whole = entry.partial->fragments.join();
    const std::uint64_t id = entry.partial->id;
    drop_partial(entry);
    return receive_reliable(entry, frame, id, whole.view());
}

Result<ChannelReceiver::Outcome> ChannelReceiver::receive_reliable(ChannelEntry& entry, const BunchFrame& frame,
                                                                   std::uint64_t id, BitView bits) {
    // A channel sends no other reliable bunch until this one is acked.
    if (std::exchange(entry.last_completing_packet, number_) == number_)
        return Error{"it completed two reliable bunches of one channel in one packet"};
    last_reliable_ids_[entry.id] = id;
    return receive_bunch(entry, frame, &bits);
}

Result<ChannelReceiver::Outcome> ChannelReceiver::advance_joint(const ChannelEntry& entry, const BunchFrame& frame) {
    // A bunch may have been applied by itself before the server, which had no ack yet, made it part of a joint.
    const std::uint64_t id = frame.fragment.value().message_id;
    const bool is_held = entry.partial && entry.partial->id == id && entry.partial->fragments.is_complete();
    if (!is_held && (id != last_reliable_ids_[entry.id] || entry.partial)) return Outcome::complete;

    // The parts are applied in the order in which they were encoded, since an older one may hold a subobject that a
    // newer one has taken over.
    std::vector<ChannelId> channels = joints_.add_part(entry.id, frame.joint.value());
    std::ranges::stable_sort(channels, {}, [&](ChannelId channel) {
        const ChannelEntry& part = entries_[places_[channel] - 1];
        return part.partial ? part.partial->id : 0;
    });
    for (const ChannelId channel : channels) {
        ChannelEntry& part = entries_[places_[channel] - 1];
        if (!part.partial || !part.partial->fragments.is_complete()) continue;
        // Observers have seen its fragments already, so this frame has no bits.
        const BunchFrame held{.channel = channel,
                              .form = BunchForm::fragment,
                              .fragment = Fragment{part.partial->id, 0, part.partial->fragments.count(), {}},
                              .joint = frame.joint};
        Result<Outcome> outcome = receive_joined(part, held);
        if (!part.is_in_use()) --in_use_;
        if (!outcome) return outcome;
    }
    return Outcome::complete;
}

void ChannelReceiver::abandon_partial(ChannelEntry& entry) {
    joints_.withdraw(entry.id);
    drop_partial(entry);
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

#include "proxy/packet_receiver.hpp"

#include "wire/packet_prefix.hpp"
#include "wire/trace_bits.hpp"
#include "wire/trace_content.hpp"

#include <sheaf/core/detail/smoothing_feed.hpp>
#include <sheaf/core/world/engine.hpp>

#include <algorithm>
#include <bit>

namespace sheaf::detail {

PacketReceiver::~PacketReceiver() {
    for (const ProxySlot& slot : slots_) {
        if (slot.channel) applier_.abandon(*slot.channel);
    }
}

ProxySlot& PacketReceiver::slot_at(Slot index) {
    if (index >= places_.size()) places_.resize(std::bit_ceil(std::size_t{index} + 1));
    if (places_[index] == 0) {
        slots_.emplace_back();
        places_[index] = static_cast<std::uint32_t>(slots_.size());
    }
    return slots_[places_[index] - 1];
}

std::string PacketReceiver::forget_classes_of(const Package& package) {
    std::string problem;
    const auto check = [&](const Replica& replica) {
        if (const Class& type = replica.layout->type; type.outer() == &package)
            problem = "this client unloaded " + type.path() + ", which the server still replicates";
    };
    for (ProxySlot& slot : slots_) {
        const Class* type = engine_.find_class(slot.class_name);
        if (type != nullptr && type->outer() == &package) slot.class_name = {};
        if (!slot.channel) continue;
        check(slot.channel->actor);
        for (const auto& [guid, replica] : slot.channel->subobjects) check(replica);
    }
    return problem;
}

PacketReceiver::Outcome PacketReceiver::receive(BitReader& in, PacketNumber number) {
    number_ = number;
    const BitReader origin = in;
    const PacketPrefix prefix = read_packet_prefix(in);
    packet_tick_ = prefix.tick;
    server_tick_ = std::max(server_tick_, prefix.tick);
    // A packet names the tick that has just run, counted from zero.
    hear_server_tick(engine_, prefix.tick + 1);
    SlotSequence sequence(prefix.slot_order);
    reader_.start_packet();
    for (std::size_t start = in.position(); const std::optional<Slot> index = sequence.read(in);
         start = in.position()) {
        ProxySlot& slot = slot_at(*index);
        if (options_.trace != nullptr) {
            traced_ = {.tick = prefix.tick, .connection = options_.connection_id, .packet = number, .channel = index};
        }
        const std::size_t channel_bits = in.position() - start;
        const BunchForm form = read_bunch_form(in);
        Outcome outcome = form == BunchForm::part ? receive_part(in, slot) : receive_bunch(in, form, slot);
        if (guids_.is_overfull() || slots_.size() > options_.max_objects)
            outcome.problem = "it named more objects than ClientOptions::max_objects allows";
        if (!outcome.is_complete || !outcome.problem.empty()) return outcome;
        if (options_.trace != nullptr) {
            BitReader again = origin;
            again.read_view(start - origin.position());
            trace_bits(traced_, again.read_view(in.position() - start), channel_bits);
            options_.trace->bunch(traced_);
        }
    }
    return {.problem = in.failed() ? "it sent a malformed packet" : ""};
}

PacketReceiver::Outcome PacketReceiver::receive_bunch(BitReader& in, BunchForm form, ProxySlot& slot) {
    const bool is_pinned = form == BunchForm::part;
    // `receive_part` has already passed over a pinned bunch that is out of date.
    const bool is_superseded = !is_pinned && number_ <= slot.newest_packet;
    const bool is_this_generation = is_pinned || number_ > slot.generation_starts_after;
    ProxyChannel* channel = is_this_generation ? slot.channel.get() : nullptr;
    Block actor;
    if (channel != nullptr)
        actor = {.guid = slot.actor, .type = &channel->actor.layout->type};
    else if (is_this_generation && is_superseded)
        actor = {.guid = slot.actor, .type = engine_.find_class(slot.class_name)};

    if (std::string problem = reader_.read(in, form, actor, channel, bunch_); !problem.empty()) {
        return is_superseded ? Outcome{.is_complete = false} : Outcome{.problem = std::move(problem)};
    }
    // Before the bunch is applied, since a close takes the channel's classes with it.
    std::vector<const Class*> call_classes;
    if (options_.trace != nullptr) {
        call_classes = classes_of_calls(channel);
        measure_content(traced_, bunch_.content);
    }

    Outcome outcome;
    if (!is_superseded) {
        outcome.problem = applier_.apply(slot, bunch_);
        slot.newest_packet = std::max(slot.newest_packet, number_);
        if (slot.partial && slot.partial->packet < number_) drop_partial(slot);
    } else if (channel != nullptr) {
        outcome.problem = applier_.take_reliable_calls(*channel, bunch_);
    }
    if (options_.trace != nullptr) {
        describe_bunch(call_classes);
        traced_.superseded = is_superseded;
        // A close that is not pinned says nothing about the actor.
        if (bunch_.header.close != CloseReason::none && !is_pinned) traced_.blocks.clear();
    }
    return outcome;
}

PacketReceiver::Outcome PacketReceiver::receive_part(BitReader& in, ProxySlot& slot) {
    const Fragment part = read_fragment(in);
    if (in.failed()) return {.problem = "it sent a malformed part of a bunch"};
    traced_.reliable = true;
    traced_.actor = slot.channel ? slot.actor : NetGuid{};
    if (part.count > 1) traced_.part = {part.index, part.count};
    // The server gives up a split bunch that holds what this client may no longer see. Whatever it sends later
    // replaces that bunch.
    traced_.superseded = part.message_id <= slot.last_pinned_id || number_ < slot.newest_packet ||
                         (slot.partial && part.message_id < slot.partial->id);
    if (traced_.superseded) return {};
    if (slot.partial && slot.partial->id < part.message_id) drop_partial(slot);
    if (!slot.partial)
        slot.partial = std::make_unique<PartialBunch>(PartialBunch{part.message_id, number_, Reassembler(part.count)});
    PartialBunch& partial = *slot.partial;
    const std::optional<std::size_t> added = partial.fragments.add(part);
    if (!added) return {.problem = "it mixed the parts of two bunches"};
    partial_bytes_ += *added;
    if (partial_bytes_ > 2 * limits::partial_bytes)
        return {.problem = "it sent more parts than limits::partial_bytes allows"};
    if (!partial.fragments.is_complete()) return {};

    const BitWriter whole = partial.fragments.join();
    slot.last_pinned_id = partial.id;
    drop_partial(slot);
    BitReader body(whole.view());
    Outcome outcome = receive_bunch(body, BunchForm::part, slot);
    if (options_.trace != nullptr && part.count > 1) trace_body(traced_, whole.view());
    return outcome;
}

void PacketReceiver::drop_partial(ProxySlot& slot) {
    partial_bytes_ -= slot.partial->fragments.bytes();
    slot.partial.reset();
}

std::vector<const Class*> PacketReceiver::classes_of_calls(ProxyChannel* channel) const {
    std::vector<const Class*> classes;
    for (const ReceivedBunch::ReceivedCall& each : bunch_.calls) {
        const std::vector<Block>& blocks = bunch_.content.blocks;
        const auto block = std::ranges::find(blocks, each.call.target, &Block::guid);
        const Replica* replica = channel != nullptr ? channel->find(each.call.target) : nullptr;
        if (replica != nullptr)
            classes.push_back(&replica->layout->type);
        else
            classes.push_back(block != blocks.end() ? block->type : nullptr);
    }
    return classes;
}

void PacketReceiver::describe_bunch(const std::vector<const Class*>& call_classes) {
    trace_header(traced_, bunch_.header);
    for (const Export& entry : bunch_.exports) trace_export(traced_, entry);
    trace_content(traced_, bunch_.content, false);
    for (std::size_t i = 0; i < call_classes.size(); ++i)
        trace_call(traced_, bunch_.calls[i].call, call_classes[i], bunch_.calls[i].bits);
}

}  // namespace sheaf::detail

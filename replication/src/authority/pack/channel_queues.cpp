#include "authority/pack/channel_queues.hpp"

#include <algorithm>
#include <cassert>

namespace sheaf::detail {

void ChannelQueues::grow(std::size_t channel_count) {
    with_queue_.grow(channel_count);
    active_.grow(channel_count);
}

ChannelQueue& ChannelQueues::activate(ChannelSlot channel) {
    with_queue_.insert(channel);
    active_.insert(channel);
    return queues_[channel];
}

void ChannelQueues::start_calls_at(ChannelSlot channel, std::uint32_t first_call) {
    ChannelQueue& queue = activate(channel);
    queue.first_call = first_call;
    queue.reliable_calls.skip_to(first_call);
}

void ChannelQueues::erase(ChannelSlot channel) {
    if (!has_queue(channel)) return;
    // A reliable call that was queued is never dropped with its channel.
    assert(queues_.at(channel).reliable_calls.empty() && !queues_.at(channel).bunch);
    queues_.erase(channel);
    with_queue_.erase(channel);
    active_.erase(channel);
}

std::vector<ChannelSlot> ChannelQueues::channels() const {
    std::vector<ChannelSlot> ids;
    ids.reserve(queues_.size());
    for (const auto& [channel, queue] : queues_) ids.push_back(channel);
    std::ranges::sort(ids);
    return ids;
}

void ChannelQueues::add_call(ChannelQueue& queue, const ObjectRecord& target, Roles roles, SharedCall call,
                             bool reliable) {
    const auto sequence = reliable ? std::optional(queue.reliable_calls.end_sequence()) : std::nullopt;
    queue.targets.add_call(target, sequence, roles);
    if (!reliable) return queue.unreliable_calls.push_back(std::move(call));
    push_reliable(queue, std::move(call));
}

void ChannelQueues::add_reserved_call(ChannelQueue& queue, SharedCall call) {
    queue.targets.use_reserved(queue.reliable_calls.end_sequence());
    push_reliable(queue, std::move(call));
}

void ChannelQueues::drop_hints(ChannelQueue& queue) {
    std::erase_if(queue.unreliable_calls, [](const SharedCall& each) { return each->is_hint; });
    ReliableQueue<SharedCall>& calls = queue.reliable_calls;
    for (std::uint64_t sequence = calls.begin_sequence(); sequence < calls.end_sequence(); ++sequence) {
        if (!calls[sequence]->is_hint) return;
    }
    on_calls_acked(queue, calls.drop_before(calls.end_sequence()));
}

void ChannelQueues::push_reliable(ChannelQueue& queue, SharedCall call) {
    const std::size_t bytes = call->arguments.bytes();
    queued_calls_ += {1, bytes};
    ++calls_added_;
    queue.reliable_calls.push(std::move(call), bytes);
}

bool ChannelQueues::on_call_delivery(ChannelQueue& queue, std::uint64_t sequence, bool acked) {
    if (acked)
        on_calls_acked(queue, queue.reliable_calls.on_acked(sequence));
    else
        queue.reliable_calls.on_lost(sequence);
    return queue.reliable_calls.has_unsent();
}

const ReliableBunch* ChannelQueues::on_fragment_delivery(ChannelQueue& queue, std::uint64_t attempt, std::size_t index,
                                                         bool acked) {
    if (!queue.bunch || queue.bunch->attempt != attempt || queue.bunch->fragments.is_acked()) return nullptr;
    Fragmenter& fragments = queue.bunch->fragments;
    acked ? fragments.on_acked(index) : fragments.on_lost(index);
    if (fragments.is_acked() && queue.bunch->joint) --queue.bunch->joint->unacked_parts;
    return queue.bunch.get();
}

void ChannelQueues::on_bunch_delivered(ChannelQueue& queue) {
    on_calls_acked(queue, queue.reliable_calls.drop_before(queue.bunch->calls_end));
}

void ChannelQueues::on_calls_acked(ChannelQueue& queue, const QueueLoad& dropped) {
    assert(dropped.calls <= queued_calls_.calls && dropped.bytes <= queued_calls_.bytes);
    queued_calls_ -= dropped;
    const ReliableQueue<SharedCall>& calls = queue.reliable_calls;
    queue.targets.forget_acked(calls.begin_sequence(),
                               static_cast<std::size_t>(calls.end_sequence() - calls.begin_sequence()));
}

void ChannelQueues::set_reliable_bunch(ChannelQueue& queue, ReliableBunch bunch) {
    assert(!queue.bunch);
    bunch_bytes_ += bunch.fragments.bytes();
    bunch.attempt = bunch.fragments.message_id();
    queue.bunch = std::make_unique<ReliableBunch>(std::move(bunch));
}

bool ChannelQueues::must_wait(const ReliableBunch& bunch) const {
    const std::size_t bytes = bunch.joint ? bunch.joint->bytes : bunch.fragments.bytes();
    return bunch.is_held_by_client() && !bunch.has_started && started_split_bytes_ > 0 &&
           started_split_bytes_ + bytes > limits::partial_bytes;
}

void ChannelQueues::start(ReliableBunch& bunch) {
    if (bunch.has_started) return;
    const auto start_one = [this](ReliableBunch& each) {
        each.has_started = true;
        if (each.is_held_by_client()) started_split_bytes_ += each.fragments.bytes();
    };
    if (!bunch.joint) return start_one(bunch);
    // One part must never wait for the room that the others take.
    for (const ChannelSlot channel : bunch.joint->channels) start_one(*queues_.at(channel).bunch);
}

void ChannelQueues::restart(ReliableBunch& bunch) {
    if (std::exchange(bunch.has_started, false) && bunch.is_held_by_client())
        started_split_bytes_ -= bunch.fragments.bytes();
    bunch.joint.reset();
    bunch.fragments.restart();
    bunch.attempt = next_bunch_id();
}

bool ChannelQueues::join(std::span<const ChannelSlot> channels) {
    const auto joint = std::make_shared<Joint>(
        Joint{{++last_joint_id_, channels.size()}, {channels.begin(), channels.end()}, 0, channels.size()});
    for (const ChannelSlot channel : channels) {
        ReliableBunch& bunch = *queues_.at(channel).bunch;
        restart(bunch);
        bunch.joint = joint;
        joint->bytes += bunch.fragments.bytes();
    }
    return joint->bytes <= limits::partial_bytes;
}

void ChannelQueues::finish_reliable_bunch(ChannelQueue& queue) {
    const std::unique_ptr<ReliableBunch> bunch = std::move(queue.bunch);
    bunch_bytes_ -= bunch->fragments.bytes();
    if (bunch->has_started && bunch->is_held_by_client()) started_split_bytes_ -= bunch->fragments.bytes();
}

void ChannelQueues::take_reviews(FunctionRef<void(ChannelSlot)> review) {
    for (const ChannelSlot channel : to_review_) review(channel);
    to_review_.clear();
}

}  // namespace sheaf::detail

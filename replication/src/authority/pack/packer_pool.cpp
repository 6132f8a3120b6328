#include "authority/pack/packer_pool.hpp"

#include <sheaf/net/detail/parallel.hpp>

#include <algorithm>
#include <cassert>
#include <iterator>
#include <utility>

namespace sheaf::detail {

PackerPool::PackerPool(TaskSystem* tasks, const EncodeContext& context, const std::uint64_t& tick,
                       WorkCounters& counters, const AuthorityObservers& observers)
    : tasks_(tasks), large_values_(context.large_values), counters_(counters), observers_(observers) {
    for (std::size_t left = worker_count(tasks); left > 0; --left) packers_.emplace_back(context, tick);
}

void PackerPool::pack(const ConnectionTable& connections, const RunBuilder& runs, Version newest, NetTime now,
                      Authority::PacketSink sink) {
    const std::vector<ClientConnection*>& clients = connections.all();
    // Several batches for each thread even out their loads.
    const std::size_t batch_size = std::clamp<std::size_t>(clients.size() / (4 * packers_.size()), 1, 4);
    batches_.assign((clients.size() + batch_size - 1) / batch_size, {});
    parallel_for(tasks_, clients.size(), batch_size, [&](std::size_t worker, std::size_t first, std::size_t end) {
        Packer& packer = packers_[worker];
        const std::size_t first_item = packer.outbox.size();
        for (std::size_t index = first; index < end; ++index)
            packer.pack(*clients[index], runs.runs_for(*clients[index]), newest, now);
        // A lone packer need not wait for others, and so keeps using the same few cache lines.
        if (packers_.size() == 1)
            deliver(sink);
        else
            batches_[first / batch_size] = {&packer.outbox, first_item, packer.outbox.size()};
    });
    if (packers_.size() == 1) return;
    for (const Batch& batch : batches_) batch.outbox->deliver(batch.first, batch.end, observers_, sink);
    for (Packer& packer : packers_) collect(packer);
}

void PackerPool::deliver(Authority::PacketSink sink) {
    own().outbox.deliver(0, own().outbox.size(), observers_, sink);
    collect(own());
}

void PackerPool::deliver() {
    deliver([](Connection& /*to*/, std::span<const std::uint8_t> /*packet*/) { assert(false); });
}

void PackerPool::collect(Packer& packer) {
    packer.outbox.clear();
    const WorkCounters done = std::exchange(packer.counters, {});
    counters_.encodes += done.encodes;
    counters_.channels_visited += done.channels_visited;
    counters_.bunches_sent += done.bunches_sent;
    counters_.packets_sent += done.packets_sent;
    counters_.bytes_sent += done.bytes_sent;
}

void PackerPool::forget_contents() {
    for (Packer& packer : packers_) packer.forget_contents();
    large_values_.forget_unused();
}

std::vector<const ActorRecord*> PackerPool::take_wanted_actors() {
    std::vector<const ActorRecord*> wanted;
    for (Packer& packer : packers_)
        std::ranges::copy(packer.bunches().take_wanted_actors(), std::back_inserter(wanted));
    std::ranges::sort(wanted, {}, &ActorRecord::guid);
    return wanted;
}

}  // namespace sheaf::detail

#pragma once

#include "authority/encode/run_builder.hpp"
#include "authority/pack/packer.hpp"

#include <sheaf/net/task_system.hpp>
#include <sheaf/replication/export.hpp>

#include <deque>
#include <vector>

namespace sheaf::detail {

/// Packs the connections on the task system's threads, with one `Packer` for each. The packets reach the observers and
/// the sink on the calling thread and in the order of the connections, so nothing depends on the number of threads.
class SHEAF_REPLICATION_API PackerPool {
public:
    PackerPool(TaskSystem* tasks, const EncodeContext& context, const std::uint64_t& tick, WorkCounters& counters,
               const AuthorityObservers& observers);
    PackerPool(const PackerPool&) = delete;
    PackerPool& operator=(const PackerPool&) = delete;

    void pack(const ConnectionTable& connections, const RunBuilder& runs, Version newest, NetTime now,
              Authority::PacketSink sink);

    /// For work on the calling thread alone. Call `deliver` after it.
    Packer& own() { return packers_.front(); }
    void deliver(Authority::PacketSink sink);
    /// The same after work that makes reliable bunches, but no packet.
    void deliver();

    /// Call it whenever records may have changed.
    void forget_contents();
    /// See `BunchWriter::take_wanted_actors`. They come by rising GUID.
    std::vector<const ActorRecord*> take_wanted_actors();

private:
    /// Where the packets of a few consecutive connections lie.
    struct Batch {
        const Outbox* outbox = nullptr;
        std::size_t first = 0;
        std::size_t end = 0;
    };

    void collect(Packer& packer);

    TaskSystem* tasks_;
    LargeValues& large_values_;
    WorkCounters& counters_;
    const AuthorityObservers& observers_;
    std::deque<Packer> packers_;
    std::vector<Batch> batches_;
};

}  // namespace sheaf::detail

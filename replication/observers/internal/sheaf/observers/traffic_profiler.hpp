#pragma once

#include <sheaf/observers/export.hpp>
#include <sheaf/replication/detail/observer.hpp>

#include <memory>

namespace sheaf::detail {

/// Adds the bits of each block and call that an authority sends to `ProfileEntry::sent_bits`, in the entry that the
/// engine's `Profiler` has for the object.
///
/// It counts for as long as it is attached, whether or not that profiler is on. Attach it with `Authority::attach`
/// between ticks, at any point of a match and beside any other observer, and detach it before it is destroyed. It may
/// be attached again. Resends count, and headers, exports and acks do not. What is sent for an object that no longer
/// exists counts towards its actor, or else the engine, and so does a reliable bunch from before it was attached.
class SHEAF_OBSERVERS_API TrafficProfiler final : public AuthorityObserver {
public:
    TrafficProfiler();
    TrafficProfiler(const TrafficProfiler&) = delete;
    TrafficProfiler& operator=(const TrafficProfiler&) = delete;
    ~TrafficProfiler() override;

    void on_attached(const AuthorityView& view) override;
    void on_connection_removed(const ClientConnection& client) override;
    void on_reliable_bunch(const ClientConnection& client, std::uint32_t channel) override;
    void on_packet_sent(const ClientConnection& client, const PacketView& packet) override;
    void on_sent() override;

private:
    class Counter;

    std::unique_ptr<Counter> counter_;
};

}  // namespace sheaf::detail

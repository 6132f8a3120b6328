#pragma once

#include "authority/incoming_calls.hpp"
#include "authority/local_viewer.hpp"
#include "authority/outgoing_calls.hpp"
#include "authority/packet_sender.hpp"
#include "authority/trace_survey.hpp"
#include "authority/update_pacer.hpp"

#include <sheaf/core/detail/net_driver.hpp>
#include <sheaf/replication/detail/authority.hpp>

namespace sheaf::detail {

/// Wires the authority's parts to one another and to `core`.
class Authority::Driver final : public NetDriver {
public:
    Driver(Engine& owner, const AuthorityOptions& settings);
    Driver(const Driver&) = delete;
    Driver& operator=(const Driver&) = delete;
    ~Driver();

    void commit();
    void set_trace(TraceSink* trace);

    void object_registered(Object& object) override;
    void object_changed(Object& object) override { records.mark_written(*record_of(object)); }
    void visibility_changed(Object& subobject) override;
    void object_ending(Object& object) override;
    void object_stopping(Object& object, EndPlayReason reason) override;
    void object_released(Object& object) override;
    void interest_changed(Actor& actor) override;
    void groups_changed(Connection& connection) override;
    CallResult send_call(Object& object, const Rpc& rpc, const void* arguments, Connection* target) override;
    void call_refused(const Object& object, const Rpc& rpc, std::string_view reason) override;
    ConnectionStats stats(const Connection& connection) const override;

    Engine& engine;
    AuthorityOptions options;
    WorkCounters counters;
    std::uint64_t tick = 0;

    PackageMap package_map;
    RecordTable records{package_map, counters};
    Links links;
    LocalViewer local_viewer{engine, package_map, records};
    Interest interest{records, links, counters};
    TickChanges changes;
    UpdatePacer pacer{links, changes};
    ContentCache contents{package_map, records.changes().history(), counters, options.trace != nullptr};
    BunchWriter bunches{package_map, records, interest, contents, options.trace != nullptr};
    PacketSender sender{bunches, contents, changes, options, counters};
    OutgoingCalls outgoing{package_map, links, interest, pacer};
    IncomingCalls incoming{engine, package_map, interest, options.trace, options.calls_per_second};
    std::unique_ptr<TraceSurvey> survey;  ///< Null unless a trace runs.

private:
    void capture_changes();
    void publish();
    void review_channels();
    /// Before the package's classes go.
    void pin_parting_objects(const Package& package);
    Version oldest_baseline(const ActorRecord& actor) const;

    RefusalLog own_refusals_;
    ScopedSubscription module_unloading_;
};

}  // namespace sheaf::detail

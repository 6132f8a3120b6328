#pragma once

#include "authority/capture/local_viewer.hpp"
#include "authority/interest/call_router.hpp"
#include "authority/interest/distance_pacer.hpp"
#include "authority/interest/tie_list.hpp"
#include "authority/pack/channel_review.hpp"
#include "authority/pack/packer_pool.hpp"
#include "authority/receive/ack_processor.hpp"
#include "authority/receive/call_receiver.hpp"

#include <sheaf/replication/export.hpp>

namespace sheaf::detail {

/// What an observer may read.
struct AuthorityView {
    Engine& engine;
    const std::uint64_t& tick;
    const PackageMap& package_map;
    const RecordTable& records;
    const ConnectionTable& connections;
    const Interest& interest;
    const UpdatePacer& pacer;
    const CallRouter& calls;
};

/// Owns the authority's five stages, and runs them in order. docs/architecture.md follows one write through them.
class SHEAF_REPLICATION_API Pipeline {
public:
    Pipeline(Engine& owner, const AuthorityOptions& settings) : engine(owner), options(settings) {}

    void add_connection(Connection& player, std::size_t max_packet_bytes);
    void remove_connection(ClientConnection& client);
    WorldGuids world_guids();
    void forget_expired_exports(ClientConnection& client) const;

    /// What goes on through `Authority::restart`.
    struct Legacy {
        struct Client {
            Connection* player = nullptr;
            std::size_t max_packet_bytes = 0;
            PacketStream stream;
            RefusalLog refusals;
            std::uint64_t first_call = 0;
            std::optional<std::string> fault;
        };

        PackageMap package_map;
        WorkCounters counters;
        std::uint64_t tick = 0;
        WorldNumber world = 0;
        std::vector<Client> clients{};
    };
    [[nodiscard]] Legacy take_legacy();
    void inherit(Legacy legacy);

    /// The acks of stage 1, then stages 2 and 3, then the reliable bunches that cannot wait for `send`.
    void commit(NetTime now);
    /// Stages 4 and 5.
    void send(NetTime now, Authority::PacketSink sink);
    /// The number that clients give the state after the running tick.
    [[nodiscard]] std::uint64_t tick_of_state() const { return tick + 1; }
    /// See `Authority::send_last_calls`.
    std::size_t send_last_calls(ClientConnection& client, NetTime now, std::size_t max_bytes,
                                Authority::PacketSink sink);
    /// The last values of a module's objects can only be encoded while their classes exist.
    void commit_before_unloading(const Package& package);

    Engine& engine;
    const AuthorityOptions options;
    WorkCounters counters;
    std::uint64_t tick = 0;
    AuthorityObservers observers;

    // 2. Capture.
    PackageMap package_map;
    RecordTable records{package_map, counters};
    LocalViewer local_viewer{engine, package_map, records};

    // 3. Interest.
    ChannelsByActor channels_by_actor;
    RecentMulticasts multicasts;
    ConnectionTable connections{records, channels_by_actor, multicasts, options, observers};
    Interest interest{records, connections, counters};
    UpdatePacer pacer{channels_by_actor};
    CallRouter call_router{package_map, records, connections, multicasts, interest, pacer, observers};
    TieList ties{records, connections};
    DistancePacer distance_pacer{connections, interest, call_router};

    // 4. Encode.
    LargeValues large_values;
    const EncodeContext encode_context{package_map, records.history(), large_values};
    RunBuilder runs{records, connections, multicasts, encode_context, counters};

    // 5. Pack.
    PackerPool packers{options.tasks, encode_context, tick, counters, observers};

    // 1. Receive. It comes last here, since it reads what the other stages left in earlier ticks.
    CallReceiver call_receiver{engine, package_map, interest, call_router, ties, observers};
    AckProcessor acks{pacer, multicasts, observers, options.ack_timeout};

    const AuthorityView view{engine, tick, package_map, records, connections, interest, pacer, call_router};

private:
    void capture();
    /// Seals what was captured as a new version, and runs stage 3 on it.
    void publish();
    /// Pack may not write records, so it lists the placed actors that need a channel. This touches them.
    void touch_wanted_actors();

    std::vector<ChannelId> due_;
};

}  // namespace sheaf::detail

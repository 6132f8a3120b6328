#include "proxy/call_sender.hpp"
#include "proxy/packet_receiver.hpp"
#include "reliable/link_stats.hpp"
#include "reliable/refusal_log.hpp"
#include "report/decision_log.hpp"
#include "report/object_log.hpp"

#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_driver.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/replication/detail/proxy.hpp>

#include <algorithm>

namespace sheaf::detail {

/// Wires the proxy's parts to one another and to `core`.
class Proxy::Driver final : public NetDriver {
public:
    Driver(Engine& owner, const ProxyOptions& settings) : engine(owner), options(settings) {
        set_net_driver(engine, this);
        module_loaded_ = engine.module_loaded.subscribe([this](Package& /*package*/) { guids.retry_exports(); });
        // A fault ends all reading, so no replica's layout is used after its class has gone.
        module_unloading_ = engine.module_unloading.subscribe([this](Package& package) {
            if (!fault) fail(receiver.forget_classes_of(package));
        });
        if (options.trace != nullptr) survey_.emplace(engine, *options.trace, options.connection_id);
    }
    Driver(const Driver&) = delete;
    Driver& operator=(const Driver&) = delete;
    ~Driver() {
        set_net_driver(engine, nullptr);
        guids.release_all();
    }

    /// The new world's actors may make calls as they begin play, before the host can say that it is open.
    void bind_world() {
        const GameInstance* game = engine.game();
        World* world = game == nullptr ? nullptr : game->current_world();
        if (!expected_world || world == nullptr || world->net_guid()) return;
        guids.bind(expected_world->world, *world);
        guids.bind(expected_world->level, world->level());
        world_guids = *std::exchange(expected_world, std::nullopt);
    }

    void fail(const std::string& problem) {
        if (!fault && !problem.empty()) fault = "the server's state cannot be applied: " + problem;
    }

    void report_packet(std::uint64_t tick, PacketNumber number, std::size_t bytes) const {
        if (options.trace != nullptr) options.trace->packet({tick, false, options.connection_id, number, bytes});
    }

    /// Traces the actors that the client spawned, and its references that lack their targets.
    void survey() {
        if (!survey_) return;
        survey_->objects.update(receiver.server_tick(), false);
        survey_->decisions.begin_round(receiver.server_tick());
        writer.referrers().for_each([&](NetGuid target, ReferrerIndex::Referrer referrer) {
            if (guids.find(target) == nullptr) survey_->decisions.set_pending(referrer, target);
        });
        survey_->decisions.end_round();
    }

    void object_registered(Object& object) override {
        if (is_static(object)) writer.keep_level_values(object);
    }
    void object_released(Object& object) override {
        writer.forget(object);
        guids.unbind(object);
    }

    CallResult send_call(Object& object, const Rpc& rpc, const void* arguments, Connection* /*target*/) override {
        bind_world();
        const char* refusal = nullptr;
        if (has_left) refusal = "this client is no longer connected";
        const CallResult result = has_left ? CallResult::refused : sender.queue(object, rpc, arguments, refusal);
        if (refusal != nullptr) call_refused(object, rpc, refusal);
        return result;
    }

    void call_refused(const Object& object, const Rpc& rpc, std::string_view reason) override {
        refusals.refuse(options.trace, receiver.server_tick(), options.connection_id, &object, rpc.name, reason);
    }

    Engine& engine;
    ProxyOptions options;
    PacketStream stream{options.first_packet};
    GuidTable guids{engine, options.max_objects};
    ReplicaWriter writer{guids};
    Arrivals arrivals{engine, guids, writer, options.trace};
    PacketReceiver receiver{engine, options, guids, writer, arrivals};
    CallSender sender{options, stream};
    RefusalLog refusals;
    std::optional<WorldGuids> expected_world;
    WorldGuids world_guids;
    bool has_left = false;
    std::optional<std::string> fault;

private:
    struct Survey {
        Survey(const Engine& engine, TraceSink& sink, std::uint32_t connection)
            : objects(engine, sink), decisions(sink, connection) {}

        ObjectLog objects;
        DecisionLog decisions;
    };

    ScopedSubscription module_loaded_;
    ScopedSubscription module_unloading_;
    std::optional<Survey> survey_;
};

Proxy::Proxy(Engine& engine, const ProxyOptions& options) : driver_(std::make_unique<Driver>(engine, options)) {}

Proxy::~Proxy() = default;

void Proxy::expect_world(const WorldGuids& guids) {
    // A client that has had no packet has yet to get the old objects that outlive worlds.
    if (driver_->stream.stats().packets_received > 0) driver_->guids.forget_worlds_before(guids, driver_->world_guids);
    driver_->writer.forget_level_values();
    driver_->expected_world = guids;
}

void Proxy::enter_world() {
    driver_->bind_world();
    driver_->guids.retry_exports();
    driver_->fail(driver_->arrivals.run(server_tick()));
}

void Proxy::receive(std::span<const std::uint8_t> packet, NetTime now) {
    Driver& driver = *driver_;
    if (driver.fault) return;
    BitReader in(packet);
    const std::optional<PacketNumber> number = driver.stream.read_header(in, now);
    const bool has_bunches = number && in.read_bool();
    if (in.failed()) return driver.fail("it sent a malformed packet");
    if (!number) return;
    if (!has_bunches) {
        driver.report_packet(server_tick(), *number, packet.size());
        return driver.stream.accept(*number, false);
    }

    const PacketReceiver::Outcome outcome = driver.receiver.receive(in, *number);
    driver.report_packet(driver.receiver.packet_tick(), *number, packet.size());
    driver.fail(outcome.problem);
    if (driver.fault) return;
    if (outcome.is_complete) driver.stream.accept(*number, true);
    driver.fail(driver.arrivals.run(driver.receiver.packet_tick()));
}

void Proxy::send(NetTime now, FunctionRef<void(std::span<const std::uint8_t>)> sink) {
    if (driver_->fault) return;
    driver_->survey();
    driver_->sender.send(server_tick(), now, sink);
}

void Proxy::send_last_calls(NetTime now, FunctionRef<void(std::span<const std::uint8_t>)> sink) {
    if (!driver_->fault && !driver_->sender.send_last_calls(server_tick(), now, sink))
        driver_->engine.log().warn(
            "the server misses reliable calls, since a goodbye takes at most limits::goodbye_bytes");
}

void Proxy::close() {
    driver_->has_left = true;
}

std::uint64_t Proxy::references_visited() const {
    return driver_->writer.referrers().references_visited();
}

const std::optional<std::string>& Proxy::fault() const {
    return driver_->fault;
}

std::uint64_t Proxy::server_tick() const {
    return driver_->receiver.server_tick();
}

ConnectionStats Proxy::stats() const {
    return link_stats(driver_->stream, driver_->sender.queued_bytes(), driver_->refusals.count());
}

bool Proxy::is_settled() const {
    return driver_->sender.is_settled();
}

std::vector<const Object*> Proxy::objects() const {
    std::vector<const Object*> objects;
    for (const ProxySlot& slot : driver_->receiver.slots()) {
        if (!slot.channel) continue;
        objects.push_back(slot.channel->actor.object);
        for (const auto& [guid, replica] : slot.channel->subobjects) objects.push_back(replica.object);
    }
    std::erase(objects, nullptr);
    std::ranges::sort(objects, {}, &Object::net_guid);
    return objects;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): the answer is this proxy's
bool Proxy::may_see(const Object& object, std::size_t property_index) const {
    const Replica* replica = replica_of(object);
    return replica != nullptr &&
           includes(audiences_of(replica->layout->properties[property_index].visibility), replica->channel->audience);
}

}  // namespace sheaf::detail

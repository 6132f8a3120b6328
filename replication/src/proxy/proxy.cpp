#include "proxy/proxy_view.hpp"
#include "reliable/connection_stats.hpp"
#include "reliable/refusal_log.hpp"

#include <sheaf/core/detail/level_access.hpp>
#include <sheaf/core/detail/lifecycle.hpp>
#include <sheaf/core/detail/net_driver.hpp>
#include <sheaf/core/detail/requests.hpp>
#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>
#include <sheaf/replication/detail/proxy.hpp>

#include <algorithm>

namespace sheaf::detail {

namespace {

constexpr const char* reload_reason = "the server has reloaded its code";

/// The server exports what has outlived a reload anew, and only an object without a GUID can be bound to an export.
void clear_guids(Object& object, GuidTable& guids) {
    guids.unbind(object);
    NetView(object).set_guid({});
    for (Object* inner : object.inners()) clear_guids(*inner, guids);
}

}  // namespace

/// Owns the proxy's stages, and takes the events that `core` has for them.
class Proxy::Driver final : public NetDriver {
public:
    Driver(Engine& owner, const ProxyOptions& settings, PacketStream packets)
        : engine(owner), options(settings), stream(std::move(packets)) {
        set_net_driver(engine, this);
        module_loaded_ = engine.module_loaded.subscribe([this](Package& /*package*/) { guids.retry_exports(); });
        // A fault ends all reading, so no replica's layout is used after its class has gone.
        module_unloading_ = engine.module_unloading.subscribe([this](Package& package) {
            if (!fault) check(receiver.forget_classes_of(package));
        });
        observer.on_attached(view_);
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

    template <class T>
    void check(const Result<T>& result) {
        if (!fault && !result) fault = "the server's state cannot be applied: " + result.error();
    }

    void view_advanced() override { run_waiting(true); }
    void run_waiting(bool only_due) {
        if (!callbacks.has_waiting()) return;
        check(callbacks.run_waiting(only_due));
        callbacks.free_lingering();
    }

    void call_threw(const Object& object, const Rpc& rpc) override { observer.on_call_threw(object, rpc); }
    void client_writing(const Object& object, std::size_t property) override {
        observer.on_client_writing(object, property);
    }
    void property_received(const Object& object, std::size_t property) override {
        observer.on_property_received(object, property);
    }
    void prediction_corrected(const CorrectionEvent& correction) override { observer.on_corrected(correction); }
    void stand_in_changed(const StandInEvent& event) override { observer.on_stand_in(event); }

    void object_registered(Object& object) override {
        if (is_static(object)) writer.keep_level_values(object);
    }
    void object_released(Object& object) override {
        writer.forget(object);
        if (object.net_guid().is_static()) writer.forget_level_values(object);
        guids.unbind(object);
    }

    CallResult send_call(Object& object, const Rpc& rpc, const void* arguments, Connection* /*target*/) override {
        const Result<CallResult> result = queue(object, rpc, arguments);
        if (result && *result == CallResult::full) observer.on_call_full(object, rpc);
        if (result) return *result;
        call_refused(object, rpc, result.error());
        return CallResult::refused;
    }
    Result<std::uint64_t> send_request(Object& object, const Rpc& rpc, const void* arguments) override {
        const std::uint64_t id = sender.next_id();
        const Result<CallResult> result = queue(object, rpc, arguments);
        if (!result) return Error{result.error()};
        if (*result == CallResult::full) return Error{"this client is making calls faster than it may send them"};
        return id;
    }
    Result<CallResult> queue(const Object& object, const Rpc& rpc, const void* arguments) {
        bind_world();
        if (has_left) return Error{"this client is no longer connected"};
        if (is_restarting) return Error{reload_reason};
        return sender.queue(object, rpc, arguments);
    }
    void call_refused(const Object& object, const Rpc& rpc, std::string_view reason) override {
        const RefusedCall refused{options.connection_id, &object, rpc.name, reason};
        observer.on_call_refused(refused);
        // A handler that a reload has just refused may well ask again, and its answer says all that a warning would.
        if (!is_restarting || rpc.request == nullptr) refusals.add(refused);
    }

    Engine& engine;
    const ProxyOptions options;
    ProxyObserver no_observer;
    ProxyObserver& observer = options.observer != nullptr ? *options.observer : no_observer;
    PacketStream stream;

    GuidTable guids{engine, options.max_objects};
    Notifications notifications;
    ReplicaWriter writer{guids, notifications};
    DeferredCallbacks callbacks{engine, guids, writer, notifications, observer};
    BunchApplier applier{guids, writer, callbacks};
    ChannelReceiver receiver{engine, options.max_objects, guids, writer.layouts(), applier, observer};
    CallSender sender{options, stream, observer};

    RefusalLog refusals;
    std::optional<WorldGuids> expected_world;
    WorldGuids world_guids;
    bool has_left = false;
    bool is_restarting = false;
    bool has_had_bunches = false;
    RestartPoint restart;
    std::uint64_t tick_before_restart = 0;
    std::vector<CallSender::NamedCall> unrun_calls;
    std::optional<std::string> fault;

private:
    const ProxyView view_{engine, options.connection_id, guids, writer, receiver, sender};
    ScopedSubscription module_loaded_;
    ScopedSubscription module_unloading_;
};

Proxy::Proxy(Engine& engine, const ProxyOptions& options)
    : driver_(std::make_unique<Driver>(engine, options, PacketStream(options.first_packet))) {}

Proxy::~Proxy() = default;

void Proxy::run_waiting_events() {
    driver_->run_waiting(false);
}

void Proxy::expect_world(const WorldGuids& guids) {
    run_waiting_events();
    // A client that has had no packet must not forget old GUIDs, since it has yet to get the objects that outlive
    // worlds.
    if (driver_->has_had_bunches) driver_->guids.forget_worlds_before(guids, driver_->world_guids);
    driver_->writer.forget_level_values();
    driver_->expected_world = guids;
}

void Proxy::enter_world() {
    driver_->bind_world();
    driver_->guids.retry_exports();
    driver_->check(driver_->callbacks.run());
}

Result<void> Proxy::add_level(const AddedLevel& level, const LevelDescription& description) try {
    if (!level.guid.is_static() || driver_->guids.find(level.guid) != nullptr)
        return Error{"its GUID is not a level's"};
    Level& built =
        LevelAccess::build_added(*driver_->engine.game()->current_world(), description, {.name = level.name});
    driver_->guids.bind(level.guid, built);
    LevelAccess::replicate(built);
    driver_->guids.retry_exports();
    LevelAccess::start_added(built);
    return {};
} catch (const std::invalid_argument& error) {
    return Error{error.what()};
}

void Proxy::remove_level(Level& level, bool is_gone) {
    run_waiting_events();
    if (!is_gone) driver_->guids.expect_return_of_all(level);
    driver_->writer.forget_level_values(level);
    LevelAccess::remove_added(level, is_gone ? EndPlayReason::travel : EndPlayReason::irrelevant);
}

void Proxy::forget_levels(const std::vector<NetGuid>& removed) {
    if (!removed.empty()) driver_->guids.forget_levels({removed.begin(), removed.end()});
}

void Proxy::begin_restart(const RestartPoint& point) {
    run_waiting_events();
    Driver& driver = *driver_;
    if (point.first_call < driver.sender.first_unacked_id() || point.first_call > driver.sender.next_id())
        return driver.check<void>(Error{"its reload names a call that this client has not made"});
    CallSender::UnrunCalls unrun = driver.sender.name_calls_from(point.first_call, driver.engine);
    driver.restart = point;
    driver.unrun_calls = std::move(unrun.calls);
    driver.is_restarting = true;
    Requests& requests = requests_of(driver.engine);
    for (const std::uint64_t id : unrun.request_ids) requests.fail(id, refusal_of_request(reload_reason));
    // The server has run the others. Their answers came ahead of the reload, unless there were too many.
    requests.fail_all("the server reloaded its code before the answer came");
    requests.deliver(driver.engine);
}

std::uint64_t Proxy::finish_restart() {
    Engine& engine = driver_->engine;
    const ProxyOptions options = driver_->options;
    PacketStream stream = std::move(driver_->stream);
    RefusalLog refusals = std::move(driver_->refusals);
    const std::uint64_t tick = server_tick();
    const RestartPoint point = driver_->restart;
    const std::vector<CallSender::NamedCall> calls = std::move(driver_->unrun_calls);
    for (Package* package : engine.packages()) clear_guids(*package, driver_->guids);
    // An engine has one driver at a time.
    driver_.reset();
    driver_ = std::make_unique<Driver>(engine, options, std::move(stream));
    driver_->refusals = std::move(refusals);
    driver_->tick_before_restart = tick;
    driver_->restart = point;
    driver_->sender.restart(point.first_call, calls, engine);
    return driver_->stream.next_number();
}

void Proxy::receive(std::span<const std::uint8_t> packet, NetTime now) {
    Driver& driver = *driver_;
    if (driver.fault) return;
    BitReader in(packet);
    const std::optional<PacketNumber> number = driver.stream.read_header(in, now);
    const bool has_bunches = number && in.read_bool() && *number >= driver.restart.first_packet;
    if (in.failed()) return driver.check<void>(Error{"it sent a malformed packet"});
    if (!number) return;
    if (!has_bunches) {
        driver.observer.on_packet_received({*number, packet.size()});
        return driver.stream.accept(*number, *number < driver.restart.first_packet);
    }

    // Read and apply every bunch, and only then notify.
    driver.has_had_bunches = true;
    const BitView payload = in.read_view(in.remaining());
    const Result<ChannelReceiver::Outcome> outcome = driver.receiver.receive(payload, *number);
    driver.observer.on_packet_received({*number, packet.size(), payload});
    if (!outcome) return driver.check(outcome);
    if (*outcome == ChannelReceiver::Outcome::complete) driver.stream.accept(*number, true);
    driver.check(driver.callbacks.run());
}

void Proxy::set_send_room(std::size_t bytes) {
    driver_->sender.set_send_room(bytes);
}

void Proxy::send(NetTime now, PacketSink sink) {
    if (driver_->fault) return;
    driver_->observer.on_sending();
    driver_->sender.send(now, sink);
}

void Proxy::send_last_calls(NetTime now, PacketSink sink) {
    if (!driver_->fault && !driver_->sender.send_last_calls(now, sink))
        driver_->engine.log().warn(
            "the server misses reliable calls, since a goodbye takes at most limits::goodbye_bytes");
}

std::uint64_t Proxy::next_call() const {
    return driver_->sender.next_id();
}

bool Proxy::has_acked_calls_before(std::uint64_t id) const {
    // A reload may have dropped some, and numbered the rest anew.
    return driver_->sender.first_unacked_id() >= std::min(id, next_call());
}

void Proxy::close() {
    driver_->has_left = true;
    // The game may be inside a callback, so nothing is freed here.
    driver_->check(driver_->callbacks.run_waiting(false));
}

std::uint64_t Proxy::references_visited() const {
    return driver_->writer.referrers().references_visited();
}

const std::optional<std::string>& Proxy::fault() const {
    return driver_->fault;
}

std::uint64_t Proxy::server_tick() const {
    return std::max(driver_->receiver.server_tick(), driver_->tick_before_restart);
}

ConnectionStats Proxy::stats() const {
    return connection_stats(driver_->stream, driver_->sender.queued_bytes(), driver_->refusals.count());
}

bool Proxy::is_settled() const {
    return driver_->sender.is_settled() && !driver_->callbacks.has_waiting() &&
           !requests_of(driver_->engine).has_unanswered();
}

std::vector<const Object*> Proxy::objects() const {
    std::vector<const Object*> objects;
    for (const ChannelEntry& entry : driver_->receiver.entries()) {
        if (entry.channel) entry.channel->list_objects(objects);
    }
    std::ranges::sort(objects, {}, &Object::net_guid);
    return objects;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): the answer is this proxy's
bool Proxy::may_see(const Object& object, std::size_t property_index) const {
    const Replica* replica = replica_of(object);
    return replica != nullptr && replica->channel->may_see(replica->layout->properties[property_index]);
}

}  // namespace sheaf::detail

#include "authority/game_events.hpp"

#include <sheaf/replication/detail/authority.hpp>

namespace sheaf::detail {

struct Authority::Parts {
    Parts(Engine& engine, const AuthorityOptions& options) : pipeline(engine, options) {}

    ClientConnection& client(const Connection& player) const { return pipeline.connections.at(player); }

    Pipeline pipeline;
    GameEvents events{pipeline};
};

Authority::Authority(Engine& engine, const AuthorityOptions& options)
    : parts_(std::make_unique<Parts>(engine, options)) {}

Authority::~Authority() = default;

void Authority::attach(AuthorityObserver& observer) {
    parts_->pipeline.observers.push_back(&observer);
    observer.on_attached(parts_->pipeline.view);
}

void Authority::detach(AuthorityObserver& observer) {
    std::erase(parts_->pipeline.observers, &observer);
}

void Authority::add_connection(Connection& connection, std::size_t max_packet_bytes) {
    parts_->pipeline.add_connection(connection, max_packet_bytes);
}

void Authority::remove_connection(Connection& connection) {
    parts_->pipeline.remove_connection(parts_->client(connection));
}

void Authority::report_secondary(const Connection& player, bool has_joined) {
    for (AuthorityObserver* observer : parts_->pipeline.observers) observer->on_secondary(player, has_joined);
}

WorldGuids Authority::world_guids() {
    return parts_->pipeline.world_guids();
}

void Authority::enter_world(Connection& connection, std::uint32_t world) {
    ClientConnection& client = parts_->client(connection);
    Pipeline& pipeline = parts_->pipeline;
    pipeline.forget_expired_exports(client);
    pipeline.interest.enter_world(client, world);
}

std::optional<std::uint32_t> Authority::world_to_load(const Connection& connection) const {
    return parts_->pipeline.interest.world_to_load(parts_->client(connection));
}

bool Authority::has_level_changes(const Connection& connection) {
    return parts_->pipeline.interest.levels().has_changes(parts_->client(connection));
}

AddedLevels Authority::begin_level_changes(Connection& connection, std::uint32_t world) {
    return parts_->pipeline.interest.levels().begin_changes(parts_->client(connection), world);
}

void Authority::finish_level_changes(Connection& connection) {
    ClientConnection& client = parts_->client(connection);
    parts_->pipeline.forget_expired_exports(client);
    parts_->pipeline.interest.enter_levels(client);
}

void Authority::restart() {
    Engine& engine = parts_->pipeline.engine;
    const AuthorityOptions options = parts_->pipeline.options;
    Pipeline::Legacy legacy = parts_->pipeline.take_legacy();
    // An engine has one driver at a time.
    parts_.reset();
    parts_ = std::make_unique<Parts>(engine, options);
    parts_->pipeline.inherit(std::move(legacy));
}

RestartPoint Authority::restart_point(const Connection& connection) const {
    return parts_->pipeline.call_receiver.restart_point(parts_->client(connection));
}

void Authority::accept_calls_from(Connection& connection, std::uint64_t first_packet) {
    parts_->pipeline.call_receiver.accept_from(parts_->client(connection), first_packet);
}

void Authority::set_paused(Connection& connection, bool paused) {
    parts_->client(connection).schedule.set_paused(paused);
}

void Authority::set_send_room(Connection& connection, std::size_t bytes) {
    parts_->client(connection).schedule.budget().set_ceiling(bytes);
}

void Authority::set_tick(std::uint64_t tick) {
    parts_->pipeline.tick = tick;
}

void Authority::ignore_calls() {
    parts_->pipeline.call_receiver.ignore_from_now_on();
    for (AuthorityObserver* observer : parts_->pipeline.observers) observer->on_ignoring_calls();
}

void Authority::prefetch_connections() const {
    parts_->pipeline.connections.for_each_prefetched([](const ClientConnection& /*client*/) {});
}

void Authority::receive(Connection& connection, std::span<const std::uint8_t> packet, NetTime now) {
    parts_->pipeline.call_receiver.receive(parts_->client(connection), packet, now);
}

void Authority::commit(NetTime now) {
    parts_->pipeline.commit(now);
}

void Authority::send(NetTime now, PacketSink sink) {
    parts_->pipeline.send(now, sink);
}

std::vector<RefusedRequest> Authority::take_refused_requests(const Connection& connection) {
    return parts_->pipeline.call_receiver.take_refused_requests(parts_->client(connection));
}

bool Authority::has_unacked_calls(const Connection& connection) const {
    const ClientConnection& client = parts_->client(connection);
    return client.takes_calls() &&
           (client.queues.queued_calls().calls > 0 || parts_->pipeline.call_router.has_deferred() ||
            parts_->pipeline.call_router.unacked_multicasts(client).calls > 0);
}

std::size_t Authority::send_last_calls(Connection& connection, NetTime now, std::size_t max_bytes, PacketSink sink) {
    return parts_->pipeline.send_last_calls(parts_->client(connection), now, max_bytes, sink);
}

void Authority::close(Connection& connection) {
    parts_->client(connection).close();
}

const std::optional<std::string>& Authority::fault(const Connection& connection) const {
    return parts_->client(connection).fault();
}

bool Authority::has_first_view(const Connection& connection) const {
    const ClientConnection& client = parts_->client(connection);
    const Viewer& viewer = parts_->pipeline.interest.viewer(client);
    return viewer.is_in_world && !viewer.is_entering && client.channels.first_view_unacked() == 0;
}

bool Authority::is_settled(const Connection& connection) const {
    const ClientConnection& client = parts_->client(connection);
    const Pipeline& pipeline = parts_->pipeline;
    return has_first_view(connection) && !pipeline.records.has_changes() && !pipeline.pacer.holds_any() &&
           pipeline.interest.viewer(client).is_up_to_date() && !client.schedule.has_pending() &&
           !client.rates.holds_any() && client.stream.in_flight() == 0;
}

std::vector<const Object*> Authority::objects() const {
    return parts_->pipeline.records.objects();
}

std::vector<NetGuid> Authority::view_of(const Connection& connection) const {
    return parts_->client(connection).channels.visible_objects();
}

const WorkCounters& Authority::counters() const {
    return parts_->pipeline.counters;
}

}  // namespace sheaf::detail

#include "authority/driver.hpp"

#include <sheaf/core/world/engine.hpp>
#include <sheaf/core/world/game_instance.hpp>

#include <algorithm>

namespace sheaf::detail {

Authority::Authority(Engine& engine, const AuthorityOptions& options)
    : driver_(std::make_unique<Driver>(engine, options)) {}

Authority::~Authority() = default;

void Authority::add_connection(Connection& connection, std::size_t max_packet_bytes) {
    const AuthorityOptions& options = driver_->options;
    const Link& link = driver_->links.add(connection, max_packet_bytes, options.first_packet,
                                          static_cast<double>(options.bytes_per_second));
    if (driver_->survey) driver_->survey->link_joined(link, driver_->tick);
}

void Authority::remove_connection(Connection& connection) {
    Link& link = driver_->links.at(connection);
    if (driver_->survey) driver_->survey->link_left(link, driver_->tick);
    driver_->interest.forget_link(link);
    driver_->outgoing.forget_link(link);
    driver_->links.remove(link);
}

WorldGuids Authority::world_guids() {
    const GameInstance* game = driver_->engine.game();
    const World* world = game == nullptr ? nullptr : game->current_world();
    if (world == nullptr) return {};
    const NetGuid level = driver_->package_map.assign(world->level());
    return {driver_->package_map.assign(*world), level, driver_->records.first_guid_of_world()};
}

std::uint32_t Authority::world_number() const {
    return driver_->records.current_world();
}

void Authority::enter_world(Connection& connection, std::uint32_t world) {
    Link& link = driver_->links.at(connection);
    link.channels.enter_world(world);
    link.channels.forget_exports_if([&](NetGuid guid) { return driver_->package_map.find_export(guid) == nullptr; });
    if (world == world_number()) link.is_in_world = link.is_entering = link.needs_interest = true;
}

std::optional<std::uint32_t> Authority::world_to_load(const Connection& connection) const {
    const ChannelTable& channels = driver_->links.at(connection).channels;
    const WorldNumber world = channels.oldest_world_with_channels().value_or(world_number());
    if (world == channels.loaded_world()) return std::nullopt;

    // The client will take any older GUID that it lacks for a dead one, so it must have what outlives the world.
    const NetGuid first_guid = driver_->records.first_guid_of_world();
    for (Slot slot = 0; slot < channels.all().size(); ++slot) {
        const ActorRecord* actor = channels[slot].actor;
        if (actor == nullptr || actor->world != 0 || channels[slot].is_closing()) continue;
        const auto is_unacked = [&](const ObjectRecord& record) {
            return record.guid < first_guid && record.created_at > channels.baseline(slot) &&
                   includes(record.audiences(), channels[slot].audience);
        };
        if (is_unacked(*actor) ||
            std::ranges::any_of(actor->subobjects, [&](const auto& each) { return is_unacked(*each); }))
            return std::nullopt;
    }
    return world;
}

void Authority::set_paused(Connection& connection, bool paused) {
    driver_->links.at(connection).is_paused = paused;
}

void Authority::set_tick(std::uint64_t tick) {
    driver_->tick = tick;
}

void Authority::set_trace(TraceSink* trace) {
    driver_->set_trace(trace);
}

void Authority::ignore_calls() {
    driver_->incoming.ignore_from_now_on();
}

void Authority::receive(Connection& connection, std::span<const std::uint8_t> packet, NetTime now) {
    driver_->incoming.receive(driver_->links.at(connection), packet, driver_->tick, now);
}

void Authority::commit(NetTime now) {
    driver_->sender.take_acks(driver_->links, driver_->tick, now);
    driver_->commit();
}

void Authority::send(NetTime now, PacketSink sink) {
    driver_->pacer.release_due(now);
    driver_->sender.start_tick(driver_->records.newest_version());
    const std::vector<Link*>& links = driver_->links.all();
    for (std::size_t index = 0; index < links.size(); ++index) {
        if (index + 1 < links.size()) prefetch(*links[index + 1]);
        driver_->sender.send(*links[index], driver_->tick, now, sink);
    }
    driver_->bunches.request_channels();
    driver_->changes.clear();
    if (driver_->survey) driver_->survey->after_send();
}

bool Authority::has_unacked_calls(const Connection& connection) const {
    const Link& link = driver_->links.at(connection);
    return link.takes_calls() && (link.channels.queued_calls.calls > 0 || driver_->outgoing.has_deferred());
}

std::size_t Authority::send_last_calls(Connection& connection, NetTime now, std::size_t max_bytes, PacketSink sink) {
    const std::size_t sent =
        driver_->sender.send_last_calls(driver_->links.at(connection), driver_->tick, now, max_bytes, sink);
    driver_->bunches.request_channels();
    return sent;
}

void Authority::close(Connection& connection) {
    driver_->links.at(connection).has_left = true;
}

const std::optional<std::string>& Authority::fault(const Connection& connection) const {
    return driver_->links.at(connection).fault;
}

bool Authority::has_first_view(const Connection& connection) const {
    const Link& link = driver_->links.at(connection);
    return link.is_in_world && !link.is_entering && link.channels.first_view_unacked() == 0;
}

bool Authority::is_settled(const Connection& connection) const {
    const Link& link = driver_->links.at(connection);
    const ChannelTable& channels = link.channels;
    const bool has_work = driver_->records.has_news() || driver_->pacer.holds_any();
    return has_first_view(connection) && !has_work && !link.needs_interest && link.stream.in_flight() == 0 &&
           !channels.has_pending() && link.viewpoint == link.last_target_location;
}

std::vector<const Object*> Authority::objects() const {
    std::vector<const Object*> objects;
    for (const auto& actor : driver_->records.all()) {
        if (actor->is_destroyed()) continue;
        objects.push_back(actor->object);
        for (const auto& subobject : actor->subobjects) {
            if (subobject->object != nullptr) objects.push_back(subobject->object);
        }
    }
    std::ranges::sort(objects, {}, &Object::net_guid);
    return objects;
}

std::vector<NetGuid> Authority::view_of(const Connection& connection) const {
    std::vector<NetGuid> view;
    for (const Channel& channel : driver_->links.at(connection).channels.all()) {
        if (channel.actor == nullptr || channel.is_closing()) continue;
        view.push_back(channel.actor->guid);
        for (const auto& subobject : channel.actor->subobjects) {
            if (subobject->object != nullptr && includes(subobject->audiences(), channel.audience))
                view.push_back(subobject->guid);
        }
    }
    std::ranges::sort(view);
    return view;
}

const WorkCounters& Authority::counters() const {
    return driver_->counters;
}

}  // namespace sheaf::detail

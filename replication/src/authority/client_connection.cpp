#include "authority/client_connection.hpp"

#include <algorithm>
#include <cassert>
#include <ranges>
#include <stdexcept>

namespace sheaf::detail {

ClientConnection::ClientConnection(Connection& connection, ConnectionIndex place, std::size_t packet_bytes,
                                   const AuthorityOptions& options, ChannelTable table, RecentMulticasts& multicasts,
                                   const AuthorityObservers& observers)
    : player(connection),
      index(place),
      max_packet_bytes(packet_bytes),
      stream(options.first_packet),
      channels(std::move(table)),
      schedule(static_cast<double>(options.bytes_per_second)),
      multicasts_(multicasts),
      observers_(observers) {}

void ClientConnection::report_change(ChannelSlot channel) const {
    for (AuthorityObserver* observer : observers_) observer->on_channel_changed(*this, channels.actor(channel));
}

ChannelSlot ClientConnection::open_channel(const ActorRecord& actor, Roles roles, Opening opening) {
    if (const std::optional<ChannelSlot> closing = channels.find(actor))
        activate_queue(*closing).close_id = queues.next_bunch_id();
    const ChannelSlot channel = channels.open(actor, roles, opening == Opening::in_first_view);
    if (channel + 1 == channels.size()) {
        baselines.grow(channels.size());
        schedule.grow(channels.size());
        queues.grow(channels.size());
    }
    const std::uint32_t first_call = channels.siblings(channel).next_multicast;
    if (first_call > 0) queues.start_calls_at(channel, first_call);
    report_change(channel);
    if (channels[channel].is_held) return channel;
    // The actor has had no change yet that the client could have missed. But a slot that its last channel left
    // in the schedule will get a turn, and only an unshared channel may take one.
    if (opening == Opening::at_spawn && may_open_in_runs(actor) && first_call == 0 && baselines.takes_channels() &&
        !schedule.is_pending(channel))
        join_shared_baseline(channel, 0);
    else
        mark_pending(channel);
    return channel;
}

void ClientConnection::reserve_channels(std::size_t count) {
    channels.reserve(count);
    baselines.reserve(count);
}

void ClientConnection::change_roles(ChannelSlot channel, Roles roles) {
    if (channels.roles(channel) == roles) return;
    unshare(channel);
    channels.set_roles(channel, roles);
    baselines.on_audience_changed(channel);
    if (queues.has_queue(channel)) queues.request_review(channel);
    mark_pending(channel);
    report_change(channel);
}

void ClientConnection::close_channel(ChannelSlot channel, CloseReason reason) {
    if (channels[channel].is_closing()) return;
    channels.close(channel, reason);
    queues.request_review(channel);
    mark_pending(channel);
    report_change(channel);
}

void ClientConnection::free_channel(ChannelSlot channel) {
    // A bare close that went earlier may be acked while a reliable one is under way.
    if (queues.find_bunch(channel) != nullptr) finish_reliable_bunch(channel);
    // Its slot may stay in the schedule, where the next channel in that slot inherits the place.
    baselines.reset(channel);
    rates.erase(channel);
    update_log.erase(channel);
    queues.erase(channel);
    channels.free(channel, [this](ChannelSlot released) { release(released); });
}

void ClientConnection::enter_world(WorldNumber world) {
    for (const ChannelSlot early : channels.enter_world(world, [this](ChannelSlot released) { release(released); })) {
        // The client may have acked all of the actor, but lacked its level then. A new audience epoch has the channel
        // send until a bunch from after the load is acked, and that also completes its part of the first view.
        channels.set_roles(early, channels.roles(early));
        baselines.on_audience_changed(early);
    }
}

std::set<NetGuid> ClientConnection::enter_levels() {
    return channels.enter_levels([this](ChannelSlot released) { release(released); });
}

void ClientConnection::release(ChannelSlot channel) {
    // One that was held in mid-life has changes that did not go out at once.
    if (baselines[channel].was_sent) baselines.note_gap();
    mark_pending(channel);
}

void ClientConnection::follow_actor(ChannelSlot channel) {
    if (channels.home(channel) == present_home(channels.actor(channel))) return;
    mark_pending(channel);
    // A held part of a joint would keep the others from ever arriving.
    if (queues.find_bunch(channel) != nullptr) finish_reliable_bunch(channel);
    channels.follow_actor(channel, was_sent(channel));
}

void ClientConnection::try_to_share(ChannelSlot channel) {
    if (baselines.is_shared(channel) || channels[channel].is_closing() || channels[channel].is_held ||
        channels[channel].is_travelling || schedule.is_pending(channel) || rates.is_slow(channel))
        return;
    const ActorRecord& actor = channels.actor(channel);
    if (!ties.empty() && ties.find(actor) != nullptr) return;
    const ChannelQueue* queue = queues.find(channel);
    if (queue != nullptr && (queue->bunch || queue->has_unsent_calls())) return;
    // A multicast that has yet to go out was not meant for this channel, or is in its queue too.
    if (multicasts_.has_any_since(actor, multicasts_.sent_through())) return;
    if (!baselines.may_share(channel, actor.version_for[channels[channel].audience],
                             queue != nullptr ? queue->delayed_through : 0))
        return;
    join_shared_baseline(channel, queue != nullptr ? queue->reliable_calls.end_sequence() : 0);
}

void ClientConnection::join_shared_baseline(ChannelSlot channel, std::uint64_t next_call) {
    baselines.share(channel);
    ActorChannels& siblings = channels.siblings(channel);
    ChannelState& state = siblings.state_on(index);
    state.is_shared = 1;
    state.takes_multicasts = next_call == siblings.next_multicast;
}

void ClientConnection::leave_shared_baseline(ChannelSlot channel) {
    ActorChannels& siblings = channels.siblings(channel);
    ChannelState& state = siblings.state_on(index);
    baselines.unshare(channel, baseline_of(channel), was_sent(channel));
    const bool took_multicasts = state.takes_multicasts != 0;
    state.is_shared = state.takes_multicasts = 0;
    if (took_multicasts && (siblings.next_multicast > 0 || !multicasts_.empty())) queue_multicasts(channel);
}

void ClientConnection::queue_multicasts(ChannelSlot channel) {
    const ActorRecord& actor = channels.actor(channel);
    const ChannelQueue* own = queues.find(channel);
    const std::uint64_t own_end = own != nullptr ? own->reliable_calls.end_sequence() : 0;
    for (const RecentMulticasts::Entry* each : multicasts_.since(actor, baselines[channel].acked)) {
        // Those from before the channel joined are its own, or were not for it. Unreliable ones are sent only once.
        if (each->sequence ? *each->sequence < own_end
                           : each->version <= multicasts_.sent_through() || player.is_away())
            continue;
        ChannelQueue& queue = queues.activate(channel);
        if (each->sequence) queue.reliable_calls.skip_to(*each->sequence);
        const Roles roles = actor.is_destroyed() ? channels.roles(channel) : roles_of(actor, player);
        queues.add_call(queue, *each->target, roles, each->call, each->sequence.has_value());
        schedule.mark(channel);
    }
    // The rest have been acked.
    if (const std::uint32_t next = channels.siblings(channel).next_multicast; next > own_end)
        queues.activate(channel).reliable_calls.skip_to(next);
}

void ClientConnection::change_rate(ChannelSlot channel, std::uint32_t ticks_between, std::uint64_t tick) {
    // Its changes may have waited, so it must not share the baseline before those are acked.
    activate_queue(channel).delayed_through = baselines.last_sent();
    ChannelRates::Rate& rate = rates[channel];
    rate.ticks_between = ticks_between;
    rate.next_send = 0;
    rate.delay.change(static_cast<double>(tick), delay_for_updates(ticks_between));
}

void ClientConnection::start_send(std::uint64_t tick) {
    update_log.start_send(tick);
    rates.release_due(tick, [this](ChannelSlot channel, bool is_due) {
        if (is_due)
            mark_pending(channel);
        else if (channels.actor(channel).has_interpolated)
            update_log.note_withheld(channel);
    });
}

void ClientConnection::expect_adoption(NetGuid actor, std::uint32_t key) {
    // A key is needed only until its actor's open is acked.
    constexpr std::size_t most_keys = 1024;
    if (spawn_keys_.size() == most_keys) spawn_keys_.erase(spawn_keys_.begin(), spawn_keys_.begin() + most_keys / 2);
    spawn_keys_.emplace_back(actor, key);
}

std::optional<std::uint32_t> ClientConnection::spawn_key_of(ChannelSlot channel) const {
    if ((channels[channel].audience & owner_audience) == 0) return std::nullopt;
    for (const auto& [actor, key] : spawn_keys_ | std::views::reverse) {
        if (actor == channels.actor(channel).guid) return key;
    }
    return std::nullopt;
}

ChannelQueue& ClientConnection::activate_queue(ChannelSlot channel) {
    unshare(channel);
    return queues.activate(channel);
}

void ClientConnection::finish_reliable_bunch(ChannelSlot channel) {
    ChannelQueue& queue = activate_queue(channel);
    const std::shared_ptr<const Joint> joint = queue.bunch->joint;
    queues.finish_reliable_bunch(queue);
    queue.delayed_through = baselines.last_sent();
    mark_pending(channel);
    if (joint && joint->unacked_parts > 0) dissolve(*joint);
}

void ClientConnection::dissolve(const Joint& joint) {
    for (const ChannelSlot channel : joint.channels) {
        ChannelQueue& queue = activate_queue(channel);
        if (!queue.bunch) continue;
        queues.restart(*queue.bunch);
        mark_pending(channel);
        // What a closing bunch holds cannot be encoded again.
        if (!queue.bunch->closes && !channels[channel].is_closing()) finish_reliable_bunch(channel);
    }
}

void ClientConnection::tie(std::span<const ActorRecord* const> actors, Version version) {
    ties.add(actors, version);
    for (const ActorRecord* actor : actors) {
        if (const std::optional<ChannelSlot> channel = channels.find_open(*actor)) mark_pending(*channel);
    }
}

void ClientConnection::drop_acked_ties() {
    if (ties.empty()) return;
    ties.start_send([this](const ChannelTies::Member& member) -> std::optional<Version> {
        const std::optional<ChannelSlot> channel = channels.find_oldest(member.actor->id);
        if (!channel) return std::nullopt;
        // One that is held joins the others once it may send.
        const Channel& state = channels[*channel];
        if (state.is_closing() || (state.is_held && !state.is_travelling)) return member.first;
        const Version baseline = baseline_of(*channel);
        if (!is_behind(*channel) || (baseline >= member.last && !baselines[*channel].audience_unacked))
            return std::nullopt;
        return std::clamp(baseline + 1, member.first, member.last);
    });
}

void ClientConnection::send_early(const ActorRecord& actor) {
    const std::optional<ChannelSlot> channel = channels.find_oldest(actor.id);
    if (!channel || !channels[*channel].is_held || !channels[*channel].is_travelling) return;
    channels.release_early(*channel);
    release(*channel);
}

std::optional<ChannelSlot> ClientConnection::find_tied_channel(const ActorRecord& actor) const {
    const std::optional<ChannelSlot> channel = channels.find_oldest(actor.id);
    if (!channel || channels[*channel].is_held || channels.awaits_predecessor(*channel)) return std::nullopt;
    return channel;
}

bool ClientConnection::is_held_in_view(const ActorRecord& actor) const {
    const std::optional<ChannelSlot> channel = channels.find_oldest(actor.id);
    return channel && channels[*channel].is_held && was_sent(*channel) &&
           channels.home(*channel).world == channels.loaded_world();
}

ClientConnection& ConnectionTable::add(Connection& player, std::size_t max_packet_bytes) {
    assert(find(&player) == nullptr);
    auto place = std::ranges::find(by_index_, nullptr, &std::unique_ptr<ClientConnection>::get);
    if (place == by_index_.end()) place = by_index_.emplace(place);
    const auto index = static_cast<ConnectionIndex>(place - by_index_.begin());
    *place = std::make_unique<ClientConnection>(player, index, max_packet_bytes, options_,
                                                ChannelTable(index, records_, by_actor_), multicasts_, observers_);

    const std::ptrdiff_t position = position_of(player);
    in_order_.insert(in_order_.begin() + position, place->get());
    ids_.insert(ids_.begin() + position, player.id());
    return **place;
}

void ConnectionTable::remove(ClientConnection& client) {
    client.channels.leave_actors();
    std::erase(in_order_, &client);
    std::erase(ids_, client.player.id());
    by_index_[client.index].reset();
}

void ConnectionTable::for_each_prefetched(FunctionRef<void(ClientConnection&)> visit) const {
    for_each_in_steps(
        std::span(in_order_), [](const ClientConnection* client) { prefetch(*client); },
        [](const ClientConnection* client) {
            client->stream.prefetch_state();
            client->in_flight.prefetch_ends();
        },
        [](const ClientConnection* client) { client->stream.prefetch_in_flight(); },
        [&](ClientConnection* client) { visit(*client); });
}

std::ptrdiff_t ConnectionTable::position_of(const Connection& player) const {
    return std::ranges::lower_bound(ids_, player.id()) - ids_.begin();
}

ClientConnection* ConnectionTable::find(const Connection* player) const {
    if (player == nullptr) return nullptr;
    const Connection& primary = player->primary();
    const auto found = in_order_.begin() + position_of(primary);
    return found != in_order_.end() && &(*found)->player == &primary ? *found : nullptr;
}

ClientConnection& ConnectionTable::at(const Connection& player) const {
    ClientConnection* client = find(&player);
    if (client == nullptr) throw std::invalid_argument(player.player_name() + " is not a remote connection");
    return *client;
}

}  // namespace sheaf::detail

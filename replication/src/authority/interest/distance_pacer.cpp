#include "authority/interest/distance_pacer.hpp"

#include <sheaf/core/detail/smoothing_feed.hpp>

#include <algorithm>

namespace sheaf::detail {
namespace {

constexpr std::uint64_t ticks_between_checks = 6;
/// Past this, changes wait for a later check, so that the game's own reliable calls find room.
constexpr std::size_t most_queued_calls = 512;
/// An actor keeps its band up to this times its distance, so that one on the edge does not change all the time.
constexpr double band_margin = 1.1;

std::size_t band_for(std::span<const DistanceRate> bands, double distance, std::size_t present) {
    std::size_t band = 0;
    while (band + 1 < bands.size() && distance > bands[band].distance * (band == present ? band_margin : 1)) ++band;
    return band;
}

}  // namespace

void DistancePacer::add_actor(const ActorRecord& actor) {
    if (!actor.layout->type.info().distance_rates.empty()) next_checks_[actor.id] = 0;
}

void DistancePacer::update(ChangeSet changes, std::uint64_t tick) {
    if (next_checks_.empty()) return;
    // The game's relevance filters run in a call, so the change set may move meanwhile.
    std::vector<const ActorRecord*> due;
    for (const Change& change : changes) {
        const auto check = next_checks_.find(change.id);
        if (check == next_checks_.end() || tick < check->second) continue;
        check->second = tick + ticks_between_checks;
        due.push_back(change.actor);
    }
    for (const ActorRecord* actor : due) {
        for (const auto [index, channel] : connections_.channels_of(*actor))
            choose_rate(*actor->as_actor(), connections_[index], channel, tick);
    }
}

void DistancePacer::choose_rate(Actor& actor, ClientConnection& client, ChannelSlot channel, std::uint64_t tick) {
    if (client.channels[channel].is_closing() || client.channels[channel].is_held || client.player.is_away()) return;
    const ClassInfo& info = actor.type().info();
    const bool is_owner = (client.channels[channel].audience & owner_audience) != 0;
    const float distance = is_owner ? 0 : interest_.viewer(client).distance_to(*actor.location).value_or(0);
    const ChannelRates::Rate* present = client.rates.find(channel);
    const std::size_t band = band_for(info.distance_rates, distance, present != nullptr ? present->band : 0);
    const double ticks =
        ticks_between_updates(Seconds(1 / info.distance_rates[band].hertz), server_tick_interval(actor.engine()));
    if (present == nullptr && ticks <= 1) return;

    if (ticks != (present != nullptr ? present->ticks_between : 1)) {
        if (client.queues.queued_calls().calls > most_queued_calls) return;
        const Rpc& rpc = *std::ranges::find(info.rpcs, DelaySchedule::rpc_name, &Rpc::name);
        const DelaySchedule::Arguments arguments(static_cast<std::uint16_t>(tick),
                                                 static_cast<std::uint16_t>(delay_for_updates(ticks)));
        if (!router_.send_hint(actor, rpc, &arguments, client)) return;
        client.change_rate(channel, static_cast<std::uint32_t>(ticks), tick);
    }
    client.rates[channel].band = band;
}

}  // namespace sheaf::detail

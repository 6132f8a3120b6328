#include "oracle/oracle.hpp"

#include <algorithm>

namespace sim {
namespace {

StateCheck::Occasion occasion_of(Hook hook) {
    switch (hook) {
        case Hook::created: return {3, "as it or a part of it is created"};
        case Hook::began: return {3, "as it or a part of it begins"};
        case Hook::ended: return {2, "as it or a part of it ends"};
        case Hook::notified:
        case Hook::element: return {4, "in a notification"};
        default: return {2, "in a callback"};
    }
}

}  // namespace

Oracle::Oracle() {
    for (std::size_t client = 0; client < max_clients; ++client) paces_.emplace_back(client, verdict_);
}

void Oracle::entered_world(std::size_t player) {
    if (std::exchange(entered_.at(player), world_) == world_) verdict_.blame(4, player, "entered one world twice");
}

void Oracle::check_entered_world(std::size_t player) {
    if (entered_.at(player) != world_) verdict_.blame(4, player, "is in a world, and the server was not told");
}

void Oracle::end_server_tick(std::span<const ActorFacts> world, const Players& players) {
    Clients in_world = 0;
    for (std::size_t client = 0; client < max_clients; ++client)
        in_world |= entered_[client] == world_ ? only(client) : 0;
    history_.record_loading(~in_world);
    if (const Id reused = history_.record_tick(tick(), world, players))
        report(6, "the server gave " + name_of(reused) + " to a second actor");
    levels_.end_tick(world);
    ties_.end_tick(in_world);
    requests_.end_tick(in_world);
    for (const ActorFacts& actor : world) {
        if (actor.survives_travel && history_.has_survived_since(tick(), actor.id()))
            pending_calls_.travelled(actor.id());
        if (actor.estranged != 0)
            report(6, "on the server, " + name_of(actor.estranged) + " has lost its GUID or a Ref");
    }
    end_idle_server_tick(players.drained);
}

void Oracle::end_idle_server_tick(Clients drained) {
    calls_to_clients_.end_tick();
    calls_to_server_.judge();
    for (std::size_t client = 0; client < max_clients; ++client) {
        secrets_.end_tick(client, paces_[client].pace);
        paces_[client].end_server_tick();
    }
    pending_calls_.end_tick(tick(), drained);
}

void Oracle::set_pace(std::size_t client, const Pace& pace) {
    paces_.at(client).pace = pace;
    pending_calls_.set_lag(client, pace.lag);
}

void Oracle::packet_sent(std::size_t client, std::span<const std::uint8_t> bytes, bool arrives) {
    secrets_.packet_sent(client, bytes);
    paces_.at(client).packet_sent(bytes.size(), arrives);
}

void Oracle::heard(std::size_t client, const Callback& callback, const ActorFacts& view) {
    if (callback.hook == Hook::freed) {
        states_.freed(client, callback.object.id);
        return callbacks_.heard(client, callback, view);
    }
    levels_.holds(client, view.level);
    const Id object = callback.object.id;
    StateCheck::Occasion occasion = occasion_of(callback.hook);
    if (callback.hook == Hook::ran) {
        const std::optional<StateCheck::Occasion> of_call = calls_to_clients_.ran(client, callback, view.id());
        if (!of_call) return;
        occasion = *of_call;
        occasion.called_at = calls_to_clients_.tick_of(callback.call);
        check_argument(client, callback);
        if (!callbacks_.is_playing(client, object) && !calls_to_clients_.facts(callback.call).follows_removal)
            verdict_.blame(5, client, "ran a call on " + name_of(object) + ", which is not playing");
    }
    if (const PendingCalls::Backlog* backlog = pending_calls_.find(view.id(), client))
        occasion.called = backlog->objects;
    occasion.is_in_callback = true;
    states_.follow(client, view, occasion);
    const bool is_unlisted = view.find(object) == nullptr;
    if (is_unlisted) ++verdict_.evidence.unlisted_callbacks;
    // A client makes a default subobject itself, even one that the server has destroyed by then.
    const bool is_blank_default = callback.object.is_stable && callback.object.fields == Fields{};
    if ((is_unlisted && !is_blank_default) || occasion.is_elsewhere ||
        (callback.hook == Hook::ran && callback.object.is_stable && object != view.id()))
        states_.check_alone(client, callback.object, view.id(), occasion);
    callbacks_.heard(
        client, callback.hook == Hook::ended ? levels_.with_reason_to_judge(client, callback, view) : callback, view);
    if (callback.reason == EndReason::destroyed && object == view.id()) ties_.actor_destroyed(client, object);
    order_.heard(client, callback, view, std::ranges::count(occasion.called, object) > 0);
    if (callback.hook == Hook::ran && calls_to_clients_.facts(callback.call).may_run_late) order_.note_late_call();
}

void Oracle::answered(std::size_t client, std::uint32_t number, const Answer& answer,
                      std::span<const ActorFacts> world) {
    requests_.answered(number, answer, world);
    if (const std::optional<Id> object = requests_.carrier_of(number)) order_.answered(client, *object);
}

void Oracle::check_argument(std::size_t client, const Callback& callback) {
    const Id passed = calls_to_clients_.facts(callback.call).about;
    const Id held = callback.about;
    if (held == passed) return;
    const ObjectFacts* target = history_.find_living(passed).first;
    const bool is_here = target != nullptr && !target->is_stable && callbacks_.is_playing(client, passed);
    const bool may_seem_gone = target == nullptr || (!is_here && history_.has_outlived_world(passed));
    if (held == pending_target ? passed != 0 && !is_here : held == 0 && may_seem_gone) return;
    verdict_.blame(6, client,
                   "ran call " + std::to_string(callback.call) + " with a reference to " + name_of(held) + ", not " +
                       name_of(passed));
}

void Oracle::end_client_tick(std::size_t client, std::span<const ActorFacts> world) {
    order_.end_update();
    for (const ActorFacts& view : world) {
        states_.follow(client, view, {2, "after a tick"});
        callbacks_.check_told(client, view);
        if (const Timeline* real = view.level != 0 ? history_.find(view.id()) : nullptr) {
            const Version& shown = real->versions[states_.reached(client, view.id())];
            if (shown.level == view.level) levels_.shows(client, shown);
        }
        if (view.collections != Collections::exact)
            verdict_.blame(2, client,
                           "holds " + name_of(view.id()) + " with a collection that is not its Manager's inners");
        const Timeline* timeline = view.is_urgent ? history_.find(view.id()) : nullptr;
        if (timeline == nullptr) continue;
        const bool is_current = timeline->has_ended || !compare(view, timeline->versions.back(), client, history_);
        paces_.at(client).urgent_actor_seen(view.id(), states_.reached(client, view.id()), is_current);
    }
    ties_.check(client, world, TieCheck::When::after_update);
    check_held_once(client, world);
}

void Oracle::check_held_once(std::size_t client, std::span<const ActorFacts> world) {
    std::vector<Id> subobjects;
    for (const ActorFacts& view : world) {
        for (const ObjectFacts& object : std::span(view.objects).subspan(1)) subobjects.push_back(object.id);
    }
    std::ranges::sort(subobjects);
    if (const auto twin = std::ranges::adjacent_find(subobjects); twin != subobjects.end())
        verdict_.blame(2, client, "holds " + name_of(*twin) + " twice");
}

void Oracle::settled(std::size_t client, std::span<const ActorFacts> world) {
    states_.settled(client, world);
    calls_to_clients_.check_all_ran(client);
    calls_to_server_.expect_no_more(client);
    calls_to_server_.judge();
    requests_.check_all_answered(client);
    pending_calls_.settled(client);
}

void Oracle::copy_is_pending(std::size_t client, unsigned world, Id guid) {
    if (world < world_ && !levels_.may_be_survivor(guid))
        verdict_.blame(6, client,
                       "keeps a copy of a reference that still waits for " + name_of(guid) + " of an old world");
}

void Oracle::match_ended() {
    callbacks_.match_ended();
}

void Oracle::write_history(std::ostream& out) const {
    history_.write(out);
    calls_to_clients_.write(out);
    calls_to_server_.write(out);
    requests_.write(out);
}

}  // namespace sim

#include "oracle/calls_to_clients.hpp"

#include <algorithm>
#include <ostream>

namespace sim {

std::string CallsToClients::name_of_call(std::uint32_t number) const {
    const Call& call = calls_[number];
    return "call " + std::to_string(number) + " of tick " + std::to_string(call.tick) + " on " + name_of(call.object);
}

std::uint32_t CallsToClients::calling(const CallFacts& facts, const Scene& scene) {
    const auto number = static_cast<std::uint32_t>(calls_.size());
    const ActorFacts& actor = scene.actor();
    Call& call = calls_.emplace_back(Call{facts, verdict_.tick, history_.version_count(facts.actor)});
    call.sight =
        history_.sight_of(scene).among(facts.clients & actor.audience.meeting(actor.find(facts.object)->conditions));
    pending_calls_.called(verdict_.tick, number, facts, actor,
                          facts.may_wait ? scene.players.logged_in : call.sight.may);
    if (facts.may_wait) waiting_.push_back(number);
    call.moment = history_.record_moment(verdict_.tick, scene);
    if (!facts.is_reliable) return number;
    std::vector<std::uint32_t>& sequence = reliable_[facts.actor].calls;
    call.position = sequence.size();
    sequence.push_back(number);
    return number;
}

void CallsToClients::withdraw(std::uint32_t number, bool was_refused) {
    Call& call = calls_.at(number);
    if (was_refused && call.sight.must != 0)
        verdict_.report(
            5, "the server refused " + name_of_call(number) + " for " + listed(call.sight.must) + ", who saw it");
    call.sight = {};
    std::erase(waiting_, number);
}

void CallsToClients::end_tick() {
    for (const std::uint32_t number : std::exchange(waiting_, {})) {
        Call& call = calls_[number];
        const auto widen = [&](const Version& version) {
            const Sight sight =
                version.sight.among(version.audience.meeting(history_.conditions_of(call.object, version)));
            call.sight = {call.sight.must & sight.must, call.sight.may | sight.may};
        };
        const Timeline& timeline = history_.timelines().at(call.actor);
        std::ranges::for_each(std::span(timeline.moments).subspan(call.moment), widen);
        std::ranges::for_each(timeline.versions, widen);
        const Version& made = timeline.moments.at(call.moment);
        if (const Clients latecomers = call.sight.may & ~made.logged_in)
            pending_calls_.called_before_login(call.tick, number, call, {.objects = made.objects}, latecomers);
    }
}

void CallsToClients::confirm(std::uint32_t number, bool is_addressed) {
    const Call& call = calls_.at(number);
    if (is_addressed && call.sight.may == 0 && !has(call.clients, host))
        verdict_.report(5, "the server queued " + name_of_call(number) + " for a client that did not see it");
}

void CallsToClients::sent(std::size_t client, std::uint32_t number) {
    if (number >= calls_.size()) return;
    Call& call = calls_[number];
    if (!has(call.sight.may, client))
        verdict_.blame(7, client, "was sent " + name_of_call(number) + ", which was not for it");
    if (!call.is_reliable && !has(call.sent, client)) pending_calls_.sent_unreliable(verdict_.tick, call.actor, client);
    call.sent |= only(client);
}

std::optional<StateCheck::Occasion> CallsToClients::ran(std::size_t client, const Callback& callback, Id actor) {
    const std::uint32_t number = callback.call;
    const Timeline* timeline = history_.find(actor);
    if (number >= calls_.size() || calls_[number].object != callback.object.id || timeline == nullptr) {
        verdict_.blame(
            5, client,
            "ran call " + std::to_string(number) + " on " + name_of(callback.object.id) + ", where none was made");
        return std::nullopt;
    }
    Call& call = calls_[number];
    if (has(call.ran, client)) verdict_.blame(5, client, "ran " + name_of_call(number) + " twice");
    if (!has(call.sight.may, client))
        verdict_.blame(7, client, "ran " + name_of_call(number) + ", which was not for it");
    call.ran |= only(client);
    if (call.is_reliable) check_order(client, number);

    const std::vector<Version>& versions = timeline->versions;
    if (actor != call.actor) return StateCheck::Occasion{.promise = 5, .when = "in a call", .is_elsewhere = true};
    const bool changed_then =
        call.versions_before < versions.size() && versions[call.versions_before].tick == call.tick;
    const std::size_t version = changed_then ? call.versions_before : call.versions_before - 1;
    if (!has(versions.at(version).sight.may, client)) ++verdict_.evidence.calls_out_of_sight;
    return StateCheck::Occasion{5, "in a call", version, call.moment};
}

void CallsToClients::check_order(std::size_t client, std::uint32_t number) {
    const Call& call = calls_[number];
    pending_calls_.ran(verdict_.tick, number, call.actor, client);
    if (has(call.sight.must, client)) ++verdict_.evidence.calls_owed;
    Sequence& sequence = reliable_[call.actor];
    std::size_t& next = sequence.next.at(client);
    if (call.position < next) return verdict_.blame(5, client, "ran " + name_of_call(number) + " after a later one");
    for (; next < call.position; ++next) {
        const std::uint32_t skipped = sequence.calls[next];
        if (has(calls_[skipped].sight.must, client))
            verdict_.blame(5, client, "ran " + name_of_call(number) + " without " + name_of_call(skipped));
    }
    ++next;
}

void CallsToClients::check_all_ran(std::size_t client) {
    for (std::uint32_t number = 0; number < calls_.size(); ++number) {
        const Call& call = calls_[number];
        if (call.is_reliable && has(call.sight.must & ~call.ran, client))
            return verdict_.blame(5, client, "never ran " + name_of_call(number));
    }
}

void CallsToClients::write(std::ostream& out) const {
    for (std::uint32_t number = 0; number < calls_.size(); ++number) {
        const Call& call = calls_[number];
        out << name_of_call(number) << " of " << name_of(call.actor) << ": "
            << (call.is_reliable ? "reliable" : "unreliable") << ", to " << listed(call.sight.must) << ", perhaps "
            << listed(call.sight.may) << "; ran for " << listed(call.ran) << '\n';
    }
}

}  // namespace sim

// Promise 5: who is owed each call, in what order, and on what state.

#include "oracle/oracle.hpp"

#include <algorithm>
#include <bit>

namespace sim {
namespace {

std::string call_name(std::uint32_t number, const CallFacts& call) {
    return "call " + std::to_string(number) + " on " + name_of(call.object);
}

/// Who has to see `object` in `version`. One that is not in it yet goes with its actor.
Clients must_see(const Version& version, Id object) {
    const ObjectFacts* facts = version.find(object);
    return version.sight.must & version.audience.meeting(facts != nullptr ? facts->conditions : Conditions{0});
}

/// Whether the client has had to see `object` in every version from `from` on.
bool is_seen_since(const Timeline& timeline, Id object, std::size_t client, std::size_t from) {
    return std::ranges::all_of(std::span(timeline.versions).subspan(from), [&](const Version& version) {
        return version.find(object) != nullptr && has(must_see(version, object), client);
    });
}

/// Whether the conditions of `object` have hidden it from the client in some version from `from` on.
bool is_hidden_since(const Timeline& timeline, Id object, std::size_t client, std::size_t from) {
    return std::ranges::any_of(std::span(timeline.versions).subspan(from), [&](const Version& version) {
        const ObjectFacts* facts = version.find(object);
        return facts != nullptr && !has(version.audience.meeting(facts->conditions), client);
    });
}

}  // namespace

void Oracle::server_called(const CallFacts& call) {
    Timeline& timeline = history_.timeline(call.actor);
    Dealings& dealings = dealings_[call.actor];
    Call& made = calls_.emplace_back(Call{call, true, tick_, timeline.versions.size(), dealings.reliable_calls.size()});
    timeline.called |= call.clients;
    if (!call.is_reliable) return;
    dealings.reliable_calls.push_back(next_call() - 1);
    if (timeline.versions.empty()) return;
    made.in_sight =
        call.clients & call.admitted & must_see(timeline.versions.back(), call.object) & history_.players().in_world;
    for (std::size_t client = 0; (made.in_sight >> client) != 0; ++client) {
        const Track& track = dealings.tracks[client];
        if (track.is_known_open) made.owed |= made.in_sight & only(client);
        if (track.was_ever_shown && is_seen_since(timeline, call.object, client, track.reached))
            made.held |= only(client);
    }
}

bool Oracle::is_owed(const Call& call, std::size_t client) const {
    if (!has(call.owed | call.in_sight, client)) return false;
    const Timeline& timeline = *history_.find(call.actor);
    // A subobject that is hidden before the client has it is not sent for the sake of its calls.
    if (!has(call.held, client) && is_hidden_since(timeline, call.object, client, call.versions_before)) return false;
    // An actor that returns waits until the client has acked its leaving, so it, or a part of it, may go again without
    // having come.
    return has(call.owed, client) ||
           (!timeline.has_ended && is_seen_since(timeline, call.object, client, call.versions_before));
}

void Oracle::update_tracks(Dealings& dealings, const Players& players) {
    const std::vector<Version>& versions = dealings.timeline->versions;
    const Version& now = versions.back();
    if (now.tick != tick_) return;
    // Calls that were made as it was spawned go to those who then get it.
    for (std::size_t index = 0; versions.front().tick == tick_ && index < dealings.reliable_calls.size(); ++index) {
        Call& call = calls_[dealings.reliable_calls[index]];
        if (now.kind == Version::Kind::tick_end && now.find(call.object) != nullptr)
            call.owed |= call.clients & call.admitted & must_see(now, call.object) & players.in_world;
    }
    for (std::size_t client = 0; (players.logged_in >> client) != 0; ++client) {
        Track& track = dealings.tracks[client];
        if (!has(now.sight.must, client)) {
            track.due_since = never;
            track.is_known_open = false;
        } else if (track.due_since == never) {
            track.due_since = versions.size() - 1;
            track.is_known_open = !track.was_ever_in_sight && has(players.in_world, client);
        }
        if (has(now.sight.may, client)) track.was_ever_in_sight = true;
    }
}

void Oracle::client_ran(std::size_t client, std::uint32_t call, Id object, const ActorFacts& view) {
    const Timeline* timeline = history_.find(view.id());
    if (call >= calls_.size() || !calls_[call].is_from_server || calls_[call].object != object || timeline == nullptr)
        return blame(5, client,
                     "ran call " + std::to_string(call) + " on " + name_of(object) + ", where none was made");
    Call& made = calls_[call];
    if (has(made.ran, client)) return blame(5, client, "ran " + call_name(call, made) + " twice");
    made.ran |= only(client);
    check_addressee(made, client, *timeline);
    if (clients_[client].lives[object].step != LifeStep::began)
        blame(5, client, "ran " + call_name(call, made) + ", which is not playing");

    const std::vector<Version>& versions = timeline->versions;
    const bool changed_then =
        made.versions_before < versions.size() && versions[made.versions_before].tick == made.tick;
    follow(client, view, Moment::callback, 5, "in a call",
           changed_then ? made.versions_before : made.versions_before - 1);
    if (!made.is_reliable) return;

    Dealings& dealings = dealings_[made.actor];
    std::size_t& next = dealings.tracks[client].next_call;
    if (made.position < next) return blame(5, client, "ran " + call_name(call, made) + " after a later one");
    for (; next < made.position; ++next) {
        const std::uint32_t skipped = dealings.reliable_calls[next];
        if (is_owed(calls_[skipped], client))
            blame(5, client, "ran " + call_name(call, made) + " without " + call_name(skipped, calls_[skipped]));
    }
    ++next;
    if (has(made.owed, client)) ++evidence_.calls_owed;
}

void Oracle::check_addressee(const Call& call, std::size_t client, const Timeline& timeline) {
    // Relevance is decided at the end of a tick, so the states on both sides of the call count.
    Clients in_sight = 0;
    Clients admitted = call.admitted;
    const std::vector<Version>& versions = timeline.versions;
    for (std::size_t index = std::max<std::size_t>(call.versions_before, 1) - 1;
         index < versions.size() && versions[index].tick <= call.tick; ++index) {
        in_sight |= versions[index].sight.may;
        if (const ObjectFacts* object = versions[index].find(call.object))
            admitted |= versions[index].audience.meeting(object->conditions);
    }
    if (!has(call.clients & in_sight & admitted, client))
        blame(
            7, client,
            "ran a call of tick " + std::to_string(call.tick) + " on " + name_of(call.object) + " that was not for it");
}

void Oracle::client_called(const CallFacts& call) {
    std::vector<std::uint32_t>& reliable = clients_.at(std::countr_zero(call.clients)).reliable_calls;
    calls_.push_back({call, false, tick_, 0, reliable.size()});
    if (call.is_reliable) reliable.push_back(next_call() - 1);
}

void Oracle::server_ran(std::uint32_t call, std::size_t caller, Id object, bool is_permitted) {
    const auto fail = [&](const std::string& how) {
        blame(5, caller, "had the server run call " + std::to_string(call) + " on " + name_of(object) + how);
    };
    if (call >= calls_.size() || calls_[call].is_from_server || calls_[call].clients != only(caller) ||
        calls_[call].object != object)
        return fail(", where it made none");
    Call& made = calls_[call];
    if (std::exchange(made.ran, made.clients) != 0) return fail(" twice");
    if (!is_permitted) fail(", which it does not own");
    if (!made.is_reliable) return;
    ClientRecord& record = clients_[caller];
    if (made.position < record.next_call) return fail(" after a later one");
    for (; record.next_call < made.position; ++record.next_call) {
        if (calls_[record.reliable_calls[record.next_call]].is_assured) fail(" without an earlier one");
    }
    ++record.next_call;
}

void Oracle::check_owed_calls(std::size_t client) {
    for (std::uint32_t number = 0; number < calls_.size(); ++number) {
        const Call& call = calls_[number];
        if (has(call.ran, client) || !(call.is_assured ? has(call.clients, client) : is_owed(call, client))) continue;
        const std::string when = call_name(number, call) + " of tick " + std::to_string(call.tick);
        blame(5, client, call.is_from_server ? "never ran " + when : "made " + when + ", which never ran");
    }
}

}  // namespace sim

#include "oracle/calls_to_server.hpp"

#include <algorithm>
#include <bit>
#include <ostream>

namespace sim {
namespace {

std::size_t caller_of(const CallFacts& call) {
    return static_cast<std::size_t>(std::countr_zero(call.clients));
}

}  // namespace

std::string CallsToServer::name_of_call(std::uint32_t number) const {
    const Call& call = calls_[number];
    return "server call " + std::to_string(number) + " of tick " + std::to_string(call.tick) + " on " +
           name_of(call.object);
}

void CallsToServer::called(const CallFacts& facts) {
    std::vector<std::uint32_t>& reliable = clients_.at(caller_of(facts)).reliable;
    calls_.push_back({facts, verdict_.tick, reliable.size()});
    if (facts.is_reliable) reliable.push_back(next_number() - 1);
}

void CallsToServer::ran(std::size_t caller, const Callback& callback, Audience audience) {
    const std::uint32_t number = callback.call;
    if (number >= calls_.size() || calls_[number].clients != only(caller) ||
        calls_[number].object != callback.object.id)
        return verdict_.blame(5, caller,
                              "had the server run a call on " + name_of(callback.object.id) + ", where it made none");
    const auto fail = [&](int promise, const std::string& how) {
        verdict_.blame(promise, caller, "had " + name_of_call(number) + " run " + how);
    };
    Call& call = calls_[number];
    if (std::exchange(call.has_run, true)) return fail(5, "twice");
    if (!has(audience.meeting(call.conditions), caller)) fail(5, "though it does not own the actor");
    if (callback.about != call.about && callback.about != 0) fail(6, "with a reference to " + name_of(callback.about));
    if (!call.is_reliable) return;
    if (callback.about != call.about) blanked_.push_back(number);
    Caller& record = clients_[caller];
    if (call.position < record.next) return fail(5, "after a later one");
    for (; record.next < call.position; ++record.next) missed_.push_back(record.reliable[record.next]);
    ++record.next;
}

void CallsToServer::expect_no_more(std::size_t client) {
    Caller& record = clients_.at(client);
    for (; record.next < record.reliable.size(); ++record.next) {
        if (!record.is_excused) missed_.push_back(record.reliable[record.next]);
    }
}

void CallsToServer::judge() {
    for (const std::uint32_t number : std::exchange(missed_, {})) {
        const Call& call = calls_[number];
        if (history_.was_seen_since(call.tick, call.object, caller_of(call), call.conditions))
            verdict_.blame(5, caller_of(call), "made " + name_of_call(number) + ", which never ran");
    }
    for (const std::uint32_t number : std::exchange(blanked_, {})) {
        const Call& call = calls_[number];
        if (history_.was_seen_since(call.tick, call.about, caller_of(call), 0))
            verdict_.blame(6, caller_of(call),
                           "had " + name_of_call(number) + " run without its reference to " + name_of(call.about));
    }
}

bool CallsToServer::concerns(Id actor) const {
    const auto is_concerned = [&](std::uint32_t number) {
        return history_.actor_of(calls_[number].object) == actor || history_.actor_of(calls_[number].about) == actor;
    };
    return std::ranges::any_of(clients_, [&](const Caller& caller) {
        return std::ranges::any_of(std::span(caller.reliable).subspan(caller.next), is_concerned);
    });
}

void CallsToServer::write(std::ostream& out) const {
    for (std::uint32_t number = 0; number < calls_.size(); ++number) {
        const Call& call = calls_[number];
        out << name_of_call(number) << " of " << name_of(call.actor) << ": "
            << (call.is_reliable ? "reliable" : "unreliable") << ", from " << listed(call.clients)
            << (call.has_run ? "; ran\n" : "; did not run\n");
    }
}

}  // namespace sim

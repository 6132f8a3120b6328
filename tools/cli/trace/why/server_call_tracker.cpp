#include "why/server_call_tracker.hpp"

#include "show/value_text.hpp"
#include "wording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::trace {
namespace {

std::string reason_for_drop(std::string_view cause, const std::string& client) {
    if (cause == "away") return fmt::format("it is unreliable, and {} was away", client);
    if (cause == "loading") return fmt::format("it is unreliable, and {} was still loading the level", client);
    if (cause == "queue_full") return "it is unreliable, and too many such calls were waiting to be sent";
    if (cause == "too_many_actors") return client + " had as many actors as it may have";
    return client + " was being disconnected";
}

void tell_refusal(Story& story, std::string_view caller, const Event& refusal) {
    story.timeline.add(refusal.tick,
                       fmt::format("{} made it, and call() returned refused: {}.", caller, refusal.text("reason")));
    story.conclude(false, "refused",
                   fmt::format("was refused where {} made it, because {}", caller, refusal.text("reason")));
}

}  // namespace

std::string call_title(const detail::TracedCall& call) {
    constexpr std::size_t most_bytes = 60;
    const std::string list = value_text(call.arguments, most_bytes);
    return fmt::format("{}({})", call.name, list.substr(1, list.size() - 2));
}

bool ServerCallTracker::is_subject(const Event& event) const {
    return event.text("rpc") == rpc_.name && question_.object->is_named_by(event);
}

bool ServerCallTracker::is_of_actor(const Bunch& bunch) const {
    // The object may have been in another actor then.
    return bunch.channel &&
           (bunch.actor == question_.object->actor ||
            std::ranges::find(bunch.blocks, question_.object->guid, &Block::guid) != bunch.blocks.end());
}

// The client's trace

void ServerCallTracker::read_client(const Content& content) {
    if (const auto* event = std::get_if<Event>(&content)) read_client_event(*event);
    const auto* bunch = std::get_if<Bunch>(&content);
    if (bunch == nullptr || bunch->sent || !is_of_actor(*bunch)) return;
    if (std::ranges::all_of(bunch->blocks, [](const Block& block) { return block.calls.empty(); })) return;
    const bool is_reliable = bunch->reliable_id != 0;
    arrivals_.try_emplace({is_reliable, is_reliable ? bunch->reliable_id : bunch->packet},
                          Arrival{bunch->tick, bunch->packet, bunch->superseded});
}

void ServerCallTracker::read_client_event(const Event& event) {
    has_client_trace_ = true;
    if (!is_subject(event)) return;
    if (event.name == "rpc_refused") tell_refusal(stories_.add(event.tick, rpc_.name), question_.client, event);
    if (event.name == "rpc_threw") throws_.insert(event.tick);
    if (event.name == "rpc_delayed") delays_.push_back({event.tick});
    if (event.name == "rpc_resumed" && delays_ended_ < delays_.size()) delays_[delays_ended_++].until = event.tick;
}

// The server's trace

void ServerCallTracker::read_server(const Content& content) {
    if (const auto* bunch = std::get_if<Bunch>(&content)) {
        if (bunch->sent && bunch->connection == question_.connection && is_of_actor(*bunch)) read_bunch(*bunch);
        return;
    }
    const auto* event = std::get_if<Event>(&content);
    if (event == nullptr) return;
    if (!unseen_.empty() && (target_.find_obstacle() || event->tick > unseen_.back()->tick + 1)) explain_unseen();
    if (event->name == "rpc_made" && is_subject(*event)) return read_made(*event);
    if (event->name == "rpc_refused" && is_subject(*event) &&
        (event->connection == 0 || event->connection == question_.connection))
        return tell_refusal(stories_.add(event->tick, rpc_.name), "the server", *event);

    if (event->connection != question_.connection) return;
    if (event->is_delivery_status()) read_delivery_status(*event);
    if (event->name == "reloaded") {
        forget_channel();
        reliable_bunches_.clear();
    }
    if (event->type == "connection" && event->flag("earlier")) {
        // What was waiting may have been sent in the gap.
        for (Call* call : std::exchange(unsent_, {}))
            call->story.conclude(std::nullopt, "unknown", "was still queued at a reload, or at a gap in the trace");
    }
}

void ServerCallTracker::read_made(const Event& made) {
    if (made.connection != 0 && made.connection != question_.connection) {
        ++calls_to_others_;
        return;
    }
    Story& story = stories_.add(made.tick, rpc_.name);
    if (made.flag("full")) {
        story.timeline.add(made.tick, "the server made it, and call() returned full.");
        return story.conclude(false, "full",
                              "was not sent, because a queue of calls was at its limit; call() returned full");
    }
    if (const std::optional<Obstacle> drop = find_drop(made)) {
        story.timeline.add(made.tick, fmt::format("the server made it, but {}.", drop->reason));
        return story.conclude(false, drop->cause,
                              fmt::format("was not sent to {}, because {}", question_.client, drop->reason));
    }
    const auto is_client = [&](const Value& each) { return natural_in(&each) == question_.connection; };
    if (made.find("to") != nullptr && std::ranges::none_of(list_in(made.find("to")), is_client)) {
        unseen_.push_back(&story);
        if (target_.find_obstacle()) explain_unseen();
        return;
    }
    story.timeline.add(made.tick, fmt::format("the server made it, and queued it for {}.", question_.client));
    unsent_.push_back(&calls_.emplace_back(Call{story}));
}

std::optional<Obstacle> ServerCallTracker::find_drop(const Event& made) const {
    const std::string& client = question_.client;
    const Presence& presence = target_.presence();
    if (!presence.has_joined())
        return Obstacle{"not_joined", client + " had not joined yet, and no call is kept for a later player"};
    if (presence.left_at()) return Obstacle{"left", presence.departure()};
    for (const Value& drop : list_in(made.find("dropped"))) {
        if (natural_in(drop.find("conn")) == question_.connection)
            return Obstacle{"dropped", reason_for_drop(text_in(drop.find("cause")), client)};
    }
    // A multicast that travels with its actor's update does not list its drops.
    if (!rpc_.is_reliable && presence.away_since()) return Obstacle{"dropped", reason_for_drop("away", client)};
    return std::nullopt;
}

void ServerCallTracker::explain_unseen() {
    const Obstacle obstacle = target_.find_obstacle().value_or(
        Obstacle{"not_relevant", question_.client + " did not see the object at that moment"});
    for (Story* story : std::exchange(unseen_, {})) {
        story->timeline.add(story->tick,
                            fmt::format("the server made it, but {} did not see the object.", question_.client));
        story->conclude(false, obstacle.cause,
                        fmt::format("was not sent to {}, because {}", question_.client, obstacle.reason));
    }
}

void ServerCallTracker::read_bunch(const Bunch& bunch) {
    std::shared_ptr<Carrier> carrier = bunch.reliable_id != 0 ? reliable_bunches_[bunch.reliable_id] : nullptr;
    if (!carrier) carrier = std::make_shared<Carrier>();
    if (bunch.reliable_id != 0) reliable_bunches_[carrier->reliable_id = bunch.reliable_id] = carrier;
    if (bunch.part) carrier->parts = bunch.part->count;
    carrier->closes = carrier->closes || bunch.close != CloseReason::none;
    if (!bunch.blocks.empty()) {
        if (!std::exchange(carrier->is_listed, true)) list_calls(bunch, *carrier);
        note_sent(bunch, *carrier);
    }
    if (bunch.close != CloseReason::none && !rpc_.is_reliable) {
        for (Call* call : std::exchange(unsent_, {})) {
            call->story.timeline.add(bunch.tick, "its actor's channel closed before it was sent.");
            call->story.conclude(false, "dropped",
                                 "was dropped, because it is unreliable and its actor's channel closed first");
        }
    }
    if (bunch.part || carrier->closes || !carrier->calls.empty() || !carrier->ids.empty())
        in_flight_.emplace(bunch.packet, std::pair(carrier, bunch.part ? bunch.part->index : 0));
}

void ServerCallTracker::list_calls(const Bunch& bunch, Carrier& carrier) {
    for (const Block& block : bunch.blocks) {
        for (const detail::TracedCall& call : block.calls) {
            if (call.id) {
                carrier.ids.push_back(*call.id);
                has_arrived_.try_emplace(*call.id, false);
            }
            if (block.guid == question_.object->guid && call.name == rpc_.name)
                carrier.calls.push_back(&find_or_add(call, bunch.tick));
        }
    }
}

ServerCallTracker::Call& ServerCallTracker::find_or_add(const detail::TracedCall& call, std::uint64_t tick) {
    if (const auto known = call.id ? by_id_.find(*call.id) : by_id_.end(); known != by_id_.end()) return *known->second;
    // Calls of one name leave in the order in which they were made.
    if (unsent_.empty()) unsent_.push_back(&calls_.emplace_back(Call{stories_.add(tick, {})}));
    Call& added = *unsent_.front();
    unsent_.pop_front();
    added.story.title = call_title(call);
    added.id = call.id;
    if (call.id) by_id_[*call.id] = &added;
    const std::span<const Value> arguments = list_in(&call.arguments);
    if (rpc_.name.ends_with(":answer") && !arguments.empty())
        answers_[natural_in(arguments.data())] = {&added.story, call.arguments};
    return added;
}

void ServerCallTracker::note_sent(const Bunch& bunch, const Carrier& carrier) {
    const bool is_reliable = bunch.reliable_id != 0;
    const auto arrival = arrivals_.find({is_reliable, is_reliable ? bunch.reliable_id : bunch.packet});
    if (arrival != arrivals_.end()) {
        for (const std::uint64_t id : carrier.ids) has_arrived_[id] = true;
    }
    for (Call* call : carrier.calls) {
        if (call->is_acked || call->received_at) continue;
        const bool is_repeat = std::exchange(call->packet, bunch.packet) != 0;
        const std::string what = is_repeat || pronoun() != "it" ? std::string(pronoun()) : call->story.title;
        call->story.timeline.add_routine(
            bunch.tick, fmt::format("packet {} carried {}{}{}.", bunch.packet, what, is_repeat ? " again" : "",
                                    bunch.part ? fmt::format(", in a bunch of {} parts", carrier.parts) : ""));
        if (arrival == arrivals_.end()) continue;
        call->received_at = arrival->second.tick;
        call->packet = arrival->second.packet;
        call->is_superseded = arrival->second.is_superseded && !rpc_.is_reliable;
    }
}

void ServerCallTracker::read_delivery_status(const Event& status) {
    const std::uint64_t packet = status.natural("packet");
    while (const auto entry = in_flight_.extract(packet)) {
        Carrier& carrier = *entry.mapped().first;
        if (status.name == "packet_acked") {
            if (carrier.acked.insert(entry.mapped().second).second && carrier.acked.size() == carrier.parts)
                note_acked(carrier, status);
            continue;
        }
        for (Call* call : carrier.calls) {
            if (call->is_acked || call->received_at) continue;
            // An unreliable call in a reliable bunch is sent again with that.
            if (rpc_.is_reliable || carrier.reliable_id == 0) ++call->losses;
            call->story.timeline.add_routine(status.tick, fmt::format("the server gave packet {} up as lost.", packet));
        }
    }
}

void ServerCallTracker::note_acked(const Carrier& carrier, const Event& status) {
    for (const std::uint64_t id : carrier.ids) has_arrived_[id] = true;
    for (Call* call : carrier.calls) {
        if (std::exchange(call->is_acked, true) || call->received_at) continue;
        call->packet = status.natural("packet");
        call->story.timeline.add(status.tick, fmt::format("{} acked packet {}.", question_.client, call->packet));
    }
    if (carrier.closes) forget_channel();
}

/// The actor's next channel counts its calls afresh.
void ServerCallTracker::forget_channel() {
    for (const auto& [id, call] : by_id_) call->id.reset();
    by_id_.clear();
    has_arrived_.clear();
}

// Outcomes

void ServerCallTracker::conclude_all() {
    explain_unseen();
    const auto missing = std::ranges::find_if(has_arrived_, [](const auto& each) { return !each.second; });
    for (Call& call : calls_) {
        if (call.story.outcome) continue;
        if (call.packet == 0) {
            conclude_unsent(call);
        } else if ((call.is_acked || call.received_at) && call.id && missing != has_arrived_.end() &&
                   missing->first < *call.id) {
            call.story.conclude(
                false, "behind_call",
                fmt::format("reached {}, and waits there for an earlier reliable call on the same actor",
                            question_.client));
        } else if (call.received_at) {
            conclude_received(call, *call.received_at);
        } else {
            conclude_sent(call);
        }
    }
}

void ServerCallTracker::conclude_unsent(Call& call) const {
    const Presence& presence = target_.presence();
    if (presence.left_at()) return call.story.conclude(false, "left", "was still queued when " + presence.departure());
    if (const auto since = presence.away_since()) {
        return call.story.conclude(
            false, "away",
            fmt::format("is still queued, because {} has been away since tick {}", question_.client, *since));
    }
    if (!rpc_.is_reliable && question_.object->gone_at)
        return call.story.conclude(false, "dropped",
                                   "was dropped, because it is unreliable and its object was destroyed first");
    std::optional<Obstacle> obstacle = target_.find_wait();
    if (!obstacle) obstacle = target_.find_obstacle();
    if (obstacle) return call.story.conclude(false, obstacle->cause, "is still queued, because " + obstacle->reason);
    call.story.conclude(false, "unsent",
                        "is queued, and the trace ends before it is sent with its actor's next update");
}

void ServerCallTracker::conclude_sent(Call& call) const {
    const std::string& client = question_.client;
    const Presence& presence = target_.presence();
    Story& story = call.story;
    if (call.is_acked)
        return story.conclude(true, "delivered", fmt::format("reached {} in packet {}", client, call.packet));
    if (call.losses > 0 && !rpc_.is_reliable) {
        return story.conclude(
            false, "lost",
            fmt::format("was lost with packet {}, and an unreliable call is not sent again", call.packet));
    }
    const std::optional<bool> has = has_client_trace_ || call.losses > 0 ? std::optional(false) : std::nullopt;
    if (presence.left_at()) return story.conclude(has, "left", "was not acked before " + presence.departure());
    if (const auto since = presence.away_since())
        return story.conclude(has, "away",
                              fmt::format("is not acked, and {} has been away since tick {}", client, *since));
    if (!presence.covers_all_since(story.tick))
        return story.conclude(std::nullopt, "unknown",
                              fmt::format("was sent in packet {}, whose ack the trace may lack", call.packet));
    if (call.losses > 0) {
        return story.conclude(
            has, "lost",
            fmt::format("has been lost in {}, and is sent again until it is acked", amount(call.losses, "packet")));
    }
    story.conclude(has, "in_flight", fmt::format("is on its way in packet {} where the trace ends", call.packet));
}

void ServerCallTracker::conclude_received(Call& call, std::uint64_t tick) {
    const std::string& client = question_.client;
    Story& story = call.story;
    if (call.is_superseded) {
        story.timeline.add(tick, fmt::format("{} received it after a newer update, and dropped it.", client));
        return story.conclude(
            false, "dropped",
            fmt::format("was dropped by {}, because it is unreliable and a newer update overtook it", client));
    }
    story.timeline.add(tick, fmt::format("{} received {}.", client, pronoun()));
    if (pronoun() != "it")
        return story.conclude(true, "delivered", fmt::format("reached {} in packet {}", client, call.packet));

    const auto delay = std::ranges::lower_bound(delays_, tick, {}, &Delay::from);
    std::string waited;
    if (delay != delays_.end() && (delay->from == tick || rpc_.is_at_view_time)) {
        const std::optional<std::uint64_t> until = delay->until;
        delays_.erase(delay);
        const std::string_view what =
            rpc_.is_at_view_time ? "for its tick to be drawn" : "behind a call that is at_view_time()";
        if (!until)
            return story.conclude(false, "delayed", fmt::format("reached {}, and waits there {}", client, what));
        tick = *until;
        waited = fmt::format(", after waiting {}", what);
    }
    if (throws_.extract(tick)) {
        story.timeline.add(tick, fmt::format("{} ran it{}, and it threw an exception.", client, waited));
        return story.conclude(true, "threw",
                              fmt::format("ran on {0} and threw an exception, which is in {0}'s log", client));
    }
    story.timeline.add(tick, fmt::format("{} ran it{}.", client, waited));
    story.conclude(true, "ran", fmt::format("ran on {} at tick {}{}", client, tick, waited));
}

Verdict ServerCallTracker::tell(Timeline& timeline) const {
    const std::string& client = question_.client;
    Verdict verdict = !stories_.empty()
                          ? stories_.tell(timeline)
                          : Verdict{false, "not_called",
                                    fmt::format("The server made no call of {} on it for {}.", rpc_.name, client)};
    if (stories_.empty() && (!target_.presence().covers_all_since(0) || target_.presence().is_filtered())) {
        verdict.has.reset();
        verdict.text += " It may have made one that the trace does not cover.";
    }
    if (calls_to_others_ > 0) {
        verdict.notes.push_back(fmt::format(
            "{} went to other players: a client RPC goes to its actor's owner, or to the player that call_on names.",
            amount(calls_to_others_, "call")));
    } else if (stories_.empty()) {
        verdict.notes.push_back(fmt::format("Calling the method itself runs it only there. call<&{}::{}>() sends it.",
                                            question_.object->class_name, rpc_.name));
    }
    if (verdict.cause == "delivered" && rpc_.is_at_view_time)
        verdict.notes.push_back(fmt::format(
            "It is at_view_time(), so it runs when {0} draws its tick. {0}'s own trace shows when.", client));
    if (verdict.cause == "delivered" && !rpc_.is_reliable)
        verdict.notes.push_back(fmt::format(
            "It is unreliable, so {0} drops it if a newer update came first. {0}'s own trace would tell.", client));
    return verdict;
}

const ServerCallTracker::Answer* ServerCallTracker::find_answer(std::uint64_t request) const {
    const auto found = answers_.find(request);
    return found != answers_.end() ? &found->second : nullptr;
}

}  // namespace sheaf::trace

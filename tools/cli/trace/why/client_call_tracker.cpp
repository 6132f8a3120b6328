#include "why/client_call_tracker.hpp"

#include "show/value_text.hpp"
#include "wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sheaf::trace {
namespace {

/// `arguments` are the request's id, its result and its error.
std::string describe_answer(const Value& arguments) {
    constexpr std::size_t most_bytes = 80;
    const std::span<const Value> parts = list_in(&arguments);
    if (parts.size() != 3) return value_text(arguments, most_bytes);
    const bool has_failed = parts[1] == Value{} && !text_in(&parts[2]).empty();
    return (has_failed ? "the error " : "") + value_text(parts[has_failed ? 2 : 1], most_bytes);
}

}  // namespace

ClientCallTracker::ClientCallTracker(const Question& question, const MatchIndex& index, const DeliveryTracker& target)
    : question_(question),
      rpc_(*question.rpc),
      index_(index),
      target_(target),
      answers_(question, {.name = rpc_.name + ":answer", .kind = "client", .is_reliable = true}, target),
      stories_(rpc_.is_request ? "request" : "call") {}

ClientCallTracker::Call& ClientCallTracker::add_call(std::uint64_t tick, std::optional<std::uint64_t> id) {
    Call& call = calls_.emplace_back(Call{stories_.add(tick, rpc_.name), id});
    if (id) by_id_[*id] = &call;
    return call;
}

bool ClientCallTracker::is_input() const {
    return index_.classes()[question_.object->class_name].find_rpc(rpc_.name + ":guess") != nullptr;
}

std::string ClientCallTracker::title_of(const detail::TracedCall& call) const {
    // An input's call has the owner's epoch, the first number, the view time and the inputs.
    const std::span<const Value> arguments = list_in(&call.arguments);
    if (!is_input() || arguments.size() != 4 || list_in(&arguments[3]).empty()) return call_title(call);
    const std::uint64_t first = natural_in(&arguments[1]);
    const std::size_t count = list_in(&arguments[3]).size();
    if (count == 1) return fmt::format("{}(input {})", call.name, first);
    return fmt::format("{}(inputs {} to {})", call.name, first, first + count - 1);
}

// The client's trace

void ClientCallTracker::read_client(const Content& content) {
    answers_.read_client(content);
    if (const auto* bunch = std::get_if<Bunch>(&content); bunch != nullptr && bunch->sent) {
        for (const Block& block : bunch->blocks) {
            for (const detail::TracedCall& call : block.calls) read_sent(*bunch, block, call);
        }
    }
    const auto* event = std::get_if<Event>(&content);
    if (event == nullptr) return;
    has_client_trace_ = true;
    if (event->is_delivery_status()) read_delivery_status(*event);
    if (event->name == "reloaded") {
        unsent_.clear();
        for (Call& call : calls_) call.met_reload = call.met_reload || call.id || call.packet == 0;
    }
    if (event->text("rpc") != rpc_.name) return;
    if (event->name == "rpc_made") read_made(*event);
    if (event->name != "rpc_refused" || !question_.object->is_named_by(*event)) return;

    Story& story = stories_.add(event->tick, rpc_.name);
    const std::string_view reason = event->text("reason");
    story.timeline.add(event->tick, fmt::format("{} made it, and refused to send it: {}.", question_.client, reason));
    story.conclude(false, "refused",
                   fmt::format("never left {}, which refused it because {}", question_.client, reason));
}

void ClientCallTracker::read_made(const Event& made) {
    const bool is_queued = !made.flag("full");
    const std::optional<std::uint64_t> id =
        made.find("id") != nullptr ? std::optional(made.natural("id")) : std::nullopt;
    Call* call = question_.object->is_named_by(made) ? &add_call(made.tick, id) : nullptr;
    if (is_queued && !id) unsent_.push_back(call);
    if (call == nullptr) return;
    call->story.timeline.add(made.tick,
                             question_.client + (is_queued ? " made it." : " made it, and call() returned full."));
    if (is_queued) return;
    call->story.conclude(
        false, "full",
        fmt::format("was not sent, because {}'s queue or rate of calls was at its limit; call() returned full",
                    question_.client));
}

void ClientCallTracker::read_sent(const Bunch& bunch, const Block& block, const detail::TracedCall& sent) {
    if (sent.name != rpc_.name) return;
    // A placed actor may have no GUID on the client, so only the event of the call's making tells whose it is.
    const std::optional<std::uint64_t> id = sent.id ? sent.id : sent.request;
    Call* call = nullptr;
    if (const auto known = id ? by_id_.find(*id) : by_id_.end(); known != by_id_.end()) {
        call = known->second;
    } else if (!sent.reliable && !unsent_.empty()) {
        call = unsent_.front();
        unsent_.pop_front();
    } else if (block.guid && block.guid == question_.object->guid) {
        call = &add_call(bunch.tick, id);
    }
    if (call == nullptr) return;

    const bool is_repeat = std::exchange(call->packet, bunch.packet) != 0;
    call->story.title = title_of(sent);
    call->story.timeline.add_routine(
        bunch.tick, fmt::format("packet {} carried {}.", bunch.packet, is_repeat ? "it again" : call->story.title));
    in_flight_.emplace(bunch.packet, call);
    if (!id) unreliable_.emplace(bunch.packet, call);
}

void ClientCallTracker::read_delivery_status(const Event& status) {
    const std::uint64_t packet = status.natural("packet");
    while (const auto entry = in_flight_.extract(packet)) {
        Call& call = *entry.mapped();
        if (status.name == "packet_acked") {
            call.is_acked = true;
        } else if (!call.is_acked) {
            ++call.losses;
            call.story.timeline.add_routine(status.tick,
                                            fmt::format("{} gave packet {} up as lost.", question_.client, packet));
        }
    }
}

// The server's trace

void ClientCallTracker::read_server(const Content& content) {
    answers_.read_server(content);
    if (const auto* event = std::get_if<Event>(&content)) return read_server_event(*event);
    const auto* bunch = std::get_if<Bunch>(&content);
    if (bunch == nullptr || bunch->sent) return;
    for (const Block& block : bunch->blocks) {
        for (const detail::TracedCall& call : block.calls) {
            if (block.guid == question_.object->guid && call.name == rpc_.name) read_received(*bunch, call);
        }
    }
}

void ClientCallTracker::read_received(const Bunch& bunch, const detail::TracedCall& received) {
    if (bunch.connection != question_.connection) {
        ++calls_by_others_;
        return;
    }
    Call& call = receive(bunch.tick, bunch.packet, received.id ? received.id : received.request);
    call.story.title = title_of(received);
    call.story.timeline.add(bunch.tick,
                            fmt::format("the server received {}.", call.packet != 0 ? "it" : call.story.title));
    if (is_match_over_ && !received.reliable) refuse(call, bunch.tick, "the match is over");
}

ClientCallTracker::Call& ClientCallTracker::receive(std::uint64_t tick, std::uint64_t packet,
                                                    std::optional<std::uint64_t> id) {
    latest_ = nullptr;
    if (id) {
        if (const auto known = by_id_.find(*id); known != by_id_.end()) latest_ = known->second;
    } else if (const auto first = unreliable_.lower_bound(packet);
               first != unreliable_.end() && first->first == packet) {
        latest_ = first->second;
        unreliable_.erase(first);
    }
    if (latest_ == nullptr) latest_ = &add_call(tick, id);
    latest_->received_at = tick;
    // The client only estimates the tick at which it makes a call, and may be ahead.
    latest_->story.tick = std::min(latest_->story.tick, tick);
    latest_->story.timeline.start_by(tick);
    return *latest_;
}

void ClientCallTracker::read_server_event(const Event& event) {
    if (event.name == "match_over") is_match_over_ = true;
    if (event.connection != question_.connection) return;
    if (event.type == "packet" && event.text("dir") == "recv")
        newest_packet_ = std::max(newest_packet_, event.natural("packet"));
    if (event.name == "rpc_refused" && is_missing_subject(event)) {
        const std::optional<std::uint64_t> id =
            event.find("id") != nullptr ? std::optional(event.natural("id")) : std::nullopt;
        const std::optional<std::uint64_t> gone_at = question_.object->gone_at;
        return refuse(
            receive(event.tick, event.natural("packet"), id), event.tick,
            gone_at ? fmt::format("its object was destroyed at tick {}", *gone_at) : std::string(event.text("reason")));
    }
    if (latest_ == nullptr) return;
    if (event.name == "player_dropped" && event.text("reason").find("bad arguments to " + question_.object->class_name +
                                                                    "." + rpc_.name) != std::string_view::npos)
        return refuse(*latest_, event.tick, "it could not read the arguments, and dropped the client");
    if (event.text("rpc") != rpc_.name || !question_.object->is_named_by(event)) return;
    if (event.name == "rpc_refused") refuse(*latest_, event.tick, event.text("reason"));
    if (event.name == "rpc_threw") latest_->has_thrown = true;
}

bool ClientCallTracker::is_missing_subject(const Event& refusal) const {
    const TracedObject& object = *question_.object;
    const TracedClass& type = index_.classes()[object.class_name];
    const std::uint64_t place = refusal.natural("index");
    if (refusal.find("index") == nullptr || !type.is_listed || place >= type.rpcs.size() ||
        type.rpcs[static_cast<std::size_t>(place)].name != rpc_.name)
        return false;
    if (refusal.guid) return refusal.guid == object.guid;
    if (!refusal.outer) return refusal.text("name") == object.path;
    if (!object.path.ends_with("/" + std::string(refusal.text("name")))) return false;
    // The path starts at the object's level, or at another of its outers.
    const TracedObject* inner = &object;
    for (auto outers = std::ranges::count(refusal.text("name"), '/'); outers > 0 && inner != nullptr; --outers)
        inner = index_.find(inner->outer);
    return inner != nullptr && inner->outer == refusal.outer;
}

void ClientCallTracker::refuse(Call& call, std::uint64_t tick, std::string_view reason) const {
    call.story.timeline.add(tick, fmt::format("the server refused it: {}.", reason));
    call.story.conclude(false, "refused",
                        fmt::format("was refused by the server, because {}{}", reason,
                                    rpc_.is_request ? ". The server answers it with that error" : ""));
}

// Outcomes

void ClientCallTracker::conclude_all() {
    answers_.conclude_all();
    for (Call& call : calls_) {
        if (call.story.outcome) continue;
        if (call.received_at)
            conclude_run(call, *call.received_at);
        else
            conclude_unreceived(call);
    }
}

void ClientCallTracker::conclude_unreceived(Call& call) const {
    const std::string& client = question_.client;
    const Presence& presence = target_.presence();
    Story& story = call.story;
    if (call.met_reload && presence.covers_all_since(story.tick)) {
        if (rpc_.is_request)
            return story.conclude(false, "refused", "was refused, because the server reloaded its code first");
        return story.conclude(std::nullopt, "unknown",
                              "was still waiting at a reload, after which the traces cannot follow it");
    }
    if (call.packet == 0)
        return story.conclude(false, "unsent", fmt::format("is still in {}'s queue where its trace ends", client));
    const bool is_lost = !call.is_acked && !rpc_.is_reliable;
    const bool is_after_end = call.is_acked && call.packet > newest_packet_;
    if (is_after_end || !presence.covers_all_since(story.tick) || presence.is_filtered()) {
        if (!is_lost || call.losses == 0)
            return story.conclude(std::nullopt, "unknown",
                                  "was sent, but the server's trace lacks the part that would show it");
    }
    if (is_lost && (call.losses > 0 || call.packet < newest_packet_)) {
        return story.conclude(
            false, "lost",
            fmt::format("was lost with packet {}, and an unreliable call is not sent again", call.packet));
    }
    if (presence.left_at()) return story.conclude(false, "left", "had not run when " + presence.departure());
    if (const auto since = presence.away_since())
        return story.conclude(
            false, "away", fmt::format("has not reached the server: {} has been away since tick {}", client, *since));
    if (call.is_acked && rpc_.is_reliable) {
        return story.conclude(
            false, "behind_call",
            fmt::format("reached the server, and waits there for an earlier reliable call of {}'s, or for "
                        "the rest of its own pieces",
                        client));
    }
    if (call.losses > 0) {
        return story.conclude(
            false, "lost",
            fmt::format("has been lost in {}, and is sent again until it is acked", amount(call.losses, "packet")));
    }
    story.conclude(false, "in_flight", fmt::format("is on its way in packet {} where the trace ends", call.packet));
}

void ClientCallTracker::conclude_run(Call& call, std::uint64_t tick) const {
    call.story.timeline.add(tick,
                            call.has_thrown ? "the server ran it, and it threw an exception." : "the server ran it.");
    if (rpc_.is_request) conclude_request(call, tick);
    if (call.has_thrown) {
        call.story.conclude(
            true, "threw",
            fmt::format("ran on the server at tick {} and threw an exception, which is in the server's log", tick));
    } else if (!rpc_.is_request) {
        call.story.conclude(true, "ran", fmt::format("ran on the server at tick {}", tick));
    }
}

void ClientCallTracker::conclude_request(Call& call, std::uint64_t tick) const {
    const ServerCallTracker::Answer* answer = call.id ? answers_.find_answer(*call.id) : nullptr;
    const std::string ran = fmt::format("ran on the server at tick {}", tick);
    if (answer == nullptr) {
        const Presence& presence = target_.presence();
        if (!presence.covers_all_since(tick))
            return call.story.conclude(std::nullopt, "unknown", ran + ", and the trace lacks the part with its answer");
        std::string reason = "the trace ends first";
        if (const std::optional<Obstacle> wait = target_.find_wait()) reason = wait->reason;
        if (const auto since = presence.away_since())
            reason = fmt::format("{} has been away since tick {}", question_.client, *since);
        if (presence.left_at()) reason = presence.departure();
        return call.story.conclude(false, "unanswered",
                                   fmt::format("{}, but its answer was not sent, because {}", ran, reason));
    }
    call.story.timeline.merge(answer->story->timeline);
    const Verdict& delivery = answer->story->outcome.value();
    const std::string result = describe_answer(answer->arguments);
    if (delivery.has == true)
        return call.story.conclude(true, "answered",
                                   fmt::format("{}, and {} got the answer: {}", ran, question_.client, result));
    call.story.conclude(delivery.has, "unanswered",
                        fmt::format("{}, but its answer, {}, {}", ran, result, delivery.text));
}

Verdict ClientCallTracker::tell_of_none() const {
    const std::string& client = question_.client;
    Verdict verdict{false, "not_called", fmt::format("{} made no call of {} on it.", client, rpc_.name)};
    if (!has_client_trace_) {
        verdict = {
            std::nullopt, "not_received",
            fmt::format("The server received no call of {1} on it from {0}. {0}'s own trace would tell whether none "
                        "was made, or it was refused there, or lost.",
                        client, rpc_.name)};
        if (!rpc_.is_open_to_all)
            verdict.notes.emplace_back(
                "It is not open_to_all(), so a client refuses to send it unless it owns the actor.");
    }
    if (const std::optional<Obstacle> obstacle = target_.find_obstacle())
        verdict.notes.push_back(fmt::format("{} cannot call it now, because {}.", client, obstacle->reason));
    verdict.notes.push_back(fmt::format("Calling the method itself runs it only there. {}<&{}::{}>() sends it.",
                                        rpc_.is_request ? "request" : "call", question_.object->class_name, rpc_.name));
    return verdict;
}

Verdict ClientCallTracker::tell(Timeline& timeline) const {
    Verdict verdict = stories_.empty() ? tell_of_none() : stories_.tell(timeline);
    if (!stories_.empty() && !has_client_trace_) {
        verdict.notes.push_back(
            fmt::format("Calls that never reached the server are only in {}'s own trace.", question_.client));
    }
    if (stories_.empty() && calls_by_others_ > 0)
        verdict.notes.push_back(
            fmt::format("The server received {} of it from other players.", amount(calls_by_others_, "call")));
    if (is_input()) {
        // An input is no method that a game calls.
        if (stories_.empty()) verdict.notes.clear();
        verdict.notes.emplace_back(
            "It is an input. The owner's client sends it at each step, with all that the server has yet to take, so a "
            "lost "
            "call loses no input.");
    }
    return verdict;
}

}  // namespace sheaf::trace

#include "why/reasons.hpp"
#include "why/story.hpp"

#include <fmt/core.h>

#include <utility>

namespace sheaf::trace {

Verdict Story::verdict() const {
    std::optional<Verdict> verdict = verdict_on_existence();
    if (!verdict) verdict = verdict_on_interest();
    if (!verdict) verdict = verdict_on_delivery();
    if (left_at_ && *left_at_ < last_tick_)
        verdict->text +=
            fmt::format(" That is how things stood when {} left, at tick {}.", question_.client, *left_at_);
    if (trace_off_at_) verdict->text += fmt::format(" The trace knows nothing after tick {}.", *trace_off_at_);
    return *verdict;
}

Verdict Story::lacks(std::string cause, const std::string& reason) const {
    const std::string what = value_.empty() ? "it" : fmt::format("{} = {}", question_.property, value_);
    return {false, std::move(cause), fmt::format("{} does not have {}, because {}.", question_.client, what, reason)};
}

std::optional<Verdict> Story::verdict_on_existence() const {
    const std::string& client = question_.client;
    if (object_.reason == "client_spawned") {
        return Verdict{true, "client_spawned",
                       fmt::format("Only {} has it, because {}.", client, local_reason(object_, client))};
    }
    if (!object_.reason.empty()) {
        return Verdict{false, object_.reason == "outer" ? "outer_not_replicated" : "not_replicated",
                       fmt::format("{} is never sent it, because {}.", client, local_reason(object_, client))};
    }
    if (left_at_ && object_.first_tick > *left_at_) return lacks("not_in_world", "the server created it later");
    if (object_.gone_at && (!left_at_ || *object_.gone_at < *left_at_)) {
        return lacks("destroyed", fmt::format("the server destroyed it at tick {}", *object_.gone_at));
    }
    return std::nullopt;
}

std::optional<Verdict> Story::verdict_on_interest() const {
    const std::string& client = question_.client;
    if (!relevance_) {
        return Verdict{
            std::nullopt, "unknown",
            fmt::format("The trace holds no decision on it for {}: a filter left them out, or the trace ended first.",
                        client)};
    }
    const std::string_view state = relevance_->text("state");
    if (state == "not_in_world") return lacks("not_in_world", client + " has not loaded the level");
    if (state == "untouched") {
        return Verdict{
            true, "from_level",
            fmt::format("{} has it from the level's file: the server has not changed it, so nothing is sent.", client)};
    }
    if (wait_ && wait_->text("state") == "behind_close") return lacks("behind_close", schedule_reason(*wait_, client));
    if (state != "relevant") {
        const std::string who = object_.guid == object_.actor ? "it" : "its actor";
        Verdict verdict = lacks("not_relevant", fmt::format("{} is not relevant to {}: {}", who, client,
                                                            relevance_reason(*relevance_, client, cast_)));
        if (object_.guid.is_static()) verdict.text += " The copy that came with the level is not kept up to date.";
        return verdict;
    }
    if (!hidden_.empty()) return lacks("hidden", hidden_clause(hidden_.begin()->second));
    return std::nullopt;
}

Verdict Story::verdict_on_delivery() const {
    if (arrived_edition_ == edition_) return verdict_on_arrival();
    const std::string& client = question_.client;
    if (wait_ && (sent_edition_ < edition_ || in_flight_.empty())) {
        const bool is_starved = wait_->text("state") == "over_budget";
        return lacks(is_starved ? "starved" : std::string(wait_->text("state")),
                     fmt::format("it has {} since tick {}: {}", is_starved ? "been starved" : "waited", wait_->tick,
                                 schedule_reason(*wait_, client)));
    }
    if (losses_ > 0) {
        const std::string which =
            losses_ == 1 ? fmt::format("packet {}, which carried it, was lost", last_lost_)
                         : fmt::format("{} packets that carried it were lost, the last being {}", losses_, last_lost_);
        return lacks("lost", which + ", and no repeat has been acked");
    }
    if (sent_edition_ < edition_) return lacks("unsent", "the trace ends before it was sent");
    if (witness_.is_present && !witness_.is_filtered) {
        return lacks("in_flight", fmt::format("packet {} carried it, and had not arrived when {}'s trace ended",
                                              last_packet_, client));
    }
    return {std::nullopt, "in_flight",
            fmt::format("Packet {} carried it, and the trace ends before its fate is known. {}'s own trace would tell.",
                        last_packet_, client)};
}

Verdict Story::verdict_on_arrival() const {
    const std::string& client = question_.client;
    const auto& pending =
        witness_.is_present && !witness_.is_filtered ? witness_.pending_references : pending_references_;
    if (const auto reference = pending.find(question_.property); reference != pending.end()) {
        return {
            false, "unresolved_reference",
            fmt::format(
                "{0} was sent {1}, but the reference is unresolved and reads as null, because {0} does not have its "
                "target {2}. Ask why about #{3} next.",
                client, question_.property, cast_.name_of(reference->second), reference->second.value)};
    }
    const std::string what = value_.empty() ? "it" : fmt::format("{} = {}", question_.property, value_);
    if (arrived_in_ == 0) {
        return {true, "delivered",
                fmt::format("{} has {} as far as the trace shows: nothing was waiting when it took up the match.",
                            client, what)};
    }
    return {true, "delivered", fmt::format("{} has {}: it arrived in packet {}.", client, what, arrived_in_)};
}

}  // namespace sheaf::trace

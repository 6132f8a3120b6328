#include "why/delivery_tracker.hpp"
#include "show/value_text.hpp"
#include "why/reasons.hpp"

#include <sheaf/observers/trace_record.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace sheaf::trace {

DeliveryTracker::DeliveryTracker(const Question& question, const MatchIndex& index, const ClientEvidence& evidence)
    : question_(question), object_(*question.object), index_(index), evidence_(evidence) {
    const TracedObject* member = &object_;
    while (member != nullptr && lineage_.insert(member->guid).second && member->guid != object_.actor) {
        member = index.find(member->outer);
    }
}

void DeliveryTracker::read(const Content& content) {
    if (const auto* record = std::get_if<Event>(&content)) read_record(*record);
    const auto* bunch = std::get_if<Bunch>(&content);
    if (bunch == nullptr || !bunch->sent || bunch->connection != question_.connection) return;
    if (object_.actor && bunch->actor == object_.actor) read_bunch(*bunch);
}

void DeliveryTracker::read_record(const Event& record) {
    last_tick_ = record.tick;
    if (record.type == "object") return read_object(record);
    if (record.type == "change") return read_values(record);
    if (record.type == "tracing") {
        const bool is_on = record.text("state") == "on";
        trace_off_at_ = is_on ? std::nullopt : std::optional(record.tick);
        if (is_on) {
            // When tracing resumes, the trace describes all current state again.
            caught_up_at_ = record.tick;
            relevance_.reset();
            wait_.reset();
            hidden_.clear();
            pending_references_.clear();
        }
        return timeline_.add(record.tick, is_on ? "The trace took up the match here." : "The trace was switched off.");
    }
    if (record.connection != question_.connection) return;
    if (record.type == "decision") return read_decision(record);
    if (record.name == "packet_acked" || record.name == "packet_lost") return read_delivery_status(record);
    if (record.name == "reloaded") return timeline_.add(record.tick, "A reload made all objects and channels anew.");
    if (record.type != "connection" || record.find("earlier") != nullptr) return;
    if (record.text("state") == "left") left_at_ = record.tick;
    timeline_.add(record.tick, question_.client + (left_at_ ? " left." : " joined."));
}

void DeliveryTracker::read_object(const Event& record) {
    if (record.guid != object_.guid || (!record.guid && record.text("path") != object_.path)) return;
    if (record.text("state") == "gone") return timeline_.add(record.tick, "The server destroyed it.");
    read_values(record);
    const std::string with = value_.empty() ? "" : fmt::format(", with {} = {}", question_.property, value_);
    if (record.find("moved_from") != nullptr) {
        ++revision_;
        return timeline_.add(record.tick, fmt::format("The server moved it from {} to {}{}.", record.text("moved_from"),
                                                      record.text("path"), with));
    }
    const bool is_old = record.find("earlier") != nullptr;
    timeline_.add(record.tick, fmt::format("The server {} it{}.", is_old ? "already had" : "created", with));
}

void DeliveryTracker::read_values(const Event& record) {
    constexpr std::size_t most_bytes = 80;
    const Value* values = record.guid == object_.guid ? record.find("properties") : nullptr;
    const Value* value = values != nullptr ? values->find(question_.property) : nullptr;
    if (value == nullptr) return;
    value_ = value_text(*value, most_bytes);
    if (record.type != "change") return;
    ++revision_;
    timeline_.add_routine(record.tick, fmt::format("The server set {} = {}.", question_.property, value_));
}

void DeliveryTracker::read_decision(const Event& decision) {
    const std::string_view about = decision.text("about");
    if (about == "visibility") return read_visibility(decision);
    if (about == "reference") return read_reference(decision);
    if (decision.guid != object_.actor) return;
    if (about == "relevance") return read_relevance(decision);
    if (about != "schedule") return;
    wait_ = decision.text("state") == "clear" ? std::nullopt : std::optional(decision);
    if (!wait_) return;
    // An update that was already waiting when tracing began may include the subject.
    if (decision.tick == caught_up_at_) ++revision_;
    if (arrived_revision_ == revision_) return;
    timeline_.add_routine(decision.tick,
                          fmt::format("It had to wait: {}.", schedule_reason(decision, question_.client, index_)));
}

void DeliveryTracker::read_relevance(const Event& decision) {
    const std::string_view state = decision.text("state");
    const bool was_relevant = relevance_ && relevance_->text("state") == "relevant";
    relevance_ = decision;
    if (state == "not_in_world" || state == "loading_level") return;
    if (state == "untouched") {
        return timeline_.add(decision.tick, carrier() + " was as the level's file has it, so nothing needed sending.");
    }
    if (state == "relevant" && !was_relevant) {
        ++revision_;
        if (decision.tick == caught_up_at_ && object_.first_tick <= decision.tick) {
            arrived_revision_ = revision_;
            arrived_in_ = 0;
        }
    }
    timeline_.add(decision.tick,
                  fmt::format("{} was {}relevant to {}: {}.", carrier(), state == "relevant" ? "" : "not ",
                              question_.client, relevance_reason(decision, question_.client, index_)));
}

void DeliveryTracker::read_visibility(const Event& decision) {
    const std::string property(decision.text("property"));
    const bool applies = property.empty() ? lineage_.contains(decision.guid)
                                          : decision.guid == object_.guid && property == question_.property;
    if (!applies) return;
    if (decision.text("state") == "hidden") {
        hidden_.insert_or_assign({decision.guid, property}, decision);
        return timeline_.add(decision.tick, fmt::format("A condition hid it: {}.", hidden_clause(decision)));
    }
    hidden_.erase({decision.guid, property});
    ++revision_;
    timeline_.add(decision.tick, fmt::format("The condition no longer hid it from {}.", question_.client));
}

void DeliveryTracker::read_reference(const Event& decision) {
    const std::string property(decision.text("property"));
    if (decision.guid != object_.guid || (!question_.property.empty() && property != question_.property)) return;
    if (decision.text("state") != "pending") {
        pending_references_.erase(property);
        return timeline_.add(
            decision.tick, fmt::format("Its {} no longer named anything that {} lacked.", property, question_.client));
    }
    const NetGuid target = pending_references_[property] = {decision.natural("target")};
    timeline_.add(decision.tick, fmt::format("Its {} named {}, which {} did not have.", property,
                                             index_.name_of(target), question_.client));
}

bool DeliveryTracker::carries(const Bunch& bunch) const {
    const auto block = std::ranges::find(bunch.blocks, object_.guid, &Block::guid);
    if (block == bunch.blocks.end() || !hidden_.empty()) return false;
    // A full-state block also covers the properties that it omits: they have their defaults.
    if (bunch.open || block->kind == BlockKind::create || block->kind == BlockKind::bind) return true;
    // So does the first after a condition lifts.
    if (!question_.property.empty() && sent_revision_ < revision_ && block->kind == BlockKind::update) return true;
    return std::ranges::find(block->properties, question_.property, &Value::Field::name) != block->properties.end();
}

void DeliveryTracker::read_bunch(const Bunch& bunch) {
    if (bunch.close != CloseReason::none) {
        timeline_.add_routine(
            bunch.tick, fmt::format("Packet {} closed its channel ({}).", bunch.packet, detail::name_of(bunch.close)));
    }
    auto sent = std::make_shared<SentBunch>(SentBunch{.revision = revision_});
    if (bunch.part) {
        // A channel sends one split bunch at a time.
        if (!split_ || split_->acked.size() >= split_->parts) (split_ = sent)->parts = bunch.part->count;
        sent = split_;
    }
    const bool carries_now = carries(bunch);
    sent->carries = sent->carries || carries_now;
    sent->joint = bunch.joint ? bunch.joint->id : 0;
    if (!sent->carries && !bunch.part) return;

    const std::size_t part = bunch.part ? bunch.part->index : 0;
    in_flight_.emplace(bunch.packet, SentPart{sent, part});
    if (evidence_.packets.contains(bunch.packet)) sent->received.insert(part);
    if (!sent->carries || sent->revision <= arrived_revision_) return;
    sent_revision_ = std::max(sent_revision_, sent->revision);
    last_packet_ = bunch.packet;
    const bool has_arrived = sent->received.size() == sent->parts;
    if (has_arrived) {
        arrived_revision_ = sent->revision;
        arrived_in_ = bunch.packet;
        arrived_joint_ = sent->joint;
        losses_ = 0;
    }
    timeline_.add_routine(bunch.tick, fmt::format("Packet {} carried it{}{}.", bunch.packet,
                                                  bunch.part ? fmt::format(" in a bunch of {} parts", sent->parts) : "",
                                                  has_arrived ? ", and " + question_.client + " received it" : ""));
}

void DeliveryTracker::read_delivery_status(const Event& status) {
    const std::uint64_t packet = status.natural("packet");
    while (const auto entry = in_flight_.extract(packet)) {
        SentBunch& sent = *entry.mapped().sent;
        const bool is_acked = status.name == "packet_acked";
        if (is_acked) sent.acked.insert(entry.mapped().part);
        if (!sent.carries || sent.revision <= arrived_revision_) continue;
        if (!is_acked) {
            ++losses_;
            last_lost_ = packet;
            timeline_.add_routine(status.tick, fmt::format("The server gave packet {} up as lost.", packet));
        } else if (sent.acked.size() == sent.parts) {
            arrived_revision_ = sent.revision;
            arrived_in_ = packet;
            arrived_joint_ = sent.joint;
            losses_ = 0;
            timeline_.add_routine(status.tick, fmt::format("{} acked packet {}.", question_.client, packet));
        }
    }
}

std::string DeliveryTracker::carrier() const {
    return object_.guid == object_.actor ? "It" : "Its actor " + index_.name_of(object_.actor);
}

std::string DeliveryTracker::hidden_clause(const Event& decision) const {
    const std::string property(decision.text("property"));
    return fmt::format("{} {}", property.empty() ? index_.name_of(decision.guid) : property,
                       condition_reason(decision, question_.client));
}

Verdict DeliveryTracker::verdict() const {
    std::optional<Verdict> verdict = verdict_on_existence();
    if (!verdict) verdict = verdict_on_interest();
    if (!verdict) verdict = verdict_on_delivery();
    if (left_at_ && *left_at_ < last_tick_)
        verdict->text +=
            fmt::format(" That is how things stood when {} left, at tick {}.", question_.client, *left_at_);
    if (trace_off_at_) verdict->text += fmt::format(" The trace knows nothing after tick {}.", *trace_off_at_);
    return *verdict;
}

Verdict DeliveryTracker::lacks(std::string cause, const std::string& reason) const {
    const std::string what = value_.empty() ? "it" : fmt::format("{} = {}", question_.property, value_);
    return {false, std::move(cause), fmt::format("{} does not have {}, because {}.", question_.client, what, reason)};
}

std::optional<Verdict> DeliveryTracker::verdict_on_existence() const {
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

std::optional<Verdict> DeliveryTracker::verdict_on_interest() const {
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
    if (state == "loading_level") return lacks("loading_level", schedule_reason(*relevance_, client, index_));
    if (wait_ && wait_->text("state") == "behind_close")
        return lacks("behind_close", schedule_reason(*wait_, client, index_));
    if (state != "relevant") {
        const std::string who = object_.guid == object_.actor ? "it" : "its actor";
        Verdict verdict = lacks("not_relevant", fmt::format("{} is not relevant to {}: {}", who, client,
                                                            relevance_reason(*relevance_, client, index_)));
        if (object_.guid.is_static() && relevance_->text("rule") != "level_group")
            verdict.text += " The copy that came with the level is not kept up to date.";
        return verdict;
    }
    if (!hidden_.empty()) return lacks("hidden", hidden_clause(hidden_.begin()->second));
    return std::nullopt;
}

bool DeliveryTracker::is_held_by_client() const {
    return arrived_joint_ != 0 && wait_ && wait_->natural("joint") == arrived_joint_ &&
           !evidence_.joints.contains(arrived_joint_);
}

Verdict DeliveryTracker::verdict_on_delivery() const {
    if (arrived_revision_ == revision_ && is_held_by_client())
        return lacks("tied", schedule_reason(*wait_, question_.client, index_));
    if (arrived_revision_ == revision_) return verdict_on_arrival();
    const std::string& client = question_.client;
    if (wait_ && (sent_revision_ < revision_ || in_flight_.empty())) {
        const bool is_starved = wait_->text("state") == "over_budget";
        return lacks(is_starved ? "starved" : std::string(wait_->text("state")),
                     fmt::format("it has {} since tick {}: {}", is_starved ? "been starved" : "waited", wait_->tick,
                                 schedule_reason(*wait_, client, index_)));
    }
    if (losses_ > 0) {
        const std::string which =
            losses_ == 1 ? fmt::format("packet {}, which carried it, was lost", last_lost_)
                         : fmt::format("{} packets that carried it were lost, the last being {}", losses_, last_lost_);
        return lacks("lost", which + ", and no repeat has been acked");
    }
    if (sent_revision_ < revision_) return lacks("unsent", "the trace ends before it was sent");
    if (evidence_.is_present && !evidence_.is_filtered) {
        return lacks("in_flight", fmt::format("packet {} carried it, and had not arrived when {}'s trace ended",
                                              last_packet_, client));
    }
    return {
        std::nullopt, "in_flight",
        fmt::format("Packet {} carried it, and the trace ends before it is acked or lost. {}'s own trace would tell.",
                    last_packet_, client)};
}

Verdict DeliveryTracker::verdict_on_arrival() const {
    const std::string& client = question_.client;
    const auto& pending =
        evidence_.is_present && !evidence_.is_filtered ? evidence_.pending_references : pending_references_;
    if (const auto reference = pending.find(question_.property); reference != pending.end()) {
        return {
            false, "unresolved_reference",
            fmt::format(
                "{0} was sent {1}, but the reference is unresolved and reads as null, because {0} does not have its "
                "target {2}. Ask why about #{3} next.",
                client, question_.property, index_.name_of(reference->second), reference->second.value)};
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
